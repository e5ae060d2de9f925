"""Lines of a text file: the range that `#L10-L20` means, and the records of a CSV file."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ..errors import BadInput
from ..text.wording import counted

# As GitHub, GitLab and Gitea write it. Columns are ignored.
LINE_RANGE = re.compile(r"L(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?)?")
_CHUNK = 8192
_DELIMITERS = ",;\t|"
# A quote opens a field only at the field's start. Elsewhere it is text, as in `5" pipe`.
_RECORD = re.compile(r'(?:[^"\n]++|(?<![^,;\t|\n])"(?:[^"]++|"")*+"(?![^,;\t|\r\n])|")++')
_SAMPLED_RECORDS = 30


def with_line_feeds(text: str) -> str:
    """Old Mac files end their lines with CR alone. The length stays, so offsets hold."""
    return text if "\n" in text else text.replace("\r", "\n")


def line_label(first: int, last: int) -> str:
    return f"L{first}" if first == last else f"L{first}-L{last}"


def line_range(text: str, asked: re.Match[str]) -> tuple[int, int]:
    """The offsets of a match of LINE_RANGE."""
    text = with_line_feeds(text)
    first, last = sorted((max(1, int(asked[1])), max(1, int(asked[2] or asked[1]))))
    start = _after_lines(text, 0, first - 1)
    if start >= len(text):
        count = text.count("\n") + (not text.endswith("\n"))
        raise BadInput(f"There is no line {first}: the file has {counted(count, 'line')}.")
    return start, _after_lines(text, start, last - first + 1)


def _after_lines(text: str, offset: int, count: int) -> int:
    while offset < len(text) and (in_chunk := text.count("\n", offset, offset + _CHUNK)) < count:
        offset, count = offset + _CHUNK, count - in_chunk
    while offset < len(text) and count:
        offset, count = text.find("\n", offset) + 1, count - 1
    return min(offset, len(text))


def records(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each row of a CSV text. A quoted field may hold line breaks."""
    return (record.span() for record in _RECORD.finditer(text) if not record[0].isspace())


def header_record(text: str) -> tuple[int, int]:
    """The row, or two, that names the columns. A title, comments or Excel's `sep=;` may stand above it."""
    spans = list(islice(records(text), _SAMPLED_RECORDS))
    lines = [" ".join(text[start:end][:10_000].splitlines()) for start, end in spans]
    tables = [[next(csv.reader([line], delimiter=delimiter), []) for line in lines] for delimiter in _DELIMITERS]
    rows = max(tables, key=_regularity)
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    fullest = max(map(_filled, rows), default=0)
    for number, row in enumerate(rows):
        has_only_first_cell = _filled(row) == 1 and row[0].strip()
        is_title = (has_only_first_cell and fullest > 1) or row[0].startswith(("# ", "sep="))
        if not is_title and len(row) >= width - 1 and _filled(row) >= fullest / 2:
            # If the next row has labels and the one after it figures, a row with gaps only groups the columns.
            has_digits = [_has_digits(other) for other in rows[number + 1 : number + 3]]
            has_second = _filled(row) < fullest and has_digits == [False, True]
            return spans[number][0], spans[number + has_second][1]
    return spans[0] if spans else (0, 0)


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _has_digits(row: list[str]) -> bool:
    return any(cell.strip()[:1].isdigit() for cell in row)


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """With the right delimiter, most rows have the same number of cells."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
