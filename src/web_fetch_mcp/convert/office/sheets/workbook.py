"""What the readers of workbooks share: a sheet, the limits, and the way from sheets to a Document."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, chain

from ....document import Document, Section
from ....text.invisible import strip_invisible
from ....text.markdown import closed, link, slug
from ....text.wording import counted, one_line
from ..prepare.marks import write_scripts
from ..table import Merge, Row, cell_text, write_grid

MAX_CELLS = 2_000_000  # empty ones count too. With the text limit, this keeps a worker under 400 MB
MAX_COLUMNS = 16_384  # as in Excel
MAX_TEXT_LENGTH = 16_000_000
MAX_SECONDS = 20  # on a slow or busy machine, a part of the workbook is better than a call that times out
# Cells can share one long string, so a tiny file could give all of that text. Real ones give up to 20 times their size.
_MAX_EXPANSION, _MIN_TEXT_LIMIT = 100, 1_000_000
_CELL_SEPARATOR = len(" | ")


@dataclass(slots=True)
class Sheet:
    name: str
    rows: list[Row] = field(default_factory=list)  # an empty list stands for one or more empty rows
    numbers: list[int] = field(default_factory=list)  # of each row in the file, from 0
    merges: list[Merge] = field(default_factory=list)  # by the file's row numbers
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    links: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column
    comments: dict[tuple[int, int], str] = field(default_factory=dict)  # likewise

    def row(self, number: int) -> Row:
        place = bisect_left(self.numbers, number)
        return self.rows[place] if self.numbers[place : place + 1] == [number] else []


class Reading:
    """One workbook's limits, and what was left out of it."""

    def __init__(self, file_size: int, full: bool) -> None:
        self.full = full
        self.text_limit = min(MAX_TEXT_LENGTH, max(_MIN_TEXT_LIMIT, _MAX_EXPANSION * file_size))
        self.left_out: Counter[str] = Counter()  # by a noun, such as `comment`
        self.hidden_sheets: list[str] = []
        self.formulas_without_value = 0
        self.cut_at = ""
        self._cells = self._characters = 0
        self._deadline = time.monotonic() + MAX_SECONDS

    def skips(self, name: str, is_hidden: bool) -> bool:
        if is_hidden and not self.full:
            self.hidden_sheets.append(name)
        return is_hidden and not self.full

    def add(self, sheet: Sheet, number: int, row: Row) -> bool:
        """False once a limit is reached. The reader must stop then."""
        self._cells += len(row) or 1
        self._characters += sum(map(len, row)) + _CELL_SEPARATOR * (len(row) - row.count(""))
        if self._cells > MAX_CELLS or self._characters > self.text_limit or time.monotonic() > self._deadline:
            self.cut_at = f"at row {number + 1:,} of the sheet {one_line(sheet.name, 40)!r}"
            return False
        if any(row):
            if sheet.numbers and number > sheet.numbers[-1] + 1:
                sheet.rows.append([])
                sheet.numbers.append(number - 1)
            sheet.rows.append(row)
            sheet.numbers.append(number)
        return True


def write_workbook(sheets: Iterable[Sheet], reading: Reading) -> Document:
    names, texts = [], []
    room = 2 * reading.text_limit  # a sparse sheet grows when it is filled in as a table
    for sheet in sheets:
        comments = _comment_lines(sheet) if reading.full else []
        reading.left_out["comment"] += len(sheet.comments) - len(comments)
        _write_links(sheet)
        lines = [f"## {one_line(sheet.name)}\n\n"]
        for line in chain(write_grid(*_visible(sheet, reading)), comments):
            if (room := room - len(line)) < 0:
                reading.cut_at = f"in the sheet {one_line(sheet.name, 40)!r}"
                break
            lines.append(line)
        if len(lines) > 1:
            names.append(one_line(sheet.name))
            texts.append(strip_invisible(write_scripts("".join(lines))))
        if reading.cut_at:
            break
    starts = [0, *accumulate(map(len, texts))]
    sections = [Section(name, 2, start, 0, (slug(name),)) for name, start in zip(names, starts, strict=False)]
    return Document("".join(texts), sections=closed(sections, starts[-1]), notes=_notes(reading))


def _comment_lines(sheet: Sheet) -> list[str]:
    """The table shows no addresses, so each line also quotes its cell and the start of its row."""
    lines = []
    for (number, column), comment in sorted(sheet.comments.items()):
        row = sheet.row(number)
        texts = dict.fromkeys(filter(None, [next(filter(None, row), ""), *row[column : column + 1]]))
        place = f" ({', '.join(one_line(text, 40) for text in texts)})" if texts else ""
        lines.append(f"Comment on {_letters(column)}{number + 1}{place}: {' '.join(comment.split())}\n\n")
    return lines


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _write_links(sheet: Sheet) -> None:
    for (number, column), address in sheet.links.items():
        row = sheet.row(number)
        if address.startswith(("http://", "https://")) and column < len(row) and row[column] not in ("", address):
            label = row[column].replace("\\|", "|")
            row[column] = cell_text(link(label, address[:2000].replace(" ", "%20")))


def _visible(sheet: Sheet, reading: Reading) -> tuple[list[Row], list[Merge]]:
    """The rows that are shown, and the merges by their places among those."""
    hidden_rows, hidden_columns = (set(), set()) if reading.full else (sheet.hidden_rows, sheet.hidden_columns)
    shown = [(number, row) for number, row in zip(sheet.numbers, sheet.rows, strict=True) if number not in hidden_rows]
    numbers, rows = [number for number, _ in shown], [row for _, row in shown]
    reading.left_out["hidden row"] += sum(map(any, sheet.rows)) - sum(map(any, rows)) if hidden_rows else 0
    merges = []
    for top, left, bottom, right in sheet.merges:
        origin = sheet.row(top)
        first, end = bisect_left(numbers, top), bisect_left(numbers, bottom)
        column = next((column for column in range(left, right) if column not in hidden_columns), None)
        if left < len(origin) and first < end and column is not None:
            # A merged cell shows its text even if its first row or column is hidden.
            rows[first] += [""] * (column + 1 - len(rows[first]))
            rows[first][column] = origin[left]
            merges.append(Merge(first, column, end, right))
    emptied = set()
    for row in rows if hidden_columns else ():
        for column in hidden_columns.intersection(range(len(row))):
            if row[column]:
                emptied.add(column)
                row[column] = ""
    reading.left_out["hidden column"] += len(emptied)
    return rows, merges


def _notes(reading: Reading) -> tuple[str, ...]:
    notes = []
    if reading.cut_at:
        notes.append(
            f"The workbook was cut {reading.cut_at}, so later rows and sheets are missing. The limits are "
            f"{MAX_CELLS:,} cells, {MAX_SECONDS} seconds and, for this file, {reading.text_limit:,} characters."
        )
    left_out = [counted(count, noun) for noun, count in sorted(reading.left_out.items()) if count]
    if hidden := reading.hidden_sheets:
        left_out.insert(0, f"{counted(len(hidden), 'hidden sheet')} ({one_line(', '.join(hidden))})")
    if left_out:
        in_full = ["what is hidden"] if any("hidden" in thing for thing in left_out) else []
        in_full += ["the comments"] if reading.left_out["comment"] else []
        advice = f" web_fetch with `mode: full` adds {' and '.join(in_full)}." if in_full else ""
        notes.append(f"Left out: {', '.join(left_out)}.{advice}")
    if count := reading.formulas_without_value:
        notes.append(f"The file stores no result for {counted(count, 'formula')}, shown here as written.")
    return tuple(notes)
