"""`mode: screenshot`: a screenful of a web page, or a page of a PDF."""

from dataclasses import dataclass, replace

from ..convert.formats import convert
from ..document import Document, Picture, Source
from ..errors import BadInput
from ..net.deadline import in_time
from ..page import Page
from ..read.request import Request
from ..reply.frontmatter import front_matter
from ..reply.scope import scope_of
from ..services import Services
from ..text.pdf_pages import asked_pages, pages_in
from ..text.wording import one_line
from .page_view import Selection, fetched_time


@dataclass(frozen=True, slots=True)
class ScreenshotView:
    page: Page
    picture: Picture
    count: int  # of screens or pages, from the first that was asked for
    offset: int
    notes: tuple[str, ...]
    offsets: tuple[int, ...] = ()  # it gives none in a text
    following: int = 0

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return (self.picture,)

    def write(self, size: int) -> str:
        return front_matter(
            {
                "url": self.page.url,
                "title": one_line(self.page.document.title),
                "fetched": fetched_time(self.page),
                "length": self.count if self.count > 1 else None,
                "next": self.offset + 1 if self.offset + 1 < self.count else None,
                "note": " ".join((*self.notes, *self.page.notes)),
            }
        )


async def view_screenshot(services: Services, request: Request, selection: Selection) -> ScreenshotView:
    request = replace(request, need="file", accepts_scans=True)
    as_file = replace(request, use_browser=False, clicks=())
    # A PDF needs no browser, and only a download tells for sure what the URL leads to.
    is_likely_a_file = request.url.path.lower().endswith(".pdf") or asked_pages(request.url.fragment)
    if is_likely_a_file or not services.has_browser:
        page = await services.reader.read(as_file, view=(selection, request.url.fragment))
        if page.kind != "html":
            return await _of_file(services, page, request, selection)
    if view := await _of_web_page(services, request, selection):
        return view
    return await _of_file(services, await services.reader.read(as_file), request, selection)


async def _of_web_page(services: Services, request: Request, selection: Selection) -> ScreenshotView | None:
    _ = services.renderer  # without the extra, this gives the error that says how to install it
    from ..browser.screenshot import Place

    place = Place(selection.section, request.url.fragment, selection.offset)
    if not (taken := await services.reader.fetcher.screenshot(request, place)):
        return None
    page, screenshot = taken
    picture = await services.pool.run(convert, Source(page.url, "image/jpeg", screenshot.jpeg, "image"))
    assert isinstance(picture, Picture)  # reduced, if it was over the limits
    notes = (f"Screen {selection.offset + 1} of {screenshot.screens}.", *screenshot.notes)
    return ScreenshotView(page, picture, screenshot.screens, selection.offset, notes)


async def _of_file(services: Services, page: Page, request: Request, selection: Selection) -> ScreenshotView:
    if page.kind == "image":
        return ScreenshotView(page, Picture(page.source.body, page.source.content_type, ""), 1, 0, page.document.notes)
    if page.kind != "pdf":
        raise BadInput("Only web pages, PDFs and images can be shown as a picture.", "Call again without `mode`.")
    first, notes = _first_page(page.document, selection.section, request.url.fragment)
    work = services.pool.run(_page_picture, page.source.body, first + selection.offset)
    picture, total = await in_time(services.settings.fetch_seconds, request.url.host, lambda: "drawing the page", work)
    return ScreenshotView(page, picture, total - first + 1, selection.offset, (picture.description, *notes))


def _first_page(document: Document, section: str | None, fragment: str) -> tuple[int, tuple[str, ...]]:
    if not section and (asked := asked_pages(fragment)):
        return asked.start, ()
    scope = scope_of(document, section, fragment)
    return max(1, sum(page.start <= scope.start for page in pages_in(document.sections))), scope.notes


def _page_picture(body: bytes, number: int) -> tuple[Picture, int]:
    """Runs in a worker, and imports there."""
    from ..convert.pdf import page_picture

    return page_picture(body, number)
