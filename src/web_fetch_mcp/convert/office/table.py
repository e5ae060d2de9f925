"""A grid of cells as Markdown. It finds the header, which files seldom mark, and which every excerpt repeats."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

Row = list[str]
MAX_REPEATED_LENGTH = 200  # characters of a merged cell that are written again in each row that it covers
_MAX_TITLE_ROWS = 20
_MAX_HEADER_ROWS = 4
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)[-+−(]?[$€£¥￥]? ?-?[\d.][\d,. ]*(?:E[-+]?\d+)? ?[%€]?\)?")  # not a year
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d(?: [\d:.]+)?)?")


class Merge(NamedTuple):
    """The cell at (top, left) covers these rows and columns. The ends are exclusive."""

    top: int
    left: int
    bottom: int
    right: int


def cell_text(text: str) -> str:
    """The form that cells must have in a grid: one line, with no bare `|`."""
    text = text.strip().replace("|", "\\|")
    return text if text.isprintable() else "<br>".join(filter(None, map(str.strip, text.splitlines())))


def write_grid(rows: list[Row], merges: Sequence[Merge] = ()) -> Iterator[str]:
    """Lines of Markdown. Rows may differ in length, and are changed in place."""
    starting: dict[int, list[Merge]] = {}
    for merge in merges:
        if merge.top < len(rows) and _cell(rows[merge.top], merge.left):
            starting.setdefault(merge.top, []).append(merge)
    for numbers in _tables(rows):
        yield from _write_table(rows, numbers, starting)


def _tables(rows: list[Row]) -> Iterator[list[int]]:
    """The numbers of the filled rows of each table. A gap and then labels, under figures, start another table."""
    filled = [number for number, row in enumerate(rows) if any(row)]
    start = 0
    for position, (above, below) in enumerate(pairwise(filled), 1):
        follows_table = below > above + 1 and position > start + 1 and _count(rows[filled[position - 2]]) > 1
        if follows_table and _has_figures(rows[above]):
            ahead = [
                rows[number] for number in filled[position : position + _MAX_HEADER_ROWS] if _count(rows[number]) > 1
            ]
            if len(ahead) > 1 and _are_labels_for(ahead[0], ahead[1]) and _are_labels_for(ahead[0], rows[above]):
                yield filled[start:position]
                start = position
    if filled:
        yield filled[start:]


def _write_table(rows: list[Row], numbers: list[int], merges: dict[int, list[Merge]]) -> Iterator[str]:
    titles = _title_count(rows, numbers, merges)
    for number in numbers[:titles]:
        gap = " | " if _count(rows[number]) > 2 else " "  # two cells are a label and its value
        yield gap.join(filter(None, rows[number])).replace("\\|", "|").replace("<br>", "\n") + "\n\n"
    if not (numbers := numbers[titles:]):
        return
    columns = sorted({column for number in numbers for column, text in enumerate(rows[number]) if text})
    depth = _header_depth(rows, numbers, merges)
    _repeat_merged(rows, numbers, merges, depth, columns[-1] + 1)
    above = [rows[number] for number in numbers[:depth]]
    if not any(number in merges for number in numbers[:depth]):
        _spread_group_names(above)
    yield _line([" ".join(dict.fromkeys(filter(None, (_cell(row, column) for row in above)))) for column in columns])
    yield _line(["---"] * len(columns))
    is_dense = len(columns) == columns[-1] + 1
    for number in numbers[depth:]:
        row = rows[number]
        yield _line(row if is_dense and len(row) == len(columns) else [_cell(row, column) for column in columns])
    yield "\n"


def _title_count(rows: list[Row], numbers: list[int], merges: dict[int, list[Merge]]) -> int:
    """How many rows stand above the header: a title, a date, the unit."""
    top = [rows[number] for number in numbers[: _MAX_TITLE_ROWS + 2]]
    fullest = max(map(_count, top))
    if len(top) == 1 and fullest == 1:
        return 1
    first_full = next(position for position, row in enumerate(top) if _count(row) > fullest * 0.6)
    header, below = top[first_full], top[first_full + 1 : first_full + 1 + _MAX_HEADER_ROWS]
    first_column = next(column for column, text in enumerate(header) if text)
    for position, row in enumerate(top[:first_full]):
        is_set_apart = numbers[first_full] - numbers[position] > first_full - position
        if _count(row) == 1 and _cell(row, first_column):
            continue
        if _has_figures(header) and not is_set_apart:  # the full row is data, so this one is a header with gaps
            return position
        is_caption = is_set_apart or any(mark in text for text in row for mark in ":：")
        spans = merges.get(numbers[position], ())
        reaches_header = any(merge.bottom > numbers[first_full] for merge in spans)
        groups_columns = position == first_full - 1 and any(merge.right > merge.left + 1 for merge in spans)
        has_surer_header = any(_are_labels_for(header, other) for other in below)
        if not is_caption and (reaches_header or groups_columns or _count(row) > 1 or not has_surer_header):
            return position
    return first_full


def _header_depth(rows: list[Row], numbers: list[int], merges: dict[int, list[Merge]]) -> int:
    """How many rows the header has: none if the first row is data like the second."""
    top = [rows[number] for number in numbers[: _MAX_HEADER_ROWS + 1]]
    if len(top) > 1 and _has_figures(top[0]) and _shape(top[0]) == _shape(top[1]):
        return 0
    depth = 1
    while depth < len(top) - 1:
        upper, row, lower = top[depth - 1 : depth + 2]
        spans = [merge for number in numbers[:depth] for merge in merges.get(number, ())]
        has_groups = any(merge.right > merge.left + 1 and merge.top == numbers[depth - 1] for merge in spans)
        reaches_row = any(merge.bottom > numbers[depth] for merge in spans)
        fills_gaps = any(text and not _cell(upper, column) for column, text in enumerate(row))
        leaves_gaps = any(text and not _cell(row, column) for column, text in enumerate(upper))
        names_data = _are_labels_for(row, lower) and fills_gaps and (has_groups or leaves_gaps)
        if not (names_data or (reaches_row and (has_groups or not _has_figures(row)))):
            break
        depth += 1
    return depth


def _repeat_merged(rows: list[Row], numbers: list[int], merges: dict[int, list[Merge]], depth: int, width: int) -> None:
    """Each row must stand alone, so a merged cell is repeated downwards. In the header it is repeated across too."""
    budget = 20 * width + len(numbers) * width  # overlapping merges could otherwise take very long
    for position, number in enumerate(numbers):
        for merge in merges.get(number, ()):
            text = rows[number][merge.left]
            again = text if len(text) <= MAX_REPEATED_LENGTH else "(as above)"
            right = min(merge.right, width) if position < depth else merge.left + 1
            for covered in rows[number : min(merge.bottom, numbers[-1] + 1)]:
                if (budget := budget - (right - merge.left)) < 0:
                    return
                covered += [""] * (right - len(covered))
                covered[merge.left : right] = [old or again for old in covered[merge.left : right]]


def _spread_group_names(header: list[Row]) -> None:
    """Without merged cells, the name of a group of columns stands over the first of them."""
    for upper, lower in pairwise(header):
        upper += [""] * (len(lower) - len(upper))
        for column in range(1, len(lower)):
            if lower[column - 1] and lower[column]:
                upper[column] = upper[column] or upper[column - 1]


def _are_labels_for(row: Row, data: Row) -> bool:
    """Whether `row` has no figures, and has words where `data` has figures."""
    return not _has_figures(row) and any(label and kind in "nd" for label, kind in zip(row, _shape(data), strict=False))


def _shape(row: Row) -> str:
    """A letter for each cell: number, date, text, or a space for none."""
    bare = (text.strip("~") for text in row)  # a struck number is a number
    kinds = (
        "n" if _NUMBER.fullmatch(text) else "d" if _DATE.fullmatch(text) else "t" if text else " " for text in bare
    )
    return "".join(kinds).rstrip()


def _has_figures(row: Row) -> bool:
    return bool(_shape(row).strip("t "))


def _count(row: Row) -> int:
    return len(row) - row.count("")


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def _line(cells: Row) -> str:
    return f"| {' | '.join(cells)} |\n"
