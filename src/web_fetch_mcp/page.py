"""A page that was read: its Document, its source, and where and when it came from."""

import re
import time
import zlib
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from pydantic import TypeAdapter, ValidationError

from .document import Document, Kind, Section, Source
from .net.policy import Peer
from .web.freshness import Freshness
from .web.variants import Variant

# Some of the reasons why a page is not stored.
NO_STORE = "The site forbids storing it (no-store)"
NO_TEXT = "It has no text"
NEEDS_BROWSER = "Its content comes from JavaScript"


@dataclass(frozen=True, kw_only=True)
class Page:
    url: str  # as replies show it
    addresses: tuple[str, ...]  # under which it may be kept: the one asked for, and perhaps the one arrived at
    variant: Variant
    source: Source  # with no body when the Document holds all that there is
    digest: str  # of the body
    document: Document
    hops: tuple[str, ...]  # every URL of the redirect chain
    peers: tuple[Peer, ...]
    fetched: float
    freshness: Freshness
    validators: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # about how it was got, and so true of every mode
    unstorable_because: str = ""
    linked_next_page: str = ""  # from the Link header
    part: tuple[str | None, str] | None = None  # the document has only the pages around this section or fragment
    clicks: tuple[str, ...] = ()  # that led to this state of the page
    recognised: dict[int, str] | None = None  # the pages whose OCR text is in the document, once that was seen to
    error_status: int = 0  # if this is the body of an HTTP error, for `mode: raw`

    @property
    def is_error(self) -> bool:
        return bool(self.error_status)

    @property
    def kind(self) -> Kind:
        return self.source.kind

    @property
    def converted(self) -> Document:
        """What the body alone gives."""
        return replace(self.document, next_page="") if self.linked_next_page else self.document

    @cached_property
    def text_version(self) -> str:
        """Changes when the text does. A scan's text grows as it is recognised, so its file counts."""
        text = self.document.markdown
        return self.digest if self.kind == "pdf" or not text else f"{zlib.crc32(text.encode(errors='replace')):x}"

    @property
    def age(self) -> float:
        return time.time() - self.fetched

    @property
    def weight(self) -> int:
        return len(self.source.body) + len(self.document.markdown) + 500

    @property
    def is_from_dev_server(self) -> bool:
        """A page on loopback that states no lifetime changes whenever its developer saves a file."""
        return self.freshness.lifetime is None and any(peer.is_loopback for peer in self.peers)

    @property
    def scanned_pages(self) -> dict[int, Section]:
        return self.document.scanned_pages if self.kind == "pdf" else {}

    @property
    def is_unread_scan(self) -> bool:
        """A PDF that has no text at all until some of its pages are recognised."""
        if self.recognised or not self.scanned_pages:
            return False
        return not re.sub(r"\[Page \d+\]", "", self.document.markdown).strip()

    def may_be_cached(self, *, in_shared_cache: bool) -> bool:
        return not self.unstorable_because and not (self.freshness.is_private and in_shared_cache)

    def lifetime(self, max_seconds: float) -> float:
        stated = self.freshness.lifetime
        return 0 if self.is_from_dev_server else max_seconds if stated is None else min(stated, max_seconds)

    def with_note(self, note: str) -> "Page":
        return replace(self, notes=(*self.notes, note))

    def to_bytes(self) -> bytes:
        """A checksum, a line of JSON, and the body."""
        record = _adapter().dump_json(replace(self, source=replace(self.source, body=b""))) + b"\n" + self.source.body
        return zlib.crc32(record).to_bytes(4) + record

    @staticmethod
    def from_bytes(data: bytes) -> "Page | None":
        """None for a damaged record."""
        if zlib.crc32(memoryview(data)[4:]).to_bytes(4) != data[:4]:
            return None
        line, _, body = data[4:].partition(b"\n")
        try:
            page = _adapter().validate_json(line)
        except ValidationError:
            return None
        return replace(page, source=replace(page.source, body=body))


@cache
def _adapter() -> TypeAdapter[Page]:
    return TypeAdapter(Page)
