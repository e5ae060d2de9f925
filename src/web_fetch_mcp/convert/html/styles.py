"""Which elements the page's own CSS hides. There is no layout here, so doubt counts as visible."""

import re
from collections import defaultdict
from collections.abc import Iterator

from turbohtml import Element

from web_fetch_mcp.convert.html.page import Page, required_classes, split_selectors

MOST_COMPLEX_SELECTORS = 300  # each one is a scan of the page; a lone class or id is only a look-up

_ZERO = r"(?:0*\.?0+[a-z%]*)"
_SPECK = rf"(?:{_ZERO}|[01]?(?:\.\d+)?p[xt]|0?\.0\d*r?em)"
_FAR = r"-(?:\d{4,}|[5-9]\d\d)[\d.]*(?:px|pt)|-\d{3,}[\d.]*(?:r?em|vw|vh)|\d{4,}(?<=9999)px"
_HIDES = re.compile(
    rf""";(?:display:none|visibility:(?:hidden|collapse)|content-visibility:hidden
    |clip:rect\((?:[01](?:px)?,?){{4}}\)|clip-path:(?:inset\((?:50|100)%\)|circle\({_ZERO}\))
    |text-indent:(?:{_FAR})|margin-(?:left|top):-\d{{4,}}px|transform:scale[xy]?\(0\));""",
    re.VERBOSE,
)
_OFF_SCREEN = re.compile(rf";(?:left|right|top):(?:{_FAR});")
_COLLAPSED = re.compile(rf";(?:max-)?(?:height:1px|(?:height|width):{_ZERO});")
_TINY_FONT = re.compile(rf";font(?:-size)?:{_SPECK}[;/]")
_TRANSPARENT = re.compile(r";opacity:(?:0|0?\.0[0-4]?\d*);")
_NO_INK = re.compile(r";color:(?:transparent|rgba\([\d,]+,0(?:\.0+)?\)|#[\da-f]{6}00);")
_INK = re.compile(r";color:([^;]+)")
_PAPER = re.compile(r";background(?:-color|-image)?:([^;]+)")
_WHITE = {"white", "#fff", "#ffffff", "rgb(255,255,255)"}

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_MAY_HIDE = re.compile(r":\s*(?:none|hidden|absolute|fixed|transparent|-\d{3}|0(?:px)?\s*(?:[;!]|$))")
_SIMPLE = re.compile(r"[\w-]*[.#][\w-]+")
_NAME = re.compile(r"[.#][\w-]+")
_STATE = re.compile(r"::|:(?:before|after|hover|focus|empty|not\(|has\(|checked)|\\")


def hidden_by_style(page: Page) -> Iterator[Element]:
    """Elements that a `style` attribute or a <style> sheet hides."""
    sheets = [
        sheet.text for sheet in page.tree.iter_elements("style") if sheet.attr("media", "") in ("", "all", "screen")
    ]
    is_unpainted = not page.tree.select_one("link[rel=stylesheet], [bgcolor], [background]") and not any(
        "background" in sheet for sheet in sheets
    )
    styled: dict[str, list[Element]] = defaultdict(list)
    for element in page.body.select("[style]"):
        styled[element.attr("style") or ""].append(element)
    for declarations, elements in styled.items():
        style = _compact(declarations)
        yield from _hidden(style, elements)
        if ink := _INK.search(style):
            yield from (element for element in elements if _matches_paper(element, ink[1], is_unpainted))
    for style, elements in _hiding_rules(page, _COMMENT.sub("", "\n".join(sheets))):
        yield from _hidden(style, [element for element in elements if "display" not in (element.attr("style") or "")])


def _compact(declarations: str) -> str:
    if "/*" in declarations:
        declarations = _COMMENT.sub("", declarations)
    return f";{''.join(declarations.lower().split()).replace('!important', '')};"


def _hides_box(style: str) -> bool:
    return bool(
        _HIDES.search(style)
        or (";position:" in style and _OFF_SCREEN.search(style))
        # With padding it is a frame of fixed proportions; with a transition, a panel that opens.
        or ("overflow:hidden" in style and _COLLAPSED.search(style) and not re.search("padding-|transition", style))
    )


def _hides_ink(style: str) -> bool:
    return bool(_TINY_FONT.search(style) or (_NO_INK.search(style) and "background" not in style))


def _fades(style: str) -> bool:
    """Transparent, and not as the first frame of an animation."""
    return bool(_TRANSPARENT.search(style)) and not re.search("trans|anim|will-change|filter", style)


def _hidden(style: str, elements: list[Element]) -> list[Element]:
    if _hides_box(style):
        return elements
    if _hides_ink(style):  # children may set their own size or colour
        return [element for element in elements if not element.select_one("[class], [style], img")]
    if _fades(style):  # scripts fade in whole sections, and the elements that they have marked
        return [element for element in elements if not _is_animated(element)]
    return []


def _is_animated(element: Element) -> bool:
    marks = (element.attr("class") or "").lower()
    is_marked = any(name.startswith("data-") for name in element.attrs) or re.search("anim|fade|reveal|lazy", marks)
    return bool(is_marked or (marks and len(element.select("p, li, h1, h2, h3")) > 3))


def _matches_paper(element: Element, ink: str, is_unpainted: bool) -> bool:
    """Text in the colour of its background. Beyond the element itself, that is known only without style sheets."""
    painted = element.closest("[style*=background]") if is_unpainted else element
    found = _PAPER.search(_compact(painted.attr("style") or "")) if painted else None
    paper = found[1] if found else "white" if is_unpainted else ""
    return (ink == paper or {ink, paper} <= _WHITE) and not element.select_one("[class], [style], a, img")


def _rules(css: str) -> Iterator[tuple[str, str, bool]]:
    """Selectors, declarations, and whether the rule stands inside an at-rule such as @media."""
    depth = 0
    for chunk in css.split("}"):
        *heads, declarations = chunk.split("{")
        depth = max(0, depth + len(heads) - 1)
        if heads:
            yield heads[-1], declarations, depth > 0


def _hiding_rules(page: Page, css: str) -> Iterator[tuple[str, list[Element]]]:
    """Unconditional rules that hide, unless another rule shows the same class or id in some state or window."""
    hiding: dict[str, str] = {}
    showing: list[str] = []
    for selectors, declarations, is_conditional in _rules(css):
        if not is_conditional and _MAY_HIDE.search(declarations) and _may_match(page, selectors):
            style = _compact(declarations)
            if _hides_box(style) or _hides_ink(style) or _fades(style):
                hiding.update(dict.fromkeys(split_selectors(selectors.rpartition(";")[2]), style))
                continue
        if _shows(declarations):
            showing.append(selectors)
    if not hiding:
        return
    shown = set(_NAME.findall(" ".join(showing)))
    by_name = _by_name(page) if len(hiding) > MOST_COMPLEX_SELECTORS else None
    scans = 0
    for selector, style in hiding.items():
        names = _NAME.findall(selector)
        if (names and names[-1] in shown) or _STATE.search(selector) or not required_classes(selector) <= page.classes:
            continue
        if by_name is not None and _SIMPLE.fullmatch(selector):
            tag = selector.removesuffix(names[0])
            yield style, [element for element in by_name.pop(names[0], []) if tag in ("", element.tag)]
        elif (scans := scans + 1) <= MOST_COMPLEX_SELECTORS:
            try:
                yield style, [e for e in page.body.select(selector) if shown.isdisjoint(_names(e))]
            except (ValueError, RecursionError):  # browsers skip a selector that they cannot read, too
                continue


def _may_match(page: Page, selectors: str) -> bool:
    return "," in selectors or "(" in selectors or page.classes.issuperset(re.findall(r"\.([\w-]+)", selectors))


def _shows(declarations: str) -> bool:
    return (
        ("display" in declarations and "none" not in declarations)
        or "visible" in declarations
        or "opacity" in declarations
        or "max-height" in declarations
    )


def _names(element: Element) -> list[str]:
    return [f"#{element.attr('id')}", *(f".{name}" for name in (element.attr("class") or "").split())]


def _by_name(page: Page) -> dict[str, list[Element]]:
    index = defaultdict(list)
    for element in page.body.select("[class], [id]"):
        for name in _names(element):
            index[name].append(element)
    return index
