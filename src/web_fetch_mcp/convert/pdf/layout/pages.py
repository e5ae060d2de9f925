"""The steps of layout, in order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from ..model import Bookmark, Box, PdfPage, Span
from .blocks import Block
from .columns import Item, regions_of
from .flow import Column, blocks_of, ends_sentence, indent_nested_items, paragraph, right_margin, runs_on
from .fractions import with_fractions
from .grids import Table, take_tables
from .headings import assign_levels, find_bookmarked, mark_by_font
from .joining import Joiner
from .lines import Fragment, Line, fragments_of, lines_of
from .recognised import EXTRA_LEADING, even_out
from .running import Edge, edges_of, find_line_numbers, mark_running


class Layout(NamedTuple):
    pages: list[list[Block]]
    lacks_headers: bool


@dataclass(frozen=True, slots=True)
class _Body:
    """What is usual in a document's text."""

    em: float
    leading: float
    joiner: Joiner


def lay_out(pages: Sequence[PdfPage], bookmarks: Sequence[Bookmark] = (), *, full: bool = False) -> Layout:
    for page in pages:
        if page.is_recognised and page.spans:
            even_out(page.spans)
    fragments = [fragments_of(with_fractions(page.spans, page.rules)) for page in pages]
    every = [fragment for on_page in fragments for fragment in on_page]
    body = _Body(_usual_size(every), _usual_leading(every, 1.25), Joiner(fragment.text for fragment in every))
    edges = [list(edges_of(page, on_page, body.em)) for page, on_page in zip(pages, fragments, strict=True)]
    mark_running([edge for on_page in edges for edge in on_page], len(pages), bookmarks)
    by_page = defaultdict(list)
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    laid_out = []
    for page, on_page, own_edges in zip(pages, fragments, edges, strict=True):
        running = [edge for edge in own_edges if edge.is_running]
        apart = {span for edge in running for span in edge.line.spans}
        rest = [fragment for fragment in on_page if fragment.spans[0] not in apart]
        blocks = _page_blocks(page, rest, by_page[page.number], body)
        kept = sorted((edge for edge in running if full or not edge.is_redundant), key=attrgetter("line.y"))
        laid_out.append(_edge_blocks(kept, is_top=True) + blocks + _edge_blocks(kept, is_top=False))
    assign_levels([block for blocks in laid_out for block in blocks if block.kind == "heading"])
    return Layout(laid_out, not full and any(edge.is_redundant for on_page in edges for edge in on_page))


def _edge_blocks(edges: list[Edge], *, is_top: bool) -> list[Block]:
    return [Block("rows", edge.line.text, edge.line.y) for edge in edges if edge.is_top == is_top]


def _page_blocks(page: PdfPage, fragments: list[Fragment], bookmarks: list[Bookmark], body: _Body) -> list[Block]:
    turned = {
        _stand_in(fragment, turns): (turns, fragment)
        for turns, spans in page.sideways.items()
        for fragment in fragments_of(spans)
    }
    outside_tables = list(turned)
    line_numbers = find_line_numbers(fragments, body.em)
    fragments = [fragment for fragment in fragments if fragment not in line_numbers]
    items = take_tables(fragments, page.rules, outside_tables, body.joiner)
    leading = _usual_leading(fragments, body.leading) + EXTRA_LEADING * page.is_recognised
    blocks = _blocks(items, page.box, bookmarks, replace(body, leading=leading))
    for turns, group in groupby((turned[span] for span in outside_tables), key=lambda pair: pair[0]):
        others = _blocks([fragment for _, fragment in group], page.box.turned(turns), [], body)
        blocks += [replace(block, kind="paragraph") if block.kind == "heading" else block for block in others]
    if line_numbers:
        numbers = " ".join(fragment.text for fragment in sorted(line_numbers, key=attrgetter("index")))
        blocks.append(Block("rows", f"[Line numbers: {numbers}]", page.box.bottom))
    return blocks


def _stand_in(fragment: Fragment, turns: int) -> Span:
    """Turned text as a point on the upright page, so that a table can take it into a cell."""
    box = Box(fragment.left, fragment.y - 0.6 * fragment.size, fragment.right, fragment.y).turned(-turns)
    x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
    return Span(fragment.text, x, x, y, fragment.size, fragment.main.font, follows_space=True)


def _blocks(items: list[Item], page: Box, bookmarks: list[Bookmark], body: _Body) -> list[Block]:
    regions = regions_of(items, body.em)
    region_lines = [lines_of(item for item in region if isinstance(item, Fragment)) for region in regions]
    headings = find_bookmarked(region_lines, bookmarks, body.em, body.joiner)
    in_heading = {line: heading for heading in headings for line in heading.lines}
    blocks: list[Block] = []
    before = None
    for region, lines in zip(regions, region_lines, strict=True):
        left = min(item.left for item in region)
        # On a page of short lines, the longest one does not show the margin.
        min_right = left + 0.6 * (page.width - 2 * (left - page.left)) if len(regions) == 1 else left
        column = Column(left, right_margin(lines, min_right) if lines else left, body.leading, body.joiner)
        tables = [Block("table", item.markdown, item.y) for item in region if isinstance(item, Table)]
        parts = [in_heading.get(line, line) for line in lines]
        own: list[Block] = []
        for _, group in groupby(sorted([*dict.fromkeys(parts), *tables], key=attrgetter("y")), key=type):
            run = list(group)
            own += [part for part in run if isinstance(part, Block)]
            own += blocks_of([part for part in run if isinstance(part, Line)], column)
        mark_by_font(own, max(body.em, _prose_size(own)))
        indent_nested_items(own)
        if before:
            _mend_across_columns(blocks, own, before)
        blocks += own
        before = column
    return blocks


def _mend_across_columns(blocks: list[Block], following: list[Block], column: Column) -> None:
    """Footnotes may stand between the two halves of a paragraph."""
    if not following or following[0].kind != "paragraph":
        return
    size = following[0].lines[0].size
    last = next((block for block in reversed(blocks) if not block.lines or block.lines[0].size > 0.93 * size), None)
    if last and last.kind == "paragraph" and runs_on(last, following[0], column):
        last.lines += following.pop(0).lines
        last.text = paragraph(last.lines, column.joiner).text


def _prose_size(blocks: list[Block]) -> float:
    """A page may have larger text than the rest of its document."""
    prose = [block for block in blocks if len(block.text) > 200 and block.lines and ends_sentence(block.text)]
    return min((block.lines[0].size for block in prose), default=0)


def _usual_size(fragments: list[Fragment]) -> float:
    """The size of the prose. Code and tables are often smaller, and may be most of the text."""
    lengths: Counter[float] = Counter()
    for fragment in fragments:
        is_prose = fragment.right - fragment.left > 15 * fragment.size and not fragment.main.font.is_monospaced
        lengths[round(fragment.size, 1)] += len(fragment.text) * (5 if is_prose else 1)
    return max(max(lengths, key=lengths.__getitem__, default=10), 1)


def _usual_leading(fragments: list[Fragment], default: float) -> float:
    """Measured under long lines that end inside a sentence."""
    distances = sorted(
        distance
        for above, below in pairwise(fragments)
        if above.right - above.left > 12 * above.size
        and 0.9 < (distance := (below.y - above.y) / above.size) < 2.6
        and below.left < above.right
        and not below.text[0].isupper()
        and not below.text[0].isdigit()
        and not above.main.font.is_monospaced
        and above.text[-1] not in ".:。："
    )
    return distances[len(distances) // 2] if len(distances) >= 3 else default
