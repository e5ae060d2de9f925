"""What extraction hands to layout. Lengths are in points, and y grows downwards on a page whose text is upright."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # Hebrew, Arabic and their neighbours
_RIGHT_TO_LEFT = re.compile(f"[{RIGHT_TO_LEFT}]")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 2 * len(_RIGHT_TO_LEFT.findall(text)) > len(text)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def overlaps(self, other: "Box") -> bool:
        shared = self.intersection(other)
        return shared.width >= 0 and shared.height >= 0

    def intersection(self, other: "Box") -> "Box":
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def turned(self, turns: int) -> "Box":
        """The box after the page is turned clockwise by this many right angles."""
        if turns % 4 == 0:
            return self
        left, top, right, bottom = self
        for _ in range(turns % 4):
            left, top, right, bottom = -bottom, left, -top, right
        return Box(left, top, right, bottom)


@dataclass(slots=True, eq=False)
class Font:
    name: str = ""
    is_bold: bool = False
    is_italic: bool = False
    is_monospaced: bool = False


@dataclass(slots=True, eq=False)
class Span:
    """Text in one font on one baseline, with no wide gap in it."""

    text: str
    left: float
    right: float
    y: float  # the baseline
    size: float
    font: Font
    follows_space: bool = False

    @property
    def box(self) -> Box:
        return Box(self.left, self.y - 0.8 * self.size, self.right, self.y + 0.2 * self.size)


@dataclass(slots=True)
class PdfPage:
    number: int
    box: Box
    spans: list[Span] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)  # drawn lines, each with no height or no width
    turns: int = 0  # the right angles by which the page was turned to make its text upright
    sideways: dict[int, list[Span]] = field(default_factory=dict)  # other text, by the further turns that it took
    addresses: list[str] = field(default_factory=list)  # of its links
    is_recognised: bool = False  # its text comes from OCR, so sizes and places are not exact
    needs_ocr: bool = False
    has_large_picture: bool = False
    has_comments: bool = False
    has_hidden_text: bool = False
    is_cut: bool = False
    is_damaged: bool = False


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int
    y: float | None  # on the page before it is turned
