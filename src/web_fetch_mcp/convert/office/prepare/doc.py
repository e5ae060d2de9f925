"""Prepares a Word 97-2003 file. The names in comments are those of the specification, [MS-DOC].

The text cannot grow in this format. So a character that must be shown otherwise is overwritten with one that the
file does not use, and `Prepared.stand_ins` says what that stands for.
"""

import io
import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import olefile  # type: ignore[import-untyped]

from .code import CODE, TAB, is_code, is_monospaced
from .marks import LOWERED, RAISED, Look, Prepared, left_out, margin_lines

_WORD_97, _ENCRYPTED, _SECOND_TABLE = 0xC1, 0x0100, 0x0200
_CHARACTER_RUNS, _FONTS, _PIECES, _COMMENTS = 0xFA, 0x112, 0x1A2, 0xBA  # where the file's header says they are
_DELETED, _HIDDEN, _SCRIPT, _FONT, _SYMBOL = 0x0800, 0x083C, 0x2A48, 0x4A4F, 0x6A09  # character properties
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)  # by the top three bits of a property. 0: the next byte gives the size
_ON = (b"\x01", b"\x81")
_NON_BREAKING_HYPHEN = "\x1e"
_LANGUAGES, _ENGLISH = (0x06, 0x3C), 0x0409  # lid and lidFE
_PAGE = 512


class _Piece(NamedTuple):
    """A stretch of the text, by its bytes in the main stream."""

    start: int
    end: int
    encoding: str


def prepare(body: bytes) -> Prepared:
    with olefile.OleFileIO(file := io.BytesIO(body), write_mode=True) as container:
        stream = bytearray(container.openstream("WordDocument").read())
        version, flags = struct.unpack_from("<2xH6xH", stream)
        if version < _WORD_97 or flags & _ENCRYPTED:
            return Prepared(body)
        table = container.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
        text = _Text(stream, _pieces(_structure(stream, table, _PIECES)))
        fonts = _font_names(_structure(stream, table, _FONTS))
        for start, end, properties in list(_runs(stream, _structure(stream, table, _CHARACTER_RUNS))):
            text.rewrite(start, end, properties, fonts)
        text.mark_code()
        if any(encoding == "cp1252" for _, encoding in text.stand_ins):
            # Text of one byte a character is always cp1252, but anydoc goes by the file's language.
            for place in _LANGUAGES:
                struct.pack_into("<H", stream, place, _ENGLISH)
        container.write_stream("WordDocument", bytes(stream))
        comments = len(_structure(stream, table, _COMMENTS)) // 34  # a position and a record of 30 bytes for each
        notes = left_out(hidden_text=text.has_hidden, changes=text.has_changes, comments=comments)
        stand_ins = {ord(stand_in): shown for (shown, _), stand_in in text.stand_ins.items()}
        return Prepared(file.getvalue(), notes, margin_lines("Page header or footer", text.margins()), (), stand_ins)


class _Text:
    def __init__(self, stream: bytearray, pieces: list[_Piece]) -> None:
        self._stream = stream
        self._in_order = pieces
        self._pieces = sorted(pieces)
        used = set(self._whole())
        self._unused = {
            "cp1252": [chr(code) for code in range(0xA1, 0x100) if chr(code) not in used and code != 0xAD],
            "utf-16-le": [chr(code) for code in range(0xE000, 0xF000) if chr(code) not in used],
        }
        self.stand_ins: dict[tuple[str, str], str] = {}  # by the text that is shown, and the encoding
        self.has_hidden = self.has_changes = False
        self._runs: list[tuple[_Piece, str]] = []  # with their fonts

    def rewrite(self, start: int, end: int, properties: dict[int, bytes], fonts: dict[bytes, str]) -> None:
        is_deleted, is_hidden = (properties.get(name) in _ON for name in (_DELETED, _HIDDEN))
        symbol = properties.get(_SYMBOL, b"")  # a font and a character, which the text has only a `(` for
        script = {b"\x01": RAISED, b"\x02": LOWERED}.get(properties.get(_SCRIPT, b""), "")
        look = Look(is_deleted or is_hidden, script, fonts.get(symbol[:2] or properties.get(_FONT, b""), ""))
        self.has_changes |= is_deleted
        position = max(0, bisect_right(self._pieces, start, key=lambda piece: piece.start) - 1)
        while position < len(self._pieces) and (piece := self._pieces[position]).start < end:
            position += 1
            part = _Piece(max(start, piece.start), min(end, piece.end), piece.encoding)
            self._runs.append((part, look.font))
            old = self._read(part)
            if not symbol and look.shown(old) == old and _NON_BREAKING_HYPHEN not in old:
                continue
            self.has_hidden |= is_hidden and any(character.isalnum() for character in old)
            sign = symbol[2:].decode("utf-16-le")
            self._write(part, "".join(self._stand_in(each, _shown(each, sign, look), part.encoding) for each in old))

    def mark_code(self) -> None:
        """After `rewrite`, so that hidden text gets the stand-ins first."""
        if not any(is_monospaced(font) for _, font in self._runs):
            return
        follows_code = False
        blanks: list[_Piece] = []  # the marks of the empty paragraphs since the last line of code
        for paragraph in self._paragraphs():
            texts = [self._read(part) for part, _ in paragraph]
            runs = zip((text.strip("\r\x07") for text in texts), (font for _, font in paragraph), strict=True)
            follows_code = is_code(runs, follows_code)
            if follows_code and texts == ["\r"]:
                blanks.append(paragraph[0][0])
                continue
            if follows_code:
                # An empty paragraph has no character to mark, so it becomes the start of the next line.
                parts = [*blanks, *(part for part, _ in paragraph)]
                for number, part in enumerate(parts):
                    self._mark_part(part, is_blank=number < len(blanks), is_first=number == 0)
            blanks = []

    def _mark_part(self, part: _Piece, *, is_blank: bool, is_first: bool) -> None:
        old = self._read(part)
        shown = ["\n"] if is_blank else [TAB if character == "\t" else character for character in old]
        if is_first and (is_blank or " " <= shown[0] <= "\uffff"):
            shown[0] = CODE + shown[0]
        pairs = zip(old, shown, strict=True)
        self._write(part, "".join(self._stand_in(character, text, part.encoding) for character, text in pairs))

    def _paragraphs(self) -> Iterator[list[tuple[_Piece, str]]]:
        """The parts of each, with their fonts. A paragraph ends with its own mark, or with that of a cell."""
        paragraph = []
        for (start, end, encoding), font in self._runs:
            for text in re.findall(r"[^\r\x07]*[\r\x07]|[^\r\x07]+", self._read(_Piece(start, end, encoding))):
                size = len(text.encode(encoding, "replace"))
                paragraph.append((_Piece(start, start + size, encoding), font))
                start += size
                if text.endswith(("\r", "\x07")):
                    yield paragraph
                    paragraph = []

    def _read(self, part: _Piece) -> str:
        return self._stream[part.start : part.end].decode(part.encoding, "replace")

    def _write(self, part: _Piece, text: str) -> None:
        if len(encoded := text.encode(part.encoding, "replace")) == part.end - part.start:
            self._stream[part.start : part.end] = encoded

    def _stand_in(self, character: str, shown: str, encoding: str) -> str:
        """What to write in place of `character`, so that `shown` is shown."""
        if shown == character:
            return character
        if (shown, encoding) not in self.stand_ins and self._unused[encoding]:
            self.stand_ins[shown, encoding] = self._unused[encoding].pop()
        return self.stand_ins.get((shown, encoding), character) * (2 if character > "\uffff" else 1)

    def margins(self) -> list[str]:
        """The text of headers and footers follows that of the body and of the footnotes. Fields are left out."""
        body, footnotes, margins = struct.unpack_from("<3I", self._stream, 0x4C)
        text = self._whole().encode("utf-16-le")[2 * (body + footnotes) :][: 2 * margins].decode("utf-16-le", "replace")
        return re.sub(r"\x13[^\x13\x15]*\x15", "#", text).replace("\x07", " ").split("\r")

    def _whole(self) -> str:
        return "".join(map(self._read, self._in_order))


def _shown(character: str, symbol: str, look: Look) -> str:
    if character == _NON_BREAKING_HYPHEN:
        return look.shown("-")
    return character if character < " " else look.shown(symbol or character)  # controls mark paragraphs and fields


def _structure(stream: bytearray, table: bytes, entry: int) -> bytes:
    start, size = struct.unpack_from("<II", stream, entry)
    return table[start : start + size]


def _pieces(listing: bytes) -> list[_Piece]:
    """Clx: optional properties, then the positions of the pieces, then a record for each."""
    start = 0
    while listing[start] == 1:
        start += 3 + int.from_bytes(listing[start + 1 : start + 3], "little")
    count = (struct.unpack_from("<I", listing, start + 1)[0] - 4) // 12
    positions = struct.unpack_from(f"<{count + 1}I", listing, start + 5)
    pieces = []
    for number in range(count):
        (place,) = struct.unpack_from("<I", listing, start + 5 + 4 * (count + 1) + 8 * number + 2)
        length = positions[number + 1] - positions[number]
        if place & 0x40000000:  # one byte for each character
            place = (place & 0x3FFFFFFF) // 2
            pieces.append(_Piece(place, place + length, "cp1252"))
        else:
            pieces.append(_Piece(place, place + 2 * length, "utf-16-le"))
    return pieces


def _font_names(listing: bytes) -> dict[bytes, str]:
    """SttbfFfn, by the number that properties give."""
    names, start = {}, 4
    for number in range(int.from_bytes(listing[:2], "little")):
        end = start + 1 + listing[start]
        names[number.to_bytes(2, "little")] = (
            listing[start + 40 : end].decode("utf-16-le", "replace").partition("\0")[0]
        )
        start = end
    return names


def _runs(stream: bytearray, listing: bytes) -> Iterator[tuple[int, int, dict[int, bytes]]]:
    """PlcBteChpx lists pages (ChpxFkp), each of which gives the bytes and the properties of some runs."""
    count = (len(listing) - 4) // 8
    for number in dict.fromkeys(struct.unpack_from(f"<{count}I", listing, 4 * (count + 1))):
        page = bytes(stream[number * _PAGE : (number + 1) * _PAGE])
        edges = struct.unpack_from(f"<{page[-1] + 1}I", page)
        for run in range(page[-1]):
            place = 2 * page[4 * len(edges) + run]
            yield edges[run], edges[run + 1], _properties(page[place + 1 :][: page[place]]) if place else {}


def _properties(data: bytes) -> dict[int, bytes]:
    found, start = {}, 0
    while start + 2 < len(data):
        name = int.from_bytes(data[start : start + 2], "little")
        end = start + 2 + (_OPERAND_SIZES[name >> 13] or data[start + 2] + 1)
        found[name], start = data[start + 2 : end], end
    return found
