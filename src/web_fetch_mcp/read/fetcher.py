"""Gets a new Page from the network or the browser, through a converter, within the deadline."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from ..convert.formats import ConvertOptions, convert, decode, links
from ..convert.gzipped import unpack
from ..document import Document, Picture, Refresh, Source
from ..errors import BotCheck, HttpError, Refused, Remedy, ScriptShell, Unreadable, Wall, WebFetchError, WorkerFailed
from ..net.download import Download, NotModified
from ..net.network import Network
from ..net.robots import Robots
from ..net.statuses import StatusError
from ..net.trail import Trail
from ..page import NEEDS_BROWSER, NO_TEXT, Page
from ..runtime.workers.pool import Pool
from ..text.wording import one_line
from ..web.freshness import Freshness
from ..web.secrets import blank_secrets, without_secrets
from ..web.sniff import WHOLE_FILES
from ..web.urls import Url, is_login_url
from ..web.variants import Variant
from .long_pdfs import convert_part
from .negotiation import Negotiator
from .recording import digest_of, record
from .refusals import advise, check_login_redirect, with_reason
from .request import Request
from .sites.reading import SiteReaders, Visit

if TYPE_CHECKING:
    from ..browser.renderer import Renderer
    from ..browser.screenshot import Place, Screenshot
    from ..browser.visit import Rendering

Result = TypeVar("Result")
_NEARLY_EMPTY = 200  # bytes of content


class Fetcher:
    def __init__(self, network: Network, robots: Robots, pool: Pool, renderer: Callable[[], "Renderer"]) -> None:
        self._network = network
        self._settings = network.settings
        self._robots = robots
        self._pool = pool
        self._renderer = renderer
        self._negotiator = Negotiator()
        self.sites = SiteReaders(network, pool)

    def trail_for(self, request: Request) -> Trail:
        return Trail(
            self._network, request.url, cross_domain=request.cross_domain, permit=partial(self._permit, request)
        )

    async def fetch(self, request: Request, trail: Trail, stored: Page | None) -> Page:
        """`stored` is an earlier copy, which the site may confirm."""
        in_browser = request.use_browser or request.variant is Variant.RENDERED
        work = self._render(request, trail) if in_browser else self._without_browser(request, trail, stored)
        return await self._with_advice(work, trail, in_browser=in_browser)

    async def screenshot(self, request: Request, place: "Place") -> tuple[Page, "Screenshot"] | None:
        """The page as it was shown, and its picture. None if the URL leads to a file."""
        trail = self.trail_for(request)

        async def shoot() -> tuple[Page, "Screenshot"] | None:
            try:
                rendering = await self._renderer().render(trail, request.clicks, place)
            except StatusError as error:
                raise await with_reason(error, self._pool) from None
            if not rendering or not rendering.screenshot:
                return None
            return await self._rendered_page(request, trail, rendering), rendering.screenshot

        return await self._with_advice(shoot(), trail, in_browser=True)

    async def _with_advice(self, work: Awaitable[Result], trail: Trail, *, in_browser: bool) -> Result:
        try:
            return await trail.in_time(work)
        except (HttpError, Wall) as error:
            advise(error, trail, in_browser=in_browser)
            raise

    async def _permit(self, request: Request, url: Url) -> float:
        if not url.href.startswith(request.scope):
            raise Refused(f"It redirects out of {request.scope}.")
        return await self._robots.permit(url) if request.obey_robots else 0

    async def _without_browser(self, request: Request, trail: Trail, stored: Page | None) -> Page:
        read_page = partial(self._download_or_render, request, trail, stored)
        if Variant.SITE_READER not in request.variants:
            return await read_page()
        convert_file = partial(self._convert, request, trail, variant=Variant.SITE_READER, stored=None)
        return await self.sites.read(Visit(request, trail, stored, read_page, convert_file))

    async def _download_or_render(self, request: Request, trail: Trail, stored: Page | None) -> Page:
        if not self._settings.auto_browser_fallback or request.needs_source:
            return await self._download(request, trail, stored)
        try:
            page = await self._download(request, trail, stored)
        except (ScriptShell, Wall, HttpError) as error:
            if Remedy.USE_BROWSER not in error.remedies:
                raise
            return await self._render(request, trail)
        if page.kind != "html" or not _is_nearly_empty(page):
            return page
        try:
            async with asyncio.timeout_at(trail.deadline - 0.2):
                return await self._render(request, trail)
        except Wall:
            raise
        except (WebFetchError, TimeoutError) as error:
            return page.with_note(f"This page has little text, and the browser failed on it. {error}".strip())

    async def _download(self, request: Request, trail: Trail, stored: Page | None = None) -> Page:
        wants_markdown = Variant.MARKDOWN in request.variants
        if stored and stored.variant not in (Variant.MARKDOWN, Variant.SOURCE):
            stored = None
        while True:
            try:
                answer, asked_for_markdown = await self._negotiator.download(
                    trail, stored, markdown=wants_markdown, fresh=request.fresh
                )
            except StatusError as error:
                return await self._refusal(request, trail, error)
            if isinstance(answer, NotModified):
                assert stored
                return _confirmed(stored, trail, answer)
            is_markdown = asked_for_markdown and answer.source.kind == "negotiated"
            outcome = await self._convert(
                request, trail, answer, Variant.MARKDOWN if is_markdown else Variant.SOURCE, stored
            )
            if isinstance(outcome, Page):
                return outcome
            trail.redirect(outcome.url)

    async def _render(self, request: Request, trail: Trail) -> Page:
        try:
            rendering = await self._renderer().render(trail, request.clicks)
        except StatusError as error:
            return await self._refusal(request, trail, error)
        if not rendering:  # not a web page, so there is nothing to render
            page = await self._download(replace(request, variant=Variant.SOURCE), trail)
            return page.with_note("This is a file, so nothing was clicked.") if request.clicks else page
        return await self._rendered_page(request, trail, rendering)

    async def _rendered_page(self, request: Request, trail: Trail, rendering: "Rendering") -> Page:
        is_local = any(peer.is_loopback for peer in trail.peers)
        try:
            page = await self._convert(request, trail, rendering.snapshot, Variant.RENDERED, None)
        except Unreadable as error:
            if not isinstance(error, Wall):
                error.reason = rendering.problems
                # A developer's own page has no other source.
                error.remedies = (Remedy.SCREENSHOT, *([] if is_local else error.remedies))
            raise
        assert isinstance(page, Page)  # the browser follows a Refresh itself, so a snapshot never gives one
        if rendering.problems and (is_local or _is_nearly_empty(page)):
            page = page.with_note(f"The page's own errors (untrusted): {rendering.problems}")
        return replace(page, clicks=request.clicks, unstorable_because="It was clicked") if request.clicks else page

    async def _convert(
        self, request: Request, trail: Trail, download: Download, variant: Variant, stored: Page | None
    ) -> Page | Refresh:
        trail.stage = "converting"
        source = trail.source = replace(download.source, url=without_secrets(download.source.url))
        if source.kind == "gzip":
            source = trail.source = await self._unpacked(source, trail)
        download, digest = replace(download, source=source), digest_of(source)
        if stored and stored.digest == digest and stored.kind != "image":
            return record(trail, download, variant, stored.converted, digest)
        try:
            wanted = request.part if source.kind == "pdf" else None
            if wanted and (part := await self._pool.run(convert_part, source.body, *wanted)):
                return replace(record(trail, download, variant, part, digest), part=wanted)
            if not request.clicks:
                check_login_redirect(trail, source)
            options = ConvertOptions(allow_login_page=bool(request.clicks) or is_login_url(request.url.href))
            result = await self._pool.run(convert, source, options)
        except WorkerFailed as error:
            raise error if error.remedies else error.with_remedies(Remedy.OTHER_SOURCE) from None
        except Unreadable as error:
            return await self._without_content(request, record(trail, download, variant, Document(""), digest), error)
        if isinstance(result, Refresh):
            return result
        if isinstance(result, Picture):
            download = replace(download, source=replace(source, content_type=result.media_type, body=result.data))
            result = Document("", notes=(result.description,))
        return record(trail, download, variant, result, digest)

    async def _unpacked(self, source: Source, trail: Trail) -> Source:
        settings = self._settings
        source = await self._pool.run(unpack, source, settings.max_response_size, settings.max_document_size)
        if trail.sent_site_headers and source.kind not in WHOLE_FILES:  # the download could not see into the file
            return replace(source, body=blank_secrets(source.body, settings.secrets))
        return source

    async def _without_content(self, request: Request, page: Page, error: Unreadable) -> Page:
        """The page, if the call can use what else it has: its source, its links or its scans. Or else the error."""
        if page.kind == "pdf" and (empty_pages := getattr(error, "document", None)):
            if not request.accepts_scans:
                raise error.with_remedies(Remedy.USE_FETCH)
            reason = "" if page.unstorable_because == NO_TEXT else page.unstorable_because
            return replace(page, document=empty_pages, unstorable_because=reason)
        if isinstance(error, BotCheck) or page.kind not in ("html", "feed"):
            raise error
        if request.needs_source:
            return page.with_note(f"{error.cause}.") if isinstance(error, Wall) else page
        if request.need != "links" or isinstance(error, Wall):
            raise error
        if not isinstance(error, ScriptShell):
            return page
        if not await self._pool.run(links, page.source, page.document):
            raise error
        return replace(page, unstorable_because=NEEDS_BROWSER).with_note(f"{error.cause}, so it may have more links.")

    async def _refusal(self, request: Request, trail: Trail, error: StatusError) -> Page:
        """The error's body as a page, for `mode: raw`. Other modes get the error, with the site's reason."""
        source = trail.source = error.source
        if request.clicks and len(trail.visited) > 1:
            error.cause = f"The page went on to {one_line(without_secrets(trail.url.href))}, where {error.cause}"
        if request.need != "raw" or not source.body.strip():
            raise await with_reason(error, self._pool) from None
        document = Document(await self._pool.run(decode, source))
        download = Download(source=source, freshness=Freshness(0), notes=(f"{error.cause}. This is the body it sent.",))
        page = record(trail, download, Variant.SOURCE, document, digest_of(source))
        return replace(page, error_status=error.status, unstorable_because="It is an error")


def _is_nearly_empty(page: Page) -> bool:
    return len(page.document.markdown[:_NEARLY_EMPTY].encode()) < _NEARLY_EMPTY


def _confirmed(stored: Page, trail: Trail, answer: NotModified) -> Page:
    """What a 304 does not mention stays as it was stored (RFC 9111, 3.2)."""
    rules = stored.freshness if answer.freshness == Freshness() else answer.freshness
    rules = replace(rules, is_private=rules.is_private or stored.freshness.is_private)
    next_page = stored.linked_next_page if answer.next_page is None else answer.next_page
    download = Download(source=stored.source, freshness=rules, next_page=next_page)
    page = record(trail, download, stored.variant, stored.converted, stored.digest)
    return replace(page, validators=stored.validators, peers=tuple(dict.fromkeys((*stored.peers, *page.peers))))
