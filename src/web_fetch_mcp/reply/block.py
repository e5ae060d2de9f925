"""A page block: front matter, then the part of the text that was asked for, within a size."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from ..document import Document, Section
from ..errors import BadInput
from ..retrieval.excerpts import Quote, pack, quoted, spans_of
from ..text.lookalikes import has_header_lookalike
from ..text.markdown import overlapping
from ..text.pdf_pages import page_notes, pages_in
from ..text.wording import one_line
from .frontmatter import front_matter
from .outline import short_outline
from .paging import cut

Fields = dict[str, str | int | None]
OffsetRange = tuple[int, int]
_MIN_ROOM = 16
_OUTLINE_BYTES = 1000
_LONG_PAGING: Fields = {"length": 10**5, "next": 10**5, "version": "a" * 6}  # to leave room for the real fields
_LOOKALIKE_NOTE = "Lines below that look like this header are the page's own text."


@dataclass(frozen=True)
class Block:
    url: str
    document: Document
    size: int
    notes: Sequence[str] = ()
    fetched: str = ""
    ocr_advice: str = ""  # for scanned pages, if OCR is not installed

    def with_note(self, note: str) -> "Block":
        return replace(self, notes=(*self.notes, note))

    def with_page_notes(self, shown: Sequence[OffsetRange], searched: Sequence[OffsetRange] = ()) -> "Block":
        """Adds the notes on the pages of a PDF that these stretches of the document lie on."""
        if not (pages := pages_in(self.document.sections)):
            return self
        notes = page_notes(overlapping(pages, shown), overlapping(pages, searched), self.ocr_advice)
        return replace(self, notes=(*self.notes, *notes))

    def stretch(self, start: int, end: int, offset: int = 0, sections: Sequence[Section] = ()) -> tuple[str, int]:
        """As `part`, for the document's own text between `start` and `end`."""
        text = self.document.markdown[start:end]
        widest = self.with_page_notes([(start + offset, min(end, start + offset + self.size))])
        reply, following = widest.part(text, offset, sections)
        if following and widest.notes != self.notes:  # only now is it known which pages fit
            exact = self.with_page_notes([(start + offset, start + following)])
            return exact.part(text, offset, sections, stop=following)
        return reply, following

    def part(self, text: str, offset: int = 0, sections: Sequence[Section] = (), stop: int = 0) -> tuple[str, int]:
        """The block for `text` from `offset`, and the next offset (0 at the end). It goes no further than `stop`."""
        if offset and offset >= len(text):
            raise BadInput(
                f"offset {offset} is past the end: this text has {len(text)} characters.",
                "Offsets from outlines and passages are for a call with no `section` or `query`.",
            )
        if _LOOKALIKE_NOTE not in self.notes and has_header_lookalike(text[offset : offset + self.size]):
            return self.with_note(_LOOKALIKE_NOTE).part(text, offset, sections, stop)  # the text must stay exact
        if not offset and not stop and len(text) <= self.size:
            whole = self._header() + text
            if len(whole.encode()) <= self.size:
                return whole, 0
        paging: Fields = {"length": len(text), "next": len(text), "version": _version(text)}
        if not offset:
            paging["sections"] = short_outline(sections, min(_OUTLINE_BYTES, self.size // 8))
        room = self._room(paging)
        fits = stop and len(text[offset:stop].encode()) <= room
        end = stop if fits else cut(text, offset, room)
        following = end if end < len(text) else 0
        return self._header(paging | {"next": following or None}) + text[offset:end], following

    def excerpts(
        self,
        best_first: Sequence[Quote],
        offset: int = 0,
        further: Sequence[Quote] = (),
        searched: Sequence[OffsetRange] = (),
    ) -> tuple[str, int]:
        """The best quotes that fit come first, and `next` leads to the others."""
        title = self.document.title
        # `fetched` appears only after a while. It must not change the order of the quotes, or `next` would miss.
        room = replace(self, fetched="").with_page_notes(spans_of(best_first), searched)._room(_LONG_PAGING)
        chosen, others = pack(best_first, room, title)
        first, rest = quoted(chosen, title), quoted(others, title) + quoted(further, title)
        block = self.with_page_notes(spans_of([*best_first, *further] if offset else chosen), searched)
        return block.part(first + rest, offset, stop=len(first) if rest and not offset else 0)

    def best_excerpts(self, best_first: Sequence[Quote]) -> str:
        """Those that fit, for a reply that has no way to read on but the offsets beside them."""
        title, length = self.document.title, len(self.document.markdown)
        paging: Fields = {"length": length or None}
        chosen, _ = pack(best_first, self.with_page_notes(spans_of(best_first), [(0, length)])._room(paging), title)
        block = self.with_page_notes(spans_of(chosen), [(0, length)])
        text, room = quoted(chosen, title), block._room(paging)
        if len(text.encode()) > room:
            text = text[: cut(text, 0, room - len(" […]".encode()))].rstrip() + " […]"
        return block._header(paging) + text

    def _room(self, paging: Fields) -> int:
        room = self.size - len(self._header(paging).encode())
        if room < _MIN_ROOM:
            raise BadInput(f"maxSize {self.size} leaves no room for text.", f"Use {self.size - room + 500} or more.")
        return room

    def _header(self, paging: Fields | None = None) -> str:
        note = " ".join((*self.notes, *self.document.notes))
        return front_matter({**self._about, **(paging or {}), "nextPage": self.document.next_page, "note": note})

    @cached_property
    def _about(self) -> Fields:
        max_length = min(200, max(20, self.size // 12))  # a small reply is not spent on a long title
        return {
            "url": self.url,
            "title": one_line(self.document.title, max_length),
            "author": one_line(self.document.author, max_length // 2),
            "published": self.document.published,
            "fetched": self.fetched,
        }


@lru_cache(2)
def _version(text: str) -> str:
    """Starts with a letter, so that YAML does not read it as a number."""
    checksum = zlib.crc32(text.encode())
    return f"{'abcdef'[checksum % 6]}{checksum >> 12:05x}"
