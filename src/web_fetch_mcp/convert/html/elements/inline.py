"""Meaning that lies in how text is drawn: struck out, raised, set apart, or with its line breaks kept."""

import re

from turbohtml import Element, Node, Text

from ..css.cascade import Style, Styles
from ..css.values import pixels
from ..dom import BLOCK_TAGS, Dom, first_element, make, replace

MAX_SCRIPT_LENGTH = 20  # characters of a superscript

_HINT = re.compile(r"mono|courier|consolas|menlo|line-through|vertical-align|white-space|position|font-variant")
_STRUCK_CLASSES = (
    ".line-through, .text-decoration-line-through, .strike, .strikethrough, .strike-through, .a-text-strike,"
    "[data-a-strike=true]"
)
_RAISED_CLASSES = "span.sup, span.superscript, span.align-super"
_LOWERED_CLASSES = "span.subscript, span.align-sub"
_KEPT_BREAKS_CLASSES = ".whitespace-pre-wrap, .whitespace-pre-line"
_KEPT_BREAKS = ("pre", "pre-wrap", "pre-line", "break-spaces")
_MONOSPACE = re.compile(r"mono|courier|consolas|menlo")
_INLINE_TAGS = ("span", "a", "b", "strong", "i", "em", "small", "font", "time", "data", "cite")
_CODE_TAGS = ("kbd", "code", "samp", "tt")
_TWO_DIGITS = re.compile(r"([.,]?)\d\d")
_GAPS = ("margin-left", "margin-right", "padding-left", "padding-right")
_BLOCK_CLASSES = {"block", "d-block", "flex", "d-flex", "grid"}
_ROW_CLASSES = {"flex", "d-flex", "grid", "d-grid", "inline-flex"}
_GLUED = re.compile(r"[a-z\d.:)][A-Z$€£]|\d\d")
_WHOLE_PRICE = re.compile(r"[$€£¥￥₹]\s?\d[\d,]*$")
_CENTS = "sup, [class*=fraction i], [class*=cent i], [class*=decimal i], [class*=pence i], [class*=minor i]"


def unmask_addresses(dom: Dom) -> None:
    """Cloudflare masks all that looks like an e-mail address, `package@1.2` too. Its script undoes that."""
    for masked in dom.select("[data-cfemail], a[href*='/email-protection#']"):
        code = masked.attr("data-cfemail") or (masked.attr("href") or "").partition("#")[2]
        if re.fullmatch(r"(?:[\da-f]{2}){2,300}", code):
            key, *rest = bytes.fromhex(code)
            address = "".join(filter(str.isprintable, bytes(byte ^ key for byte in rest).decode(errors="replace")))
            if masked.attr("data-cfemail"):
                replace(masked, Text(address))
            else:
                masked.attrs["href"] = f"mailto:{address}"


def apply_styles(dom: Dom, styles: Styles) -> None:
    """Gives styled text the tags that mean the same."""
    struck, kept_breaks = dom.select(_STRUCK_CLASSES), dom.select(_KEPT_BREAKS_CLASSES)
    for tag, selectors in (("sup", _RAISED_CLASSES), ("sub", _LOWERED_CLASSES)):
        for element in dom.select(selectors):
            element.tag = tag
    for element in styles.find(_HINT, _has_meaning):
        style = styles.of(element)
        if element.closest("pre"):
            continue
        if _is_struck(style):
            struck.append(element)
        if (tag := _script_tag(style)) and element.tag in _INLINE_TAGS and 0 < len(element.text) <= MAX_SCRIPT_LENGTH:
            if element.tag == "span":
                element.tag = tag
            else:
                element.wrap_children(Element(tag))
        if _looks_like_code(element, style):
            element.tag = "pre"
        elif _keeps_breaks(style) and element.tag != "code":
            kept_breaks.append(element)
    for element in dict.fromkeys(struck):
        _strike(element)
    for element in kept_breaks:
        _keep_line_breaks(element)


def _has_meaning(style: Style) -> bool:
    return _is_struck(style) or bool(_script_tag(style)) or _keeps_breaks(style) or _is_monospace(style)


def _is_struck(style: Style) -> bool:
    return "line-through" in style.get("text-decoration-line", style.get("text-decoration", ""))


def _keeps_breaks(style: Style) -> bool:
    return style.get("white-space") in _KEPT_BREAKS


def _is_monospace(style: Style) -> bool:
    return bool(_MONOSPACE.search(style.get("font-family", "")))


def _looks_like_code(element: Element, style: Style) -> bool:
    """Lines in a fixed font, which keep their indentation by `white-space` or by no-break spaces."""
    if element.tag != "div" or element.select_one("p, a[href], pre, h1, h2, h3, li, table, img"):
        return False
    is_indented = _keeps_breaks(style) or "\xa0\xa0" in element.text
    return style.get("white-space") == "pre" or (_is_monospace(style) and is_indented)


def _script_tag(style: Style) -> str:
    place = style.get("vertical-align") or style.get("font-variant-position", "")
    if place in ("super", "sub"):
        return place[:3]
    size = style.get("font-size", "")
    is_scaled_down = size.endswith(("%", "em")) and (pixels(size, 16) or 16) < 13
    if not is_scaled_down and size not in ("smaller", "x-small", "xx-small"):
        return ""
    shift = pixels(place, 16) or 0
    if style.get("position") == "relative":
        shift += (pixels(style.get("bottom", "")) or 0) - (pixels(style.get("top", "")) or 0)
    return "sup" if shift > 4 or place in ("top", "text-top") else "sub" if shift < -3 else ""


def _strike(element: Element) -> None:
    """Markdown strikes within one paragraph, so each piece of text is struck by itself."""
    for text in [node for node in element.descendants if isinstance(node, Text) and node.data.strip()]:
        if isinstance(text.parent, Element) and not text.parent.closest("del, s, strike"):
            text.wrap(Element("del"))


def _keep_line_breaks(element: Element) -> None:
    for text in [node for node in element.descendants if isinstance(node, Text) and "\n" in node.data.strip()]:
        if isinstance(text.parent, Element) and not text.parent.closest("pre, code"):
            parts: list[Node] = [part for line in text.data.split("\n") for part in (Element("br"), Text(line))]
            text.replace_with(*parts[1:])


def write_readings(dom: Dom) -> None:
    """The readings above a word follow it in parentheses, so that the word stays whole."""
    for ruby in list(dom.body.iter_elements("ruby")):
        if reading := "".join(part.extract().text.strip() for part in ruby.select("rt")):
            ruby.append(make("span", f"({reading})"))


def separate_words(dom: Dom, styles: Styles) -> None:
    """Where only CSS puts a gap: between keys, and between the parts of a row."""
    for below in dom.select("sup + sub"):
        slash, above = below.previous_sibling, first_element(below.previous_siblings)
        if slash and above and slash.text in ("/", "⁄") and slash.previous_sibling == above:
            above.tag, above.text = "span", f"{above.text}{slash.extract().text}{below.extract().text}"
    for part in list(dom.body.iter_elements((*_INLINE_TAGS, "sup", *_CODE_TAGS))):
        before, after = part.previous_sibling, part.next_sibling
        if before is not None and (gap := _gap(styles, before, part)):
            part.insert_before(Text(gap))
        if type(after) is Text and after.data[:1].isalnum() and _is_block(styles, part):
            part.insert_after(Text(" "))


def _gap(styles: Styles, before: Node, part: Element) -> str:
    neighbour = before if isinstance(before, Element) else None
    if neighbour and neighbour.tag in BLOCK_TAGS:
        return ""
    left = before.text[-20:]
    if not left or left[-1].isspace() or not (right := part.text) or right[0].isspace():
        return ""
    if left[-1].isdecimal() and (cents := _TWO_DIGITS.fullmatch(right)) and _is_cents(part, left):
        part.tag = "span" if part.tag == "sup" else part.tag
        return "" if cents[1] else "."
    if left[-1].isdecimal() and right[0].isdecimal() and _is_fraction(part):
        return " "
    if neighbour and neighbour.tag == part.tag and part.tag in _CODE_TAGS:
        return " "
    if part.tag == "sup" or not (left[-1].isalnum() or right[0].isalnum()):
        return ""
    parent = part.parent
    assert isinstance(parent, Element)
    if _is_block(styles, part) or _is_row(styles, parent) or (neighbour and _is_block(styles, neighbour)):
        return "" if left[-1] in "$€£¥￥.," or right[0] in ".,%" else " "
    # An external sheet may do the same, which is likely for labelled parts outside a paragraph.
    is_labelled = neighbour and part.tag == "span" and part.attr("class") and parent.tag in ("div", "li", "a", "td")
    return " " if is_labelled and _GLUED.match(left[-1] + right[0]) else ""


def _is_fraction(part: Element) -> bool:
    """As in 1 1/2, where the fraction must not join the whole number."""
    return bool(re.fullmatch(r"\d+[/⁄]\d+", part.text)) or part.has_class("num")


def _is_cents(part: Element, left: str) -> bool:
    """As in `£49` with a small `99`. The currency sign may be in an element of its own."""
    earlier = part.previous_sibling.previous_sibling if part.previous_sibling else None
    is_price = _WHOLE_PRICE.search((earlier.text[-2:] if earlier else "") + left)
    has_sign_after = part.next_sibling is not None and re.match(r"\s?[€£₽元]", part.next_sibling.text[:2])
    is_in_price = bool(has_sign_after or part.closest("[class*=price i]"))
    if part.tag == "sup" or first_element(part):
        is_power = re.search(r"(?<![\d,])10$", left) and not is_in_price and part.text[0] in "123"  # as in $10^12
        return bool((is_price or is_in_price) and not is_power and not part.select_one("a"))
    return bool((is_price or is_in_price) and (part.matches(_CENTS) or (is_price and part.attr("class"))))


def _is_block(styles: Styles, element: Element) -> bool:
    style = styles.of(element)
    has_gap = any((pixels(style[name]) or 0) > 2 for name in _GAPS if name in style)
    is_column = style.get("display") == "inline-block" and ("width" in style or "min-width" in style)
    is_box = style.get("display") in ("block", "flex", "grid", "table-cell", "list-item") or has_gap or is_column
    return is_box or not _BLOCK_CLASSES.isdisjoint((element.attr("class") or "").split())


def _is_row(styles: Styles, element: Element) -> bool:
    is_styled = styles.of(element).get("display", "").endswith(("flex", "grid"))
    return is_styled or not _ROW_CLASSES.isdisjoint((element.attr("class") or "").split())
