"""A parsed page, with a quick way to ask it for markup that most pages do not have."""

import re
from functools import cache
from typing import cast

import turbohtml
from ada_url import join_url
from turbohtml import Element, Node, Text

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_XHTML = re.compile(r"<\?xml|xmlns=.http://www\.w3\.org/1999/xhtml")
_SELF_CLOSED = re.compile(
    r"<(a|b|i|em|strong|span|code|div|p|pre|script|style|title|textarea|iframe|object|video|canvas)(\s[^<>]*)?/>"
)
_PARENTHESES = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_PLAIN_URL = re.compile(r"https?://[a-z0-9.-]+/[!#-;=?-\[\]_a-z~]*")
_CLASS = re.compile(r"\.([\w-]+)")


class Page:
    def __init__(self, text: str, url: str) -> None:
        if _XHTML.search(text, 0, 1000):  # an HTML parser would take <script/> as open, and swallow the page
            text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
        self.tree = turbohtml.parse(text, positions=False, scripting=True, allow_declarative_shadow_roots=False)
        self.body = cast(Element, self.tree.select_one("body, frameset"))  # the parser always makes one
        self.url = url.partition("#")[0]
        self.base = self.tree.base_url(self.url)
        self.classes: set[str] = set()
        self.note_classes(self.tree)

    def note_classes(self, added: Node) -> None:
        self.classes.update(" ".join(set(cast(list[str], added.xpath(".//@class")))).split())

    def select(self, selectors: str, within: Node | None = None) -> list[Element]:
        """Like `Node.select`, but each selector costs a scan only if the page has the classes that it names."""
        possible = ",".join([selector for selector, needs in _with_classes(selectors) if needs <= self.classes])
        return (within or self.body).select(possible) if possible else []

    def resolve(self, reference: str) -> str:
        """The absolute URL, or "" if there is none."""
        if _PLAIN_URL.fullmatch(reference):
            return reference
        try:
            return join_url(self.base, reference)
        except ValueError:
            return ""

    def is_here(self, reference: str) -> bool:
        return reference.startswith("#") or self.resolve(reference).partition("#")[0] == self.url

    def remove(self, selectors: str, within: Node | None = None) -> None:
        for element in self.select(selectors, within):
            element.extract()


def required_classes(selector: str) -> frozenset[str]:
    return frozenset(_CLASS.findall(_PARENTHESES.sub("", _PARENTHESES.sub("", selector))))


def split_selectors(selectors: str) -> list[str]:
    parts: list[str] = []
    depth = 0
    for piece in selectors.split(","):
        if depth > 0:
            parts[-1] += "," + piece
        else:
            parts.append(piece.strip())
        depth += piece.count("(") - piece.count(")")
    return parts


@cache
def _with_classes(selectors: str) -> list[tuple[str, frozenset[str]]]:
    return [(selector, required_classes(selector)) for selector in split_selectors(selectors)]


def one_line(text: str) -> str:
    return " ".join(text.split())


def text_size(node: Node) -> int:
    return sum(map(len, node.stripped_strings))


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
