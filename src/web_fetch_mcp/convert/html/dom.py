"""A parsed page, with a quick way to ask it for markup that most pages do not have."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cache, cached_property
from itertools import accumulate, islice
from typing import Any, cast

import turbohtml
from ada_url import join_url
from turbohtml import Element, Node, Text

from ...errors import Remedy, Unreadable

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl"}
    | {"dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main"}
    | {"menu", "nav", "ol", "p", "pre", "search", "section", "summary", "table", "tbody", "td", "tfoot", "th"}
    | {"thead", "tr", "ul", *HEADINGS}
)

WITHOUT_TEXT = "svg > :not(title, use, text, :has(text)), option:not([selected]), datalist, map"
MAX_ELEMENTS = 1_500_000
MAX_NESTING = 30_000_000  # the depths of all elements, added up: several steps cost as much
_MAX_BRACKET_DEPTH = 4
PARSER_DEPTH = 512  # the parser, like a browser's, puts deeper elements side by side

_XHTML = re.compile(r"<\?xml|xmlns=.http://www\.w3\.org/1999/xhtml")
_SELF_CLOSED = re.compile(
    r"<(a|b|i|em|strong|span|code|div|p|pre|script|style|title|textarea|iframe|object|video|canvas)(\s[^<>]*)?/>"
)
_PARENTHESES = re.compile(r"(?<!\\)(?:\([^()]*\)|\[[^\[\]]*\])")
_PLAIN_URL = re.compile(r"https?://[a-z0-9.-]+/[!#-;=?-\[\]_a-z~]*")
_CLASS = re.compile(r"\.((?:[\w-]|\\[^\da-fA-F])++)(?!\\)")


class Dom:
    def __init__(self, text: str, url: str) -> None:
        if _XHTML.search(text, 0, 1000):  # an HTML parser would take <script/> as open, and swallow the page
            text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
        self.tree = turbohtml.parse(text, positions=False, scripting=True, allow_declarative_shadow_roots=False)
        self.tree.remove(WITHOUT_TEXT)  # at once, as they are a third of some pages' elements
        self.size = int(cast(float, self.tree.xpath("count(descendant::*)")))
        _refuse_if_huge(self.tree, self.size)
        self.body = cast(Element, self.tree.select_one("body, frameset"))  # the parser always makes one
        self.url = url.partition("#")[0]
        self.base = self.tree.base_url(self.url)
        self.json_ld = list(_things(self.tree.json_ld()))
        self._resolved: dict[str, str] = {}

    @cached_property
    def classes(self) -> set[str]:
        """All that the page had when they were first asked for. Whoever adds markup adds its classes."""
        return classes_in(self.tree)

    def with_body(self, body: Element) -> "Dom":
        """The same page, reduced to one part that has left its tree."""
        part = copy(self)
        part.body = body
        return part

    def select(self, selectors: str, within: Node | None = None) -> list[Element]:
        """Like `Node.select`, but each selector costs a scan only if the page has the classes that it names."""
        possible, named, with_classes = _sorted_by_need(selectors)
        if named and not named.isdisjoint(self.classes):
            possible = ",".join([selector for selector, needs in with_classes if needs <= self.classes])
        return (within or self.body).select(possible) if possible else []

    def outermost(self, selectors: str) -> Iterator[Element]:
        """For a loop that replaces what it is given: matches that have left the page by their turn are skipped."""
        return (element for element in self.select(selectors) if element.closest("body, frameset"))

    def resolve(self, reference: str) -> str:
        """The absolute URL, or "" if there is none."""
        if _PLAIN_URL.fullmatch(reference):
            return reference
        if reference not in self._resolved:
            try:
                self._resolved[reference] = join_url(self.base, reference)
            except ValueError:
                self._resolved[reference] = ""
        return self._resolved[reference]

    def is_here(self, reference: str) -> bool:
        return reference.startswith("#") or self.resolve(reference).partition("#")[0] == self.url

    def remove(self, selectors: str, within: Node | None = None) -> None:
        for element in self.select(selectors, within):
            element.extract()


def _things(values: list[Any]) -> Iterator[dict[str, Any]]:
    """JSON-LD's top-level things, however they are wrapped."""
    for value in values:
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                inner = item.get("@graph") or item.get("mainEntity")
                yield item
                yield from (part for part in (inner if isinstance(inner, list) else [inner]) if isinstance(part, dict))


def _refuse_if_huge(tree: Node, count: int) -> None:
    if count > MAX_ELEMENTS:
        raise Unreadable(f"The page has over {MAX_ELEMENTS:,} elements, too many to read.", Remedy.RAW_MODE)
    if count * PARSER_DEPTH > MAX_NESTING:
        sample = islice(tree.iter_elements(), 0, None, step := count // 200)
        if step * sum(1 for element in sample for _ in element.ancestors) > MAX_NESTING:
            raise Unreadable("The page's elements are nested too deeply to read.", Remedy.RAW_MODE)


def without_arguments(selector: str) -> str:
    """Without what stands in brackets, as in `:not(.a)` and `[href$='.pdf']`."""
    for _ in range(_MAX_BRACKET_DEPTH):
        if "(" in selector or "[" in selector:
            selector = _PARENTHESES.sub("", selector)
    return selector


def required_classes(selector: str) -> frozenset[str]:
    names = _CLASS.findall(without_arguments(selector) if "(" in selector or "[" in selector else selector)
    return frozenset([name.replace("\\", "") for name in names] if "\\" in selector else names)


def split_selectors(selectors: str) -> list[str]:
    if "," not in selectors:
        return [selectors.strip()]
    if "(" not in selectors:
        return [selector.strip() for selector in selectors.split(",")]
    parts: list[list[str]] = []
    depth = 0
    for piece in selectors.split(","):
        if depth <= 0:
            parts.append([])
        parts[-1].append(piece)
        depth += piece.count("(") - piece.count(")")
    return [",".join(pieces).strip() for pieces in parts]


@cache
def _sorted_by_need(selectors: str) -> tuple[str, frozenset[str], list[tuple[str, frozenset[str]]]]:
    """Those that need no class, all classes that are named, and each selector with the classes that it needs."""
    needs = [(selector, required_classes(selector)) for selector in split_selectors(selectors)]
    named = frozenset(name for _, classes in needs for name in classes)
    return ",".join(selector for selector, classes in needs if not classes), named, needs


def classes_in(node: Node) -> set[str]:
    return set(" ".join(set(cast(list[str], node.xpath("descendant::*/@class")))).split())


def collapse_spaces(text: str) -> str:
    return " ".join(text.split())


def text_size(node: Node) -> int:
    return sum(map(len, node.stripped_strings))


def has_more_text(node: Node, than: int) -> bool:
    return any(size > than for size in accumulate(map(len, node.stripped_strings)))


def make(tag: str, text: str, class_: str = "") -> Element:
    return Element(tag, {"class": class_} if class_ else None, [Text(text)])


def replace(old: Node, new: Node) -> None:
    """Does nothing if `old` has already left the tree, as the second of two overlapping matches may have."""
    if old.parent is not None:
        old.replace_with(new)


def unwrap(element: Element) -> None:
    if element.parent is not None:
        element.unwrap()


def child_elements(element: Node) -> list[Element]:
    return [child for child in element if isinstance(child, Element)]


def neighbours(element: Element) -> tuple[Element | None, Element | None]:
    """The elements just before and after it, among its siblings."""
    return first_element(element.previous_siblings), first_element(element.next_siblings)


def first_element(nodes: Iterable[Node]) -> Element | None:
    return next((node for node in nodes if isinstance(node, Element)), None)
