"""A page as a row of texts, in which each element covers a range. Bylines are often only a part of a block."""

import re

import numpy as np
from turbohtml import Element, Text

from ..content.blocks import Blocks
from ..dom import collapse_spaces

_SLOT_LEVELS = 4
_DIGITS = re.compile(r"\d+")


class Layout:
    """A place is the index of a text in `texts`.

    A slot is a short path of tags and classes, such as `a.name div.byline`. Elements with the same slot do the same job
    in different posts.
    """

    def __init__(self, blocks: Blocks, headline: int) -> None:
        self.nodes: list[Text] = [node for nodes in blocks.nodes for node in nodes]
        self.texts = [collapse_spaces(node.data) for node in self.nodes]
        self.block_of = np.repeat(np.arange(len(blocks.nodes)), [len(nodes) for nodes in blocks.nodes])
        self.sizes = np.array([len(text.encode()) for text in self.texts])
        self.headline = headline  # a block
        self.holders = [_parent(node) for node in self.nodes]
        self.elements = blocks.elements  # inner ones first, and the body last
        self.parent = {element: _parent(element) for element in self.elements}
        self.root = self.parent[self.elements[-1]] = self.elements[-1]
        self.start: dict[Element, int] = {}
        self.end: dict[Element, int] = {}
        for place, holder in enumerate(self.holders):
            self.start.setdefault(holder, place)
            self.end[holder] = place + 1
        for element, parent in self.parent.items():
            self.start[parent] = min(self.start.get(parent, len(self.nodes)), self.start[element])
            self.end[parent] = max(self.end.get(parent, 0), self.end[element])
        self.depth = {self.root: 0}
        for element in reversed(self.elements[:-1]):
            self.depth[element] = self.depth[self.parent[element]] + 1
        self._kind = {element: kind_of(element) for element in self.elements}
        self.slot = {element: self._slot(element) for element in self.elements}
        self.names = list(map(names_of, self.elements))
        # The same as arrays, in which an element is its number in `elements`.
        number = {element: index for index, element in enumerate(self.elements)}
        self.holder_numbers = np.array([number[holder] for holder in self.holders])
        self.parent_numbers = np.array([number[self.parent[element]] for element in self.elements])
        self.start_numbers = np.array([self.start[element] for element in self.elements])
        self.end_numbers = np.array([self.end[element] for element in self.elements])
        slot_numbers: dict[str, int] = {}
        self.slots = np.array([slot_numbers.setdefault(self.slot[e], len(slot_numbers)) for e in self.holders])

    def _slot(self, element: Element) -> str:
        """Its kind, then those of its ancestors up to the first that has a name."""
        parts = [self._kind[element]]
        for _ in range(_SLOT_LEVELS):
            element = self.parent[element]
            parts.append(self._kind[element])
            if "." in parts[-1]:
                break
        return " ".join(parts)

    def above(self, element: Element, count: int) -> list[Element]:
        """The element and its nearest ancestors."""
        chain = [element]
        while len(chain) < count and chain[-1] != self.root:
            chain.append(self.parent[chain[-1]])
        return chain

    def holder_of(self, one: int, other: int) -> Element:
        """The innermost element that holds both places."""
        element = self.holders[one]
        while not self.start[element] <= other < self.end[element]:
            element = self.parent[element]
        return element

    def nearness(self, one: int, other: int) -> int:
        return self.depth[self.holder_of(one, other)]


def names_of(element: Element) -> str:
    """All that the markup calls an element."""
    attributes = ("class", "id", "itemprop", "rel", "data-testid", "slot")
    return f"{element.tag} {_DIGITS.sub('', ' '.join(filter(None, map(element.attr, attributes)))[:200])}".lower()


def _parent(node: Element | Text) -> Element:
    parent = node.parent
    assert isinstance(parent, Element)
    return parent


def kind_of(element: Element) -> str:
    """Later classes tend to be states, such as `odd` and `accepted`, so only the first counts."""
    name = (element.attr("class") or "").lstrip().partition(" ")[0] or element.attr("itemprop") or element.attr("id")
    return f"{element.tag}.{_DIGITS.sub('', name)}" if name else element.tag
