"""One page as web_fetch shows it: read, narrowed, and ready to be written at any size."""

import asyncio
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from ..document import Document, Picture
from ..errors import BadInput
from ..page import Page
from ..read.request import Need, Request
from ..reply.block import Block
from ..reply.scope import Scope, scope_of
from ..reply.view import write_view
from ..retrieval.excerpts import Matches, matches_of
from ..services import Services
from ..web.variants import Variant
from .arguments import Mode
from .scanned import advice_on_scans, with_scans

_RECENT_SECONDS = 60
_FROM_FULL_TEXT = (
    "Nothing in the main content matches, so these passages are from the rest of the page. "
    "Their offsets are for `mode: full`."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """Which part of a page a call wants."""

    mode: Mode
    section: str | None
    query: str | None
    offset: int


@dataclass
class PageView:
    page: Page
    document: Document
    scope: Scope
    matches: Matches | None  # None with no query
    selection: Selection
    offsets: list[int] = field(default_factory=list)  # that the last `write` gave, beside its `next`
    following: int = 0

    @property
    def pictures(self) -> tuple[Picture, ...]:
        source = self.page.source
        is_shown = source.kind == "image" and self.selection.mode != "full"
        return (Picture(source.body, source.content_type, ""),) if is_shown else ()

    @property
    def has_no_match(self) -> bool:
        return self.matches is not None and not self.matches.best

    def write(self, size: int) -> str:
        as_outline = self.selection.mode == "outline"
        block = block_of(self.page, self.document, size)
        text, following = write_view(block, self.scope, self.matches, self.selection.offset, as_outline=as_outline)
        self.following = following
        self.offsets = [self.selection.offset] if self.selection.offset else []  # the same call gives the same text
        if self.matches:
            self.offsets += [quote.passage.start for quote in (*self.matches.best, *self.matches.further)]
        is_first_of_several_parts = following and not self.matches and not self.selection.offset
        if as_outline or self.has_no_match or is_first_of_several_parts:  # these replies list sections
            self.offsets += [section.start for section in self.scope.sections]
        return text


def block_of(page: Page, document: Document, size: int) -> Block:
    return Block(page.url, document, size, page.notes, fetched_time(page), advice_on_scans(page))


def fetched_time(page: Page) -> str:
    """Empty for a copy that is new."""
    is_old = page.age > _RECENT_SECONDS
    return f"{datetime.fromtimestamp(page.fetched, UTC):%Y-%m-%dT%H:%M:%SZ}" if is_old else ""


async def view_page(services: Services, request: Request, selection: Selection) -> PageView:
    mode, url = selection.mode, request.url
    deadline = asyncio.get_running_loop().time() + services.settings.fetch_seconds
    request = replace(request, need=_need(selection, url.fragment), accepts_scans=True)
    if mode == "content" and not selection.query and (selection.section or url.fragment):
        # This reply gives no offsets in the whole text, so a part of a long PDF is enough.
        request = replace(request, part=(selection.section, url.fragment))
    if selection.offset:
        in_content = request.need == "text" and not selection.query
        page, offset = await services.reader.read_on(request, selection.offset, in_content=in_content)
        selection = replace(selection, offset=offset)
    else:
        page = await services.reader.read(request, view=(selection, url.fragment))
    if page.kind == "image" and mode != "full":
        whole = scope_of(page.document, None, "")
        return PageView(page, page.document, whole, None, replace(selection, mode="content"))

    fragment = url.fragment or ("" if page.variant is Variant.RENDERED else url.route)
    fragment = fragment if mode in ("content", "full", "outline") else ""
    if page.scanned_pages:
        # Recognising more would move the offsets that the caller has.
        wanted = None if selection.offset else _scope_among_scans(page, selection.section, fragment)
        page = await with_scans(services, request, page, wanted, deadline)
    document = await _text_for(services, page, mode)
    try:
        scope = await services.derived.scope(page, document, selection.section, fragment)
    except BadInput:  # it may list sections with their offsets
        await services.reader.note_offsets(page, [section.start for section in document.sections])
        raise
    view = PageView(page, document, scope, await _matches(services, page, document, scope, selection.query), selection)
    has_more_text = mode == "content" and scope.is_whole and page.kind == "html" and page.source.body
    if view.has_no_match and has_more_text:
        full = await services.derived.document(page, "full")
        scope = scope_of(full, None, "")
        matches = await _matches(services, page, full, scope, selection.query)
        if matches and matches.best:
            return PageView(page, full, replace(scope, notes=(_FROM_FULL_TEXT,)), matches, selection)
    return view


def _need(selection: Selection, fragment: str) -> Need:
    match selection.mode:
        case "content":
            return "sections" if fragment or selection.section else "text"
        case "outline":
            return "sections"
        case "screenshot":
            return "file"
        case mode:
            return mode


def _scope_among_scans(page: Page, section: str | None, fragment: str) -> Scope:
    try:
        return scope_of(page.document, section, fragment)
    except BadInput:  # the heading may be on a page that has not been recognised yet
        return scope_of(page.document, None, "")


async def _text_for(services: Services, page: Page, mode: Mode) -> Document:
    if mode == "content" or mode == "outline" or mode == "screenshot":
        return page.document
    if mode == "full" and page.kind == "image":
        return await services.scans.text_of_image(page)
    if mode == "full" and page.scanned_pages:
        return await services.scans.full_text(page)
    return await services.derived.document(page, mode)


async def _matches(
    services: Services, page: Page, document: Document, scope: Scope, query: str | None
) -> Matches | None:
    if not query:
        return None
    return matches_of(await services.derived.ranking(page, document, query, scope), document, query)
