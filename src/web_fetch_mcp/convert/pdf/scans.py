"""Pages that have no text of their own, and the Document that has their recognised text in place."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate

from ...document import Document
from ...errors import Unreadable
from ...text.markdown import heading_sections
from ...text.pdf_pages import as_recognised
from .assemble import in_order


class ScannedPdf(Unreadable):
    """No page has text. `document` has the empty pages and the bookmarks, for `with_recognised`."""

    def __init__(self, document: Document) -> None:
        super().__init__("This PDF has no text that can be read: its pages are scanned images.")
        self.document = document


def with_recognised(document: Document, texts: Mapping[int, str]) -> Document:
    """`document` is one that `read_pdf` gave. Each text replaces its page, so the offsets after it move."""
    scans = document.scanned_pages
    done = [number for number in scans if number in texts]
    pages = [scans[number] for number in done]
    new_texts = [f"[Page {number}: OCR]\n\n{texts[number]}".rstrip() + "\n\n" for number in done]
    ends = [page.end for page in pages]
    growth = [0, *accumulate(len(new) - (old.end - old.start) for old, new in zip(pages, new_texts, strict=True))]

    def moved(offset: int) -> int:
        before = bisect_right(ends, offset)
        return (min(offset, pages[before].start) if before < len(pages) else offset) + growth[before]

    recognised = {page: as_recognised(page) for page in pages}
    sections = [
        recognised.get(old, old)._replace(start=moved(old.start), end=moved(old.end)) for old in document.sections
    ]
    pieces: list[str] = []
    copied = 0
    for page, text in zip(pages, new_texts, strict=True):
        pieces += document.markdown[copied : page.start], text
        copied = page.end
    markdown = "".join(pieces) + document.markdown[copied:]
    if not any(section.level for section in sections):
        sections += heading_sections(markdown)
    return replace(document, markdown=markdown, sections=in_order(sections))
