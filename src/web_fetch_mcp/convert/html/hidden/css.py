"""What the page's own CSS hides. There is no layout here, so doubt counts as visible."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Text

from ..css.cascade import Style, Styles
from ..css.values import Colour, colour, pixels

MIN_FONT_SIZE = 3.5  # pixels
MIN_RELATIVE_FONT_SIZE = 1.5  # pages for phones set 1rem to 100px, so .12rem may be readable
MIN_OPACITY = 0.05
MIN_CONTRAST = 0.045  # between two colours, in the channel where they differ most
OFF_SCREEN = 500  # pixels to the left or above, for a box of unknown size
BEYOND_SCREEN = 5_000  # pixels to the right
WINDOW_WIDTH = 1280

_WHITE = Colour(1, 1, 1)
# Declarations without any of these hide nothing, and are not parsed.
_BOX_HINT = re.compile(
    r"display[^;]*(?:none|var)|hidden|visibility|clip|opacity|scale|zoom|-\d{2}|\d{4}|\\|/\*|(?:height|width)\s*:\s*[01](?![\d.])"
)
_TINY_HINT = r"font[^;]*[:\s](?:[0-4](?!\d)|\.\d|\d\d?%|var)|\\|/\*"
_TEXT_HINT = re.compile(rf"{_TINY_HINT}|color")
# Under an external sheet a colour is judged only by its own transparency, or by a background on the same element.
_TEXT_HINT_IF_INCOMPLETE = re.compile(
    rf"{_TINY_HINT}|background|color\s*:\s*(?:transparent|rgb|hsl|#(?:\w{{4}}){{1,2}}\b)"
)
_COLOUR_HINT = re.compile(r"color|background")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[\s,]*){4}\)|inset\(\s*(?:[5-9]\d|100)%\s*\)|circle\(\s*0(?:px|%)?\s*\)")
_SCALED_AWAY = re.compile(r"(?:^|scale[xy]?\(\s*)0(?:\.0\d*)?\s*(?:[,)]|$)")
_MOVED = re.compile(r"translate[xy]?\(\s*(-[\d.]+[a-z]+)")
_FONT_SIZE = re.compile(r"(?<!\S)(0|[\d.]+[a-z%]+)(?:[\s/]|$)")
_ANIMATED = re.compile(r"anim|fade|reveal|lazy|data-(?:aos|w-id|framer|scroll|sal|sr)", re.IGNORECASE)
_ANIMATION = ("transition", "animation", "transform", "will-change", "-webkit-")
_PAINTED_BY_SCRIPT = re.compile(r"\bbg-|dark")
_HARMLESS = ("font-weight", "font-style", "font-family")


def hidden_boxes(styles: Styles) -> Iterator[tuple[Element, str]]:
    """Each element that is hidden with all that it holds, and the property that hides it."""
    for element in styles.find(_BOX_HINT, _may_hide_box):
        if len(element) or element.tag in ("img", "iframe", "input", "video", "embed", "canvas"):
            style = styles.of(element)
            if cause := _box_hidden_by(style) or ("opacity" if _is_faded_out(element, style) else ""):
                yield element, cause


def _may_hide_box(style: Style) -> bool:
    """Another rule may give the `position` or the `overflow` that is missing here."""
    return bool(_box_hidden_by({"position": "absolute", "overflow": "hidden"} | style)) or _is_transparent(style)


def _box_hidden_by(style: Style) -> str:
    if style.get("display") == "none":
        return "display"
    if style.get("visibility") in ("hidden", "collapse") or style.get("content-visibility") == "hidden":
        return "visibility"
    if any(_CLIPPED.match(style[name]) for name in ("clip", "clip-path") if name in style):
        return "clip"
    if any(_SCALED_AWAY.search(style[name]) for name in ("transform", "scale", "zoom") if name in style):
        return "transform"
    if _is_off_screen(style):
        return "position"
    return "height" if _is_collapsed(style) else ""


def _length(style: Style, name: str) -> float:
    return (name in style and pixels(style[name], WINDOW_WIDTH)) or 0


def _is_off_screen(style: Style) -> bool:
    moved = _MOVED.search(f"{style.get('transform', '')} translate({style.get('translate', '')}")
    shifts = (_length(style, "margin-left"), _length(style, "margin-top"), (moved and pixels(moved[1])) or 0)
    if _length(style, "text-indent") <= -OFF_SCREEN or min(shifts) <= -BEYOND_SCREEN:
        return True
    if style.get("position") not in ("absolute", "fixed", "relative"):
        return False
    left, top, right = (pixels(style.get(side, "")) or 0 for side in ("left", "top", "right"))
    top = min([top, *(pixels(side) or 0 for side in style.get("inset", "").split())])
    width = _length(style, "width") if style["position"] != "relative" else 0
    is_past_left_edge = left <= -OFF_SCREEN or (left < -OFF_SCREEN / 2 and 0 < width <= -left)
    return is_past_left_edge or min(top, right) <= -OFF_SCREEN or left >= BEYOND_SCREEN


def _is_collapsed(style: Style) -> bool:
    sizes = (pixels(style[name]) for name in ("height", "max-height", "width", "max-width") if name in style)
    if not any(size is not None and size <= 1 for size in sizes):
        return False
    is_clipped = any(style.get(name) in ("hidden", "clip") for name in ("overflow", "overflow-y"))
    # With padding it is a frame of fixed proportions, and a flexible box grows.
    has_room = any(_length(style, name) for name in ("padding-top", "padding-bottom", "min-height", "min-width"))
    return is_clipped and not has_room and "flex" not in style and "flex-grow" not in style


def _is_transparent(style: Style) -> bool:
    filtered = re.search(r"opacity\((.*?)\)", style.get("filter", ""))
    opacity = pixels(filtered[1] if filtered else style.get("opacity", ""), 1)
    return opacity is not None and opacity < MIN_OPACITY


def _is_faded_out(element: Element, style: Style) -> bool:
    """Transparent, and not as the first frame of an animation. Scripts fade in whole sections, and what they mark."""
    if not _is_transparent(style) or any(name.startswith(_ANIMATION) for name in style):
        return False
    if "blur" in style.get("filter", ""):
        return False
    classes = element.attr("class") or ""
    is_section = classes and len(list(islice(element.iter_elements(("p", "li", "h1", "h2", "h3")), 4))) > 3
    return not (is_section or _ANIMATED.search(" ".join([classes, *element.attrs])))


def unreadable_text(styles: Styles) -> Iterator[Text]:
    """Text that is too small, or has the colour of its background."""
    backgrounds = (
        {_WHITE, *filter(None, map(_background, styles.declared(_COLOUR_HINT)))} if styles.is_complete else set()
    )

    def may_hide(style: Style) -> bool:
        text_colour = _text_colour(style)
        is_like_a_background = text_colour and any(
            _is_like(text_colour, background) for background in islice(backgrounds, 100)
        )
        return _is_tiny(style) or bool(
            text_colour and (is_like_a_background or _is_like(text_colour, _background(style)))
        )

    for element in styles.find(_TEXT_HINT if styles.is_complete else _TEXT_HINT_IF_INCOMPLETE, may_hide):
        if _is_tiny(styles.of(element)):
            yield from _inheriting_text(styles, element, ("font",))
        elif _has_no_contrast(styles, element):
            yield from _inheriting_text(styles, element, ("color", "background", "text-shadow", "position"))


def _is_tiny(style: Style) -> bool:
    found = _FONT_SIZE.search(style.get("font-size") or style.get("font", ""))
    size = pixels(found[1], 16) if found else None
    if not found or size is None:
        return False
    return size < (MIN_RELATIVE_FONT_SIZE if found[1].endswith(("em", "vw")) else MIN_FONT_SIZE)


def _text_colour(style: Style) -> Colour | None:
    return colour(style.get("-webkit-text-fill-color") or style.get("color", ""))


def _background(style: Style) -> Colour | None:
    return colour(style.get("background-color") or style.get("background", ""))


def _is_like(text_colour: Colour, background: Colour | None) -> bool:
    if text_colour.alpha < MIN_OPACITY:
        return True
    return (
        background is not None
        and background.alpha == 1
        and max(abs(text_colour[n] - background[n]) for n in range(3)) < MIN_CONTRAST
    )


def _has_no_contrast(styles: Styles, element: Element) -> bool:
    style = styles.of(element)
    text_colour = _text_colour(style)
    if not text_colour or any("clip" in name or "stroke" in name or name == "text-shadow" for name in style):
        return False
    return _is_like(text_colour, _background_behind(styles, element))


def _background_behind(styles: Styles, element: Element) -> Colour | None:
    """The colour behind an element, or None if a picture, another box or an external sheet may be there."""
    for holder in (element, *element.ancestors):
        if not isinstance(holder, Element):
            break
        style = styles.of(holder)
        background = _background(style) or colour((holder.attr("bgcolor") or "").lower())
        if "background-image" in style or holder.attr("background") or "color-scheme" in style:
            return None
        if background and background.alpha:
            return background
        is_painted = not background and style.get("background-color", style.get("background", "none")) != "none"
        is_layered = "position" in style or style.get("display") == "grid" or holder.attr("bgcolor")
        if is_painted or is_layered or not styles.is_complete or _PAINTED_BY_SCRIPT.search(holder.attr("class") or ""):
            return None
    return _WHITE


def _inheriting_text(styles: Styles, element: Element, properties: tuple[str, ...]) -> Iterator[Text]:
    """Without the text of children that set one of `properties` themselves, or that an external sheet may style."""
    holders = [element]
    for holder in holders:
        for child in holder:
            if isinstance(child, Text):
                yield child
            elif isinstance(child, Element):
                has_own = any(name.startswith(properties) for name in styles.of(child) if name not in _HARMLESS)
                is_unknown = not styles.is_complete and child.attr("class")
                is_link_colour = child.tag == "a" and "color" in properties
                if not (has_own or is_unknown or is_link_colour):
                    holders.append(child)
