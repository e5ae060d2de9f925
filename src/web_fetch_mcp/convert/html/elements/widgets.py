"""What a page shows without text of its own: frames, players, charts, icons, ticks and fields."""

import re
from itertools import islice

from turbohtml import Element, Text

from ..css.values import pixels
from ..dom import Dom, collapse_spaces, first_element, make, replace

EMBED = "data-embed"  # on an <img> that stands for a frame or a player, and is kept or dropped as a picture is
MIN_PICTURE_SIZE = 100  # pixels
MAX_LABEL_LENGTH = 300
MAX_ICON_NAME_LENGTH = 40

_KINDS = {"iframe": "Embedded page", "video": "Video", "audio": "Audio", "object": "File", "embed": "File"}
_KINDS |= {"lite-youtube": "Video", "amp-iframe": "Embedded page", "amp-video": "Video"}
_WIDGETS = (*_KINDS, "svg", "canvas", "input", "textarea", "select")
_TEXT_TYPES = (None, "text", "url", "number", "email", "search", "tel", "date", "time", "datetime-local")
_NOT_CONTENT = re.compile(
    r"doubleclick|googlesyndication|googletagmanager|adsystem|adserv|/ads?/|[/.]ads?\.|captcha|/plugins/(?:like|share|page)"
    r"|/widgets/(?:follow|tweet_button)|disqus|consent|newsletter|subscribe|pos\.baidu|/likes/"
)
_LAZY_SOURCES = ("data-src", "data-lazy-src", "src", "data")
_TICK = re.compile(r"(?<![a-z])(?:check(?:mark|ed)?|tick|yes|done|true|included|supported)(?![a-z])")
_CROSS = re.compile(r"(?<![a-z])(?:times|xmark|x|cross|close|no|cancel|ban|minus|false|unsupported|excluded)(?![a-z])")
_NOT_A_NAME = re.compile(r"\b(?:\w*-x-\w+|\w+-\dx|no-\w+|\w+-no-\w+)")  # as in `gap-x-2`, `fa-2x` and `no-wrap`
_ICONS = ("svg", "i", "span", "img", "use", "div")
_TICKED_ITEMS = (
    "li[data-checked], li[data-list$=checked], ul[data-checked] > li, :is(li, td) [role=checkbox], li[aria-checked],"
    "li.checked, li.unchecked, li:is(.todo, .done):is(.task-list *, .checklist *)"
)
_IS_TICKED = "[data-checked=true], [data-checked=true] > *, [data-list=checked], [aria-checked=true], .checked, .done"


def describe_widgets(dom: Dom, *, full: bool) -> None:
    """Comes after hidden elements have gone, and leaves no widget but the empty <input>."""
    _name_icons(dom)
    for element in list(dom.body.iter_elements(_WIDGETS)):
        if element.tag == "lite-youtube":
            element.attrs.update(src=f"https://www.youtube.com/watch?v={element.attr('videoid')}")
        if element.tag in _KINDS:
            _link_embed(dom, element)
        elif element.tag in ("svg", "canvas"):
            _describe_drawing(element)
        elif element.attr("type") in ("checkbox", "radio"):
            _write_tick(element)
        else:
            _write_field(element, full)
    for item in dom.select(_TICKED_ITEMS):
        if not item.text.lstrip().startswith(("[x]", "[ ]")):
            (item.select_one("p") or item).insert(0, Text("[x] " if item.matches(_IS_TICKED) else "[ ] "))


def _link_embed(dom: Dom, element: Element) -> None:
    holders = [element, *element.iter_elements("source")]
    source = next((url for holder in holders for name in _LAZY_SOURCES if (url := holder.attr(name))), "")
    url = dom.resolve(source) if source else ""
    is_backdrop = element.tag == "video" and element.attr("autoplay") is not None and element.attr("controls") is None
    is_tiny = any(size <= 1 for size in _sizes(element))
    if url.startswith("http") and not (is_backdrop or is_tiny or _NOT_CONTENT.search(url)):
        name = _label(element)
        stand_in = Element("img", {"src": url, EMBED: _KINDS[element.tag] + (f": {name}" if name else "")})
        replace(element, Element("span", None, [stand_in, Text(" ")]))
    else:
        element.extract()


def _sizes(element: Element) -> list[float]:
    return [size for name in ("width", "height") if (size := pixels(element.attr(name) or "", 1000)) is not None]


def _label(element: Element) -> str:
    title = element.select_one("title") if element.tag == "svg" else None
    stated = element.attr("aria-label") or element.attr("title") or element.attr("alt") or (title and title.text)
    return collapse_spaces((stated or "")[:MAX_LABEL_LENGTH])


def _describe_drawing(drawing: Element) -> None:
    """A chart gives its title and the words in it. An icon goes."""
    parts = drawing.iter_elements(("text", "foreignObject"))
    words = [text for part in parts if (text := " ".join(part.stripped_strings))]
    box = (drawing.attr("viewBox") or "").split()[2:]
    sizes = _sizes(drawing) or [pixels(size) or 0 for size in box if drawing.attr("role") == "img"]
    is_large = drawing.tag == "canvas" or (sizes and min(sizes) >= MIN_PICTURE_SIZE)
    label = _label(drawing) if words or is_large else ""
    is_chart = len(words) > 1 or (label and (words or " " in label or not label.isascii()))
    if is_chart and not drawing.closest("a, button") and "logo" not in label.lower():
        text = ": ".join(filter(None, ["Chart", label, "; ".join(words)]))
        replace(drawing, make("p", f"[{text}]", "figure"))
    elif (words or drawing.tag == "canvas") and _takes_up_room(drawing) and "logo" not in label.lower():
        replace(drawing, make("p", "[Drawing]", "figure"))
    else:
        drawing.extract()


def _takes_up_room(drawing: Element) -> bool:
    sizes = _sizes(drawing)
    is_large = len(sizes) == 2 and min(sizes) >= 2 * MIN_PICTURE_SIZE
    return is_large and not drawing.closest("a, button, header, [aria-hidden=true]")


def _name_icons(dom: Dom) -> None:
    """An icon that is all of its cell gives its name. In a list of features, the crosses matter."""
    for cell in dom.select(":is(td, [role=cell], [role=gridcell]):has(svg, i, span, img)"):
        if not cell.text.strip() or (cell.select_one("svg > title") and len(list(cell.stripped_strings)) == 1):
            icons = list(islice(cell.iter_elements(_ICONS), 5))
            has_picture = any(icon.tag == "img" and not any(s <= 48 for s in _sizes(icon)) for icon in icons)
            name = next(filter(None, map(_label, icons)), "") if not has_picture else ""
            name = name if len(name) <= MAX_ICON_NAME_LENGTH else ""
            if (name := name or _tick_or_cross(icons)) and not cell.select_one("a, button, input"):
                cell.text = name
    crosses = dom.select("li > :is(svg, i):first-child:is([class*=times], [class*=x], [class*=cross], [aria-label])")
    for holder in dict.fromkeys(icon.parent.parent for icon in crosses if icon.parent):
        firsts = [first_element(item) for item in holder or () if isinstance(item, Element)]
        signs = [(icon, _tick_or_cross([icon])) for icon in firsts if icon and icon.tag in ("svg", "i")]
        if {"✓", "✗"} <= {sign for _, sign in signs}:
            for icon, sign in signs:
                replace(icon, Text(f"{sign} "))


def _tick_or_cross(icons: list[Element]) -> str:
    attributes = ("class", "href", "xlink:href", "data-icon", "aria-label")
    names = " ".join(icon.attr(name) or "" for icon in icons for name in attributes)
    files = " ".join((icon.attr("src") or "").rpartition("/")[2][:20] for icon in icons)
    words = _NOT_A_NAME.sub("", f"{names} {files}".lower())
    return "✗" if _CROSS.search(words) or "not " in words else "✓" if _TICK.search(words) else ""


def _write_tick(box: Element) -> None:
    """Only a box that shows a state, as in a task list. One in a form asks a question."""
    is_ticked = box.attr("checked") is not None
    item = box.closest("li, td, p")
    if item and (box.attr("disabled") is not None or not (box.attr("id") or box.closest("form"))):
        replace(box, Text("[x] " if is_ticked else "[ ] "))


def _write_field(field: Element, full: bool) -> None:
    """A field that can be edited mostly holds a prompt, such as "Your name", so only the full text has it."""
    is_for_show = field.attr("readonly") is not None or field.attr("disabled") is not None
    is_text = field.tag != "input" or field.attr("type") in _TEXT_TYPES
    value = _value_of(field).strip()
    if (is_for_show or full) and is_text and value and field.attr("aria-hidden") != "true":
        replace(field, make("pre" if "\n" in value else "code", value))
    elif field.tag != "input":
        field.extract()


def _value_of(field: Element) -> str:
    if field.tag == "select":  # only its chosen options are in the tree
        return ", ".join(collapse_spaces(option.text) for option in field.iter_elements("option"))
    return field.text if field.tag == "textarea" else field.attr("value") or ""
