"""Divides the lines of one column into paragraphs, code and rows."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ..model import is_right_to_left
from .aligned import aligned_block, aligned_run
from .blocks import Block
from .code import code_block, code_share
from .joining import Joiner
from .lines import BULLETS, LIST_MARKER, Line

_LEADER = re.compile(r" *(?:[.·…] {0,2}){5,}")  # the dots in a table of contents
_SENTENCE_END = re.compile(r"[.!?:。！？：；][\"'”’)）]*$")
_BULLET = re.compile(f"^[{BULLETS}] *")
_MARKDOWN_ITEM = re.compile(r"[-–] |\d{1,3}[.)] ")
_DIGITS = re.compile(r"\d")


@dataclass(frozen=True, slots=True)
class Column:
    left: float
    right: float  # where its lines wrap
    leading: float  # the usual distance between the lines of a paragraph, in ems
    joiner: Joiner


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-5:]))


def right_margin(lines: list[Line], min_right: float) -> float:
    """Justified lines end in one place, although a few may stick out."""
    furthest = max(line.right for line in lines)
    end, count = Counter(round(line.right) for line in lines).most_common(1)[0]
    is_justified = count >= 3 and 4 * sum(line.right > end + 2 for line in lines) < count
    return max(end if is_justified else furthest, min_right)


def blocks_of(lines: list[Line], column: Column) -> list[Block]:
    shares = [code_share(line) for line in lines]
    leaders = [*(index for index, line in enumerate(lines) if _has_leader(line)), len(lines)]
    blocks: list[Block] = []
    start = no_table_before = 0
    while start < len(lines):
        line, block = lines[start], None
        if (end := _code_end(lines, shares, start, column)) > start:
            block = Block("code", code_block(lines[start:end]), line.y, lines[start:end])
        elif _has_leader(line):
            block, end = Block("rows", _LEADER.sub(" … ", line.text), line.y), start + 1
        elif len(line.fragments) > 1 and start >= no_table_before:
            stop = leaders[bisect_left(leaders, start)]
            end, columns = aligned_run(lines, start, stop)
            block, no_table_before = aligned_block(lines[start:end], columns, column.joiner), end
        if block is None:
            end = _paragraph_end(lines, shares, start, column)
            block = paragraph(lines[start:end], column.joiner)
        block.is_tight = start > 0 and _is_tight(lines[start - 1], line, column)
        blocks.append(block)
        start = end
    return blocks


def indent_nested_items(blocks: list[Block]) -> None:
    lefts: list[float] = []  # of the items that the next one may be inside
    for block in blocks:
        if block.kind == "paragraph":
            line = block.lines[0]
            lefts = [left for left in lefts if left < line.left - 0.6 * line.size]
            if _MARKDOWN_ITEM.match(block.text):
                block.text = "   " * len(lefts) + block.text
                lefts.append(line.left)


def paragraph(lines: list[Line], joiner: Joiner) -> Block:
    text = joiner.join([line.text for line in lines])
    if len(lines) > 1:  # a justified line's wide spaces mean nothing
        text = text.replace("  ", " ")
    return Block("paragraph", _BULLET.sub("- ", text), lines[0].y, lines)


def _has_leader(line: Line) -> bool:
    return ("....." in line.text or ". . . ." in line.text or "·····" in line.text) and bool(_LEADER.search(line.text))


def _is_tight(above: Line, line: Line, column: Column, *, is_mid_sentence: bool = False) -> bool:
    """A formula or a subscript may push the lines of a paragraph apart."""
    slack = 0.55 if is_mid_sentence and above.right > column.right - 6 * above.size else 0.17
    return line.y - above.y <= (column.leading + slack) * max(above.size, line.size)


def _is_mid_sentence(above: Line, line: Line) -> bool:
    is_prose = line.text[0].islower() and not line.spans[0].font.is_monospaced
    return is_prose and not ends_sentence(above.text)


def _code_end(lines: list[Line], shares: list[float], start: int, column: Column) -> int:
    end = start
    while end < len(lines):
        line = lines[end]
        if end > start and line.y - lines[end - 1].y > 4 * line.size:
            break
        follows_code = end > start and _is_tight(lines[end - 1], line, column) and line.left > lines[start].left - 1
        has_comment = shares[end] > 0 and line.spans[0].font.is_monospaced and (follows_code or " # " in line.text)
        if shares[end] < 0.97 and not has_comment:
            break
        end += 1
    if start < end < len(lines) and _is_tight(lines[end - 1], lines[end], column):
        last, below = lines[end - 1], lines[end]
        is_term = below.left > last.left + last.size and abs(last.left - lines[start].left) < 1 and end - start < 5
        starts_prose = end - start == 1 and abs(below.left - last.left) < 1 and _is_full(last, below, column.right)
        if is_term or starts_prose:
            return start
    return end


def _paragraph_end(lines: list[Line], shares: list[float], start: int, column: Column) -> int:
    end = start + 1
    while end < len(lines):
        above, line = lines[end - 1], lines[end]
        if not _is_tight(above, line, column, is_mid_sentence=_is_mid_sentence(above, line)):
            break
        if not _is_same_style(above, line):
            break
        if not _is_aligned(above, line, column, is_second=end == start + 1) or _starts_item(above, line):
            break
        code_follows = shares[end] > 0.97 and (above.text.endswith((":", "：")) or line.size < 0.95 * above.size)
        if code_follows or not _wraps(lines, end, column):
            break
        end += 1
    return end


def _is_same_style(above: Line, line: Line) -> bool:
    is_code = above.spans[-1].font.is_monospaced or line.spans[0].font.is_monospaced  # it is often set smaller
    difference = min(abs(above.size - line.size), abs(above.spans[-1].size - line.spans[0].size))
    if difference > (0.2 if is_code else 0.07) * above.size:
        return False
    if above.spans[-1].font.is_bold == line.spans[0].font.is_bold or line.text[0].islower():
        return True
    return above.is_bold == line.is_bold


def _is_aligned(above: Line, line: Line, column: Column, *, is_second: bool) -> bool:
    shift = (line.left - above.left) / line.size
    if abs(shift) < 0.7 or abs(above.left + above.right - line.left - line.right) < line.size:
        return True
    if is_right_to_left(line.text):
        return abs(above.right - line.right) < 3 * line.size
    if shift < 0:  # after an indented first line, or a picture
        return (is_second and shift > -4.5) or _is_mid_sentence(above, line)
    hangs_under = any(abs(line.left - span.left) < 1 for span in above.spans[1:])
    is_hanging = is_second and (LIST_MARKER.match(above.text) or not ends_sentence(above.text))
    return bool((hangs_under and is_second) or is_hanging or above.text.endswith("-"))


def _starts_item(above: Line, line: Line) -> bool:
    is_footnote = line.text.startswith("^")
    if is_footnote or _has_leader(line) or _BULLET.match(line.text):
        return True
    if LIST_MARKER.match(line.text):
        return bool(ends_sentence(above.text) or LIST_MARKER.match(above.text)) or above.left > line.left + 2
    has_cells = any(b.left - a.right > 2.5 * line.size for a, b in pairwise(line.fragments))
    # Records, such as the lines of a log, start in the same way.
    is_record = line.text[0].isdigit() and _DIGITS.sub("0", line.text[:5]) == _DIGITS.sub("0", above.text[:5])
    return has_cells or is_record


def _wraps(lines: list[Line], index: int, column: Column) -> bool:
    """Whether the line above ended only because the next word did not fit."""
    above, line = lines[index - 1], lines[index]
    if len(above.fragments) > 1 and above.fragments[-1].is_number:
        return False
    if is_right_to_left(above.text):
        return above.left - line.fragments[0].first_word_width < column.left + line.size
    # An indented quotation or note has a margin of its own on the right too.
    indent = min(max(min(above.left, line.left) - column.left, 0), 3 * line.size)
    if _is_full(above, line, column.right - indent):
        return True
    is_long = above.right - above.left > max(0.45 * (column.right - above.left), 12 * above.size)
    neighbours = [*lines[max(index - 2, 0) : index - 1], line]
    is_justified = any(abs(other.right - above.right) < 0.3 for other in neighbours)
    if _is_mid_sentence(above, line):
        return is_long or above.text.endswith("-")
    return is_long and is_justified


def _is_full(above: Line, line: Line, margin: float) -> bool:
    slack = 0.1 if ends_sentence(above.text) else 1.5
    return above.right + line.fragments[0].first_word_width + slack * line.size > margin


def runs_on(before: Block, after: Block, column: Column) -> bool:
    """Whether a paragraph at the foot of a column goes on at the head of the next."""
    above, line = before.lines[-1], after.lines[0]
    if not _is_same_style(above, line) or ends_sentence(above.text) or LIST_MARKER.match(line.text):
        return False
    return _is_full(above, line, column.right) and (len(before.lines) > 1 or line.text[0].islower())
