"""What stands in the margins. A header or footer goes only when it is surely one, and says nothing new."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ..model import Bookmark, PdfPage
from .headings import letters, without_number
from .lines import Fragment, Line, lines_of

_MARGIN = 0.17  # of the page's height
_NUMERAL = r"\d{1,5}|(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"(?:[-–—\[(] ?)?(?:page |p\. ?|seite |第 ?)?({_NUMERAL})(?: ?页)?"
    r"(?:[ ,，]*(?:/|of|von|/? ?共) ?\d+(?: ?页)?)?(?: ?[-–—\])])?",
    re.I,
)
_AMOUNT = re.compile(r"(?<![\d.])\d+[.,]\d\d(?![.\d])|\d,\d{3}|[$€£¥￥%]|\d ?元|(?:  |[:：] ?)\d+$")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}


@dataclass(slots=True, eq=False)
class Edge:
    """The first or last line of a page, if it stands apart in the margin."""

    page: int
    line: Line
    is_top: bool
    place: int  # its distance from the page's edge, in steps
    is_large: bool
    is_running: bool = False  # it is a header or footer, and so no part of a column
    is_redundant: bool = False  # and it says nothing new


class _Numbering(NamedTuple):
    is_roman: bool
    offset: int  # the printed number, minus the page's place in the file


def edges_of(page: PdfPage, fragments: list[Fragment], em: float) -> Iterator[Edge]:
    for is_top, border in ((True, page.box.top), (False, page.box.bottom)):
        reach = _MARGIN * page.box.height + 3 * em
        lines = lines_of(fragment for fragment in fragments if abs(fragment.y - border) < reach)
        lines = lines if is_top else lines[::-1]
        for count, line in enumerate(lines[:2], 1):
            if abs(line.y - border) > _MARGIN * page.box.height or line.size > 1.4 * em:
                break
            if count == len(lines) or abs(lines[count].y - line.y) > 1.75 * line.size:
                for each in lines[:count]:
                    is_table_row = count < len(lines) and _lines_up(each, lines[count])
                    if len(each.fragments) <= 3 and not is_table_row:
                        yield Edge(page.number, each, is_top, round(abs(each.y - border) / 4), each.size > 1.1 * em)
                break


def _lines_up(line: Line, other: Line) -> bool:
    if not 1 < len(line.fragments) == len(other.fragments) or abs(other.y - line.y) > 3 * line.size:
        return False
    return all(a.left < b.right and b.left < a.right for a, b in zip(line.fragments, other.fragments, strict=True))


def mark_running(edges: list[Edge], page_count: int, bookmarks: Sequence[Bookmark]) -> None:
    titles = defaultdict(set)  # headers often repeat the title of the section
    for bookmark in bookmarks:
        titles[letters(without_number(bookmark.title))].add(bookmark.page)
    numbered = _without_page_numbers(edges, page_count)
    texts = {edge: numbered.get(edge, edge.line.text) for edge in edges}
    pages_with: defaultdict[tuple[bool, int, str], list[int]] = defaultdict(list)
    for edge, text in texts.items():
        for place in (edge.place - 1, edge.place, edge.place + 1):
            pages_with[edge.is_top, place, text].append(edge.page)
    latest: dict[tuple[bool, int, int | None], str] = {}  # at each place: on any page, and on odd and even ones
    for edge, text in texts.items():
        pages = pages_with[edge.is_top, edge.place, text]
        is_regular = len(pages) >= 3 and len(pages) >= 0.4 * (pages[-1] - pages[0] + 1)
        title_pages = titles.get(letters(without_number(text)), set())
        if edge.is_large or edge.line.is_bold:  # it may be a heading
            is_pushed_apart = edge in numbered and _has_wide_gap(edge.line)
            edge.is_running = not text or is_pushed_apart or (is_regular and edge.page not in title_pages)
        else:
            edge.is_running = edge in numbered or is_regular or (bool(title_pages) and len(pages) >= 2)
        edge.is_running &= not _AMOUNT.search(text)
        # A header that comes back after another one says something: `Region: North`.
        alternates = all(page % 2 == edge.page % 2 for page in pages[:10])
        is_repeated = latest.get((edge.is_top, edge.place, edge.page % 2 if alternates else None)) == text
        edge.is_redundant = edge.is_running and (not text or is_repeated or bool(title_pages))
        if text:
            latest[edge.is_top, edge.place, None] = latest[edge.is_top, edge.place, edge.page % 2] = text


def _without_page_numbers(edges: list[Edge], page_count: int) -> dict[Edge, str]:
    """The other words of each line that has a number which goes up with the pages."""
    numbers = {edge: list(_page_numbers(edge)) for edge in edges}
    uses = Counter(each for found in numbers.values() for each in {numbering for numbering, _ in found})
    enough = min(3, max(page_count, 2))
    numbered = {}
    for edge, found in numbers.items():
        for numbering, fragment in found:
            others = "  ".join(other.text for other in edge.line.fragments if other is not fragment)
            # Beside other words, only a number within the page count is taken for a page's: `Invoice  1001` is not.
            is_plausible = not others or numbering.offset <= 0 or not fragment.text.isdigit()
            if uses[numbering] >= enough and is_plausible:
                numbered[edge] = others
    return numbered


def _has_wide_gap(line: Line) -> bool:
    return any(after.left - before.right > 4 * line.size for before, after in pairwise(line.fragments))


def find_line_numbers(fragments: list[Fragment], em: float) -> set[Fragment]:
    """The small numbers in a manuscript's margins. Left in place, they would enter its sentences."""
    small = {each for each in fragments if each.text.isdecimal() and len(each.text) < 6 and each.size < 0.9 * em}
    prose = [each for each in fragments if each.right - each.left > 15 * em and not each.main.font.is_monospaced]
    if len(small) < 8 or len(prose) < 4:
        return set()
    left, right = min(each.left for each in prose), max(each.right for each in prose)
    outside = {each for each in small if each.right < left or each.left > right}
    beside = [each for each in fragments if each not in small and not left <= each.right <= right + em]
    values = sorted(int(each.text) for each in outside)
    steps = sum(after == before + 1 for before, after in pairwise(values))
    is_count = steps >= max(7, 0.9 * len(values) - 1) and len(beside) < 3
    return outside if is_count and any(each.size > 1.1 * next(iter(outside)).size for each in prose) else set()


def _page_numbers(edge: Edge) -> Iterator[tuple[_Numbering, Fragment]]:
    """Each fragment that may be the page's number, with the numbering that it would belong to."""
    for fragment in edge.line.fragments:
        if found := _PAGE_NUMBER.fullmatch(fragment.text):
            numeral = found[1].lower()
            number = int(numeral) if numeral.isdigit() else _roman(numeral)
            yield _Numbering(not numeral.isdigit(), number - edge.page), fragment


def _roman(numeral: str) -> int:
    values = [_ROMAN.get(letter, 0) for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
