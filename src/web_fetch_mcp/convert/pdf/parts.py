"""One page or one section of a long PDF, without waiting for the others."""

from ...document import Document, Section
from ...errors import BadInput, Unreadable
from ...retrieval.sections import by_fragment, by_name
from ...text.markdown import closed
from ...text.pdf_pages import asked_pages, page_section
from .extract import PdfFile
from .reader import MAX_PAGES, read_pdf

_CONTEXT = 4  # pages on each side, from which running headers and the usual font are known
_MAX_SHARE = 0.25  # of the file; for more, it is as well to read it all


def read_part(body: bytes, name: str | None, fragment: str) -> Document | None:
    """A Document of the pages around that bookmark or `#page=N`. None if the whole file should be read."""
    with PdfFile(body) as file:
        count, bookmarks = file.page_count, sorted(file.bookmarks(), key=lambda bookmark: bookmark.page)
    # These sections count pages from 0, and each ends on the page where the next begins.
    pages = [page_section(index + 1, index, index) for index in range(min(count, MAX_PAGES))]
    headings = closed((Section(each.title, each.level, each.page, 0) for each in bookmarks), count)
    if name and asked_pages(name.removeprefix("#")):
        fragment, name = name.removeprefix("#"), None
    try:
        if not (wanted := by_name(headings, name) if name else by_fragment(pages, fragment)):
            return None
        window = range(max(1, wanted.start + 1 - _CONTEXT), wanted.end + 2 + _CONTEXT)
        if len(window) > _MAX_SHARE * count:
            return None
        document = read_pdf(body, pages=window)
        if name:
            by_name(document.sections, name)  # its heading must be found there, and only once
    except (BadInput, Unreadable):  # the whole file gives the right error, or has the heading without a bookmark
        return None
    return None if document.scanned_pages else document
