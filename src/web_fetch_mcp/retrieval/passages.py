"""The one passage splitter: a Document to the pieces that are ranked and quoted."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..document import Document, Section
from ..text.markdown import prose_spans
from ..text.wording import one_line
from .data.spans import value_spans
from .data.value import NoStructure, parse
from .lines import LINE_RANGE, header_record, line_label, records, with_line_feeds

_TARGET_BYTES = 600  # smaller blocks are joined up to this
_SHORT_LENGTH = 160  # a piece below this cannot stand alone
_MAX_PROSE_SIZE = 1100
_MAX_CODE_SIZE = 8000
_BLOCK = re.compile(r"^[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)*+", re.M)
_TABLE_HEAD = re.compile(r"^ *\|.*\n *\|[-:| ]+\|\r?\n", re.M)
_LINE = re.compile(r".++")
_NOT_SPACE = re.compile(r"\S")
# The longest text that ends a sentence, or else a word. An ASCII stop counts only before a space.
_WHOLE_SENTENCES = re.compile(r".*[.!?;。！？；](?:(?<![!-~])[”」）]?|(?=\s))|.*\S(?=\s)|.+")


class Passage(NamedTuple):
    start: int
    end: int
    path: tuple[str, ...]  # the titles of the sections that hold it, outermost first. Or its key path, or its lines
    lead: str = ""  # what a piece from the middle of a block needs before it: a table's header, or a fence
    tail: str = ""  # and after it: a fence

    def text(self, markdown: str) -> str:
        return f"{self.lead}{markdown[self.start : self.end]}{self.tail}"

    @property
    def lines(self) -> tuple[int, int] | None:
        """Its first and last line, in a text file."""
        found = LINE_RANGE.fullmatch(self.path[0]) if len(self.path) == 1 else None
        return (int(found[1]), int(found[2] or found[1])) if found else None

    @property
    def headings(self) -> tuple[str, ...]:
        return () if self.lines else self.path


_Piece = tuple[int, int, str, str]  # start, end, lead and tail, as in Passage. A plain tuple is much faster to make


def split_passages(document: Document) -> list[Passage]:
    """In page order."""
    if document.is_data:
        with suppress(NoStructure):  # the library keeps only the beginning of a long text
            return list(_value_passages(document))
    if not document.is_prose:
        text = with_line_feeds(document.markdown)
        pieces = _csv_pieces(text) if document.syntax == "csv" else _block_pieces(text, 0, len(text))
        return list(_with_line_numbers(text, _joined(text, pieces)))
    return _section_passages(document)


def _value_passages(document: Document) -> Iterator[Passage]:
    text = document.markdown
    spans = list(value_spans(parse(text, document.syntax)))
    if document.syntax == "yaml":  # the comments after a value belong to it
        ends = [*(start for start, _, _ in spans[1:]), len(text)]
        spans = [
            (start, start + len(text[start:end].rstrip()), path)
            for (start, _, path), end in zip(spans, ends, strict=True)
        ]
    for start, end, path in spans:
        keys = (path,) if path else ()
        if end - start <= _MAX_CODE_SIZE:
            yield Passage(start, end, keys)
        else:
            yield from (Passage(first, last, keys) for first, last, *_ in _joined(text, _line_pieces(text, start, end)))


def _with_line_numbers(text: str, pieces: Iterator[_Piece]) -> Iterator[Passage]:
    line, counted_to = 1, 0
    for start, end, lead, tail in pieces:
        line, counted_to = line + text.count("\n", counted_to, start), start
        yield Passage(start, end, (line_label(line, line + text.count("\n", start, end)),), lead, tail)


def _csv_pieces(text: str) -> Iterator[_Piece]:
    header_start, header_end = header_record(text)
    header = text[header_start:header_end].rstrip("\r") + "\n" if header_end - header_start <= _MAX_CODE_SIZE else ""
    for start, end in records(text):
        lead = header if start >= header_end else ""
        if end - start <= _MAX_CODE_SIZE:
            yield start, end, lead, ""
        else:
            yield from _line_pieces(text, start, end, lead=lead)


def _section_passages(document: Document) -> list[Passage]:
    """No passage crosses the start or the end of a section."""
    text = document.markdown
    edges = sorted({len(text), *(edge for section in document.sections for edge in (section.start, section.end))})
    upcoming = iter(document.sections)
    following = next(upcoming, None)
    ancestors: list[tuple[int, str]] = []  # the end and the name of each
    passages: list[Passage] = []
    start = 0
    for end in edges:
        while following and following.start <= start:
            place = len(ancestors) if following.level else 0  # a PDF's page comes before the headings
            ancestors.insert(place, (following.end, _name(following)))
            following = next(upcoming, None)
        ancestors = [ancestor for ancestor in ancestors if ancestor[0] > start]
        path = tuple([name for _, name in ancestors])
        own_text = text[start:end]
        for first, last, lead, tail in _joined(own_text, _pieces(own_text)):
            passages.append(Passage(start + first, start + last, path, lead, tail))
        start = end
    return passages


def _name(section: Section) -> str:
    """A definition goes by its name, without its parameters."""
    return one_line((section.level > 6 and section.title.partition("(")[0]) or section.title, 120)


def _joined(text: str, pieces: Iterator[_Piece]) -> Iterator[_Piece]:
    """Joins neighbours up to the target size."""
    held, held_size = None, 0
    for piece in pieces:
        start, end, lead, tail = piece
        size = _size(text, start, end)
        # A heading, or a line that introduces a block, stays with what follows it.
        introduces = held and not lead and (held_size < _SHORT_LENGTH or _ends_in_colon(text, held[1], held_size))
        if held and (held_size + size <= _TARGET_BYTES or introduces):
            held, held_size = (held[0], end, held[2], tail), held_size + size + 2
        else:
            if held:
                yield held
            held, held_size = piece, size
    if held:
        yield held


def _ends_in_colon(text: str, end: int, size: int) -> bool:
    """The size is checked too, or a long series of such lines would become one passage."""
    return size <= _TARGET_BYTES and text[end - 1] in ":："


def _pieces(text: str) -> Iterator[_Piece]:
    code_start = 0
    for start, end in prose_spans(text):
        if start > code_start:
            yield from _code_pieces(text, code_start, start)
        yield from _block_pieces(text, start, end)
        code_start = end


def _block_pieces(text: str, start: int, end: int) -> Iterator[_Piece]:
    while block := _BLOCK.search(text, start, end):
        first, last = block.span()
        if last - first < _SHORT_LENGTH:  # tiny blocks are taken several at a time, since a page may have a million
            last = max(last, text.rfind("\n\n", last, min(end, first + _SHORT_LENGTH)))
        if _size(text, first, last) <= _MAX_PROSE_SIZE:
            yield first, last, "", ""
        else:
            yield from _long_block_pieces(text, first, last)
        start = last


def _code_pieces(text: str, start: int, end: int) -> Iterator[_Piece]:
    if end - start <= _MAX_CODE_SIZE:
        yield start, end, "", ""
        return
    opening = text[start : text.find("\n", start, end) + 1][:100]
    closing = "\n" + re.sub(r"[^`~]", "", opening)
    for first, last, *_ in _line_pieces(text, start, end):
        yield first, last, opening if first > start else "", closing if last < end else ""


def _long_block_pieces(text: str, start: int, end: int) -> Iterator[_Piece]:
    head = _TABLE_HEAD.search(text, start, end) if text.find("|", start, end) >= 0 else None
    if not head:
        yield from _line_pieces(text, start, end)
        return
    yield from _line_pieces(text, start, head.start())
    lead = head[0] if len(head[0]) <= _MAX_PROSE_SIZE else ""
    rows = _line_pieces(text, head.end(), end, _MAX_CODE_SIZE, lead)
    first_row = next(rows, None)
    yield head.start(), first_row[1] if first_row else end, "", ""
    yield from rows


def _line_pieces(text: str, start: int, end: int, max_size: int = _MAX_PROSE_SIZE, lead: str = "") -> Iterator[_Piece]:
    for line in _LINE.finditer(text, start, end):
        first, last = line.span()
        if (size := _size(text, first, last)) <= max_size:
            yield first, last, lead, ""
        else:
            yield from _sentence_pieces(text, first, last, _TARGET_BYTES * (last - first) // size, lead)


def _sentence_pieces(text: str, start: int, end: int, max_length: int, lead: str) -> Iterator[_Piece]:
    """Divides one long line."""
    while letter := _NOT_SPACE.search(text, start, end):
        first = letter.start()
        sentences = _WHOLE_SENTENCES.match(text, first, first + max_length) if first + max_length < end else None
        start = sentences.end() if sentences else end
        yield first, start, lead, ""


def _size(text: str, start: int, end: int) -> int:
    """In bytes."""
    return end - start if text.isascii() else len(text[start:end].encode())
