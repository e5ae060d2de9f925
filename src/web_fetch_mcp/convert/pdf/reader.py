"""A PDF file to a Document, or to a picture of one page."""

from collections.abc import Iterator

from ...document import Document, Picture
from ...errors import Unreadable
from ...text.wording import counted
from ..image import as_picture
from .assemble import write
from .extract import PdfFile, damaged
from .layout import lay_out
from .model import PdfPage
from .scans import ScannedPdf

MAX_PAGES = 3000
MAX_SPANS = 1_000_000  # of one conversion, which bounds its time and memory
_PICTURE_SIDE = 1568  # pixels; models' APIs reduce larger images


def read_pdf(body: bytes, *, full: bool = False, pages: range | None = None) -> Document:
    """`full` keeps running headers. `pages` has the numbers of the pages to read, if not all are wanted."""
    with PdfFile(body) as file:
        wanted = range(1, file.page_count + 1)
        if pages is not None:
            file.check(pages.start)
            wanted = wanted[pages.start - 1 : pages.stop - 1]
        read = list(_within_limits(file, wanted))
        notes = list(_file_notes(file))
        bookmarks, title, author = file.bookmarks(), file.stated("Title"), file.stated("Author")
    layout = lay_out(read, bookmarks, full=full)
    markdown, sections = write(read, layout.pages, bookmarks)
    if len(read) < len(wanted):
        notes.append(f"Only the first {len(read)} of {len(wanted)} pages were read.")
    if layout.lacks_headers:
        notes.append("Repeated page headers and footers are left out; web_fetch with `mode: full` has them.")
    document = Document(markdown, title, author, sections=sections, notes=tuple(notes))
    if any(layout.pages):
        return document
    if any(page.needs_ocr for page in read):
        raise ScannedPdf(document)
    if any(page.is_damaged for page in read):
        raise damaged()
    if pages is None:
        raise Unreadable("This PDF has no text: its pages are blank.")
    return document


def page_picture(body: bytes, number: int) -> tuple[Picture, int]:
    """A picture of one page, and the number of pages."""
    with PdfFile(body) as file:
        image = file.picture(number, _PICTURE_SIDE)
        return as_picture(image, f"Page {number} of {file.page_count}"), file.page_count


def _within_limits(file: PdfFile, numbers: range) -> Iterator[PdfPage]:
    spans = 0
    for number in numbers[:MAX_PAGES]:
        yield (page := file.page(number))
        spans += len(page.spans)
        if spans > MAX_SPANS:
            return


def _file_notes(file: PdfFile) -> Iterator[str]:
    if file.is_xfa_form:
        yield "This is an XFA form, whose real content only Adobe Reader shows."
    if file.attachment_count:
        yield f"The PDF has {counted(file.attachment_count, 'attached file')}, not read."
