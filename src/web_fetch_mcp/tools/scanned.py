"""Puts the text of scanned pages into a PDF that a tool is about to show."""

from dataclasses import replace

from ..errors import Remedy, Unreachable, Unreadable
from ..page import Page
from ..read.request import Request
from ..read.scans import has_ocr, ocr_advice
from ..reply.scope import Scope
from ..services import Services
from ..text.markdown import overlapping
from ..text.pdf_pages import page_number, pages_in

_MIN_SCANNED_SHARE = 0.1  # a cover or a plate among many pages of text is read only when it is asked for


async def with_scans(services: Services, request: Request, page: Page, scope: Scope | None, deadline: float) -> Page:
    """Recognises the scanned pages in `scope`. With none, only those that were recognised before are put in."""
    if page.recognised is not None or not (scans := page.scanned_pages):
        return page
    in_scope = overlapping(pages_in(page.document.sections), [(scope.start, scope.end)] if scope else [])
    wanted = [number for number in map(page_number, in_scope) if number in scans]
    if not has_ocr():
        await services.reader.add_to_library(page)
        if page.is_unread_scan or (wanted and len(wanted) == len(in_scope)):
            raise Unreadable("This is a scan: an image with no text.", ocr_advice(), Remedy.SCREENSHOT)
        return page
    if len(wanted) < _MIN_SCANNED_SHARE * len(in_scope):
        wanted = []
    if wanted and not page.source.body:  # the file was too large to cache
        page = await services.reader.read(replace(request, need="file"))
    page = await services.scans.recognise(page, wanted, deadline)
    if page.is_unread_scan and wanted:
        cause = "This is a scan, and no page of it was recognised in time."
        raise Unreachable(cause, Remedy.RETRY_LATER, Remedy.SCREENSHOT)
    await services.reader.add_to_library(page)
    return page


def advice_on_scans(page: Page) -> str:
    """What to do about the page's scans, if OCR is not installed."""
    if not page.scanned_pages or has_ocr():
        return ""
    return f"web_fetch with `mode: screenshot` shows a scanned page. {ocr_advice()}"
