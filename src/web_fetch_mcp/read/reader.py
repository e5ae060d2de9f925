"""The one path from a URL to a Page: a stored one that satisfies the request, or else a new one."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ..errors import HttpError, Unreachable, Wall, WebFetchError
from ..net.deadline import in_time
from ..net.network import Network
from ..net.robots import Robots
from ..net.trail import Trail, has_site_headers
from ..page import Page
from ..runtime.single_flight import SingleFlight
from ..runtime.workers.pool import Pool
from ..web.secrets import secrets_in
from ..web.urls import is_same_site, parse_url
from ..web.variants import Variant
from .fetcher import Fetcher
from .long_pdfs import Completions
from .page_cache import PageCache
from .recent import SAME_VISIT_SECONDS, GivenOffsets, Visits
from .request import Request

if TYPE_CHECKING:
    from ..library.library import Library

_READING_ON_SECONDS = 3600  # after this long, an offset is checked against the site
_OUTDATED = "This is the text that gave that offset. The page has changed since."
_CHANGED = "The page has changed since that offset was given, so it may now point elsewhere."


class Reader:
    def __init__(
        self,
        network: Network,
        robots: Robots,
        fetcher: Fetcher,
        pages: PageCache,
        library: "Library | None",
        pool: Pool,
    ) -> None:
        self._network = network
        self._settings = network.settings
        self._robots = robots
        self.fetcher = fetcher
        self._pages = pages
        self._library = library
        self._fetching: SingleFlight[Page] = SingleFlight()
        self._offsets = GivenOffsets()
        self._visits = Visits()
        self.completions = Completions(pool, self._settings.fetch_seconds, self._keep)

    async def read(self, request: Request, view: Hashable = None) -> Page:
        """`view` tells apart the calls that look at different parts of one page."""
        url = request.url
        self._network.policy.check_domain(url.host, url.port)
        page = None if request.fresh or view is None else self._visits.go_on(url.href, view)
        if page and self._satisfies(page, request):
            return page
        await self.completions.wait(request.address(Variant.SOURCE))
        stored, is_fresh = await self._stored(request)
        if stored and is_fresh and not request.fresh:
            page = stored
            if request.obey_robots:
                permit = self._robots.permit(url)
                await in_time(self._settings.fetch_seconds, url.host, lambda: "waiting for robots.txt", permit)
        else:
            self._visits.end(url.href)
            request = replace(request, url=url._replace(fragment=""))
            page = await self._fetching.run(request, partial(self._renew, request, stored))
            if self._may_revisit(page):
                self._visits.begin(url.href, page, view)
        if not page.scanned_pages or not request.accepts_scans:  # or else the caller adds it, with what it recognises
            await self.add_to_library(page)
        return page

    async def add_to_library(self, page: Page) -> None:
        if self._library and not page.is_unread_scan and not page.part:
            await self._library.add(page)

    async def read_on(self, request: Request, offset: int, *, in_content: bool) -> tuple[Page, int]:
        """The text that `offset` came from, and where that place is now. `in_content` offsets may be recall's."""
        self._network.policy.check_domain(request.url.host, request.url.port)
        if giver := self._giver_of(request, offset):
            if not request.fresh:
                is_outdated = self._offsets.is_outdated(giver)
                return giver.with_note(_OUTDATED) if is_outdated else giver, offset
            request = replace(request, variant=giver.variant, clicks=giver.clicks)
            return _compared(await self.read(request), giver.text_version), offset
        if in_content and self._library and not request.clicks:
            passage = await self._library.passage_at(request.url.href, offset)
            if passage and passage.variant in request.variants:
                return await self._read_from_passage(replace(request, variant=passage.variant), offset, passage.text)
        variant, version = await self._pages.origin_of(request.url.href, offset)
        if variant in request.variants:
            request = replace(request, variant=variant)
        stored, _ = await self._stored(request)
        known = stored or self._first_to_satisfy(self._offsets.current_pages(request), request)
        version = version if request.variant is not None else known.text_version if known else ""
        is_recent = known and known.age < max(_READING_ON_SECONDS, self._settings.cache_ttl)
        page = known if known and is_recent and not request.fresh else await self.read(request)
        return _compared(page, version), offset

    async def note_offsets(self, page: Page, offsets: Iterable[int], following: int = 0) -> None:
        """A tool calls this with the offsets that its reply gave, so that they lead back to this very text."""
        notes = tuple(note for note in page.notes if note not in (_CHANGED, _OUTDATED))
        given = page if notes == page.notes else replace(page, notes=notes)  # a copy would checksum its text again
        self._offsets.add(given, {*offsets, following})
        await self._pages.note_origin(page, following)

    def _giver_of(self, request: Request, offset: int) -> Page | None:
        givers = list(self._offsets.pages_that_gave(request, offset))
        giver = self._first_to_satisfy(givers, request)
        if giver or request.clicks or not givers:
            return giver
        # An outline's offset comes without the other arguments of the call that gave it.
        return self._first_to_satisfy(givers, replace(request, clicks=givers[0].clicks))

    async def _read_from_passage(self, request: Request, offset: int, passage: str) -> tuple[Page, int]:
        """The library's copy may be weeks old, so its passage is looked for in today's text."""
        page = await self.read(request)
        if page.scanned_pages:
            return page, offset  # the passage may be in recognised text, which the caller puts in
        if page.document.markdown.startswith(passage, offset):
            return page, offset
        if (moved := page.document.markdown.find(passage)) >= 0:
            return page.with_note(f"The page has changed: that passage is now at offset {moved}."), moved
        return page.with_note("The page has changed, and no longer has that passage. This is its beginning."), 0

    async def _stored(self, request: Request) -> tuple[Page | None, bool]:
        """The best copy that is fresh, or else an expired one (a download before a render), and whether it is fresh."""
        if request.clicks or has_site_headers(self._network, request.url):
            return None, False  # any copy shows the page unclicked, or as a stranger sees it
        expired = None
        for variant in request.variants:
            page = await self._pages.get(request.address(variant), variant)
            if page and self._satisfies(page, request):
                if await self._is_fresh(page):
                    return page, True
                expired = page if not expired or expired.variant is Variant.RENDERED else expired
        return expired, False

    async def _is_fresh(self, page: Page) -> bool:
        return 0 <= page.age < page.lifetime(self._settings.cache_ttl) and await self._pages.is_latest(page)

    def _may_revisit(self, page: Page) -> bool:
        if not self._settings.cache_enabled or has_site_headers(self._network, parse_url(page.hops[0])):
            return False
        is_unstored = page.freshness.no_store or bool(page.clicks)
        expires_soon = is_unstored or page.lifetime(self._settings.cache_ttl) < SAME_VISIT_SECONDS
        return expires_soon and not page.is_error and all(peer.is_public for peer in page.peers)

    async def _renew(self, request: Request, stored: Page | None) -> Page:
        trail = self.fetcher.trail_for(request)
        try:
            page = await self.fetcher.fetch(request, trail, stored)
        except (Unreachable, HttpError, Wall) as error:
            if request.clicks:
                raise  # it may be about another page
            if not is_transient(error):
                status = error.status if isinstance(error, HttpError) else 0
                error.with_remedies(*await self._withdraw(request, trail, status))
            elif stored and not (request.fresh or stored.freshness.must_revalidate or stored.is_from_dev_server):
                return stored.with_note(f"This is a stale copy. {error.cause}.")
            raise
        if page.clicks:
            return page  # it is not the page, and neither replaces it nor is stored
        if page.is_error:
            is_refusal = not _is_transient_status(page.error_status)
            advice = await self._withdraw(request, trail, page.error_status) if is_refusal else []
            return replace(page, notes=(*page.notes, *advice))
        self._offsets.note_newer(page)
        if request.fresh:  # no later call may go back to an older text
            for address in page.addresses:
                await self._pages.delete(address, *(variant for variant in Variant if variant is not page.variant))
        if not page.part:
            await self._pages.put(page)
        elif not page.unstorable_because:
            self.completions.start(page)
        return page

    async def _keep(self, page: Page) -> None:
        await self._pages.put(page)
        await self.add_to_library(page)

    async def _withdraw(self, request: Request, trail: Trail, status: int) -> list[str]:
        """The site no longer gives this page, so the cache must not either. Says where a copy may be found."""
        addresses = {request.url.href, request.address(Variant.SOURCE)}
        is_gone = status in (404, 410)
        has_credential = trail.sent_site_headers or any(secrets_in(url.href) for url in trail.visited)
        if is_gone and not has_credential and not trail.sent_cookie:
            addresses.add(trail.url.href)
        for address in addresses:
            await self._pages.delete(address, *Variant)
        if not is_gone or has_credential:
            return []
        advice = []
        if self._library and await self._library.mark_gone(sorted(addresses), self._network.policy):
            advice.append("The library has an earlier copy, which web_recall searches.")
        if all(peer.is_public for peer in trail.peers):
            advice.append(f"The Wayback Machine may have one: https://web.archive.org/web/{request.url.href}")
        return advice

    def _first_to_satisfy(self, pages: Iterable[Page], request: Request) -> Page | None:
        return next((page for page in pages if self._satisfies(page, request)), None)

    def _satisfies(self, page: Page, request: Request) -> bool:
        is_enough = self._could_have_read(page, request) and self._has_what_is_needed(page, request)
        return is_enough and self.fetcher.sites.accepts(page, request)

    def _could_have_read(self, page: Page, request: Request) -> bool:
        """Another server may have stored it, under other settings."""
        if not self._network.policy.admits(page.peers) or not page.url.startswith(request.scope):
            return False
        was_redirected = request.address(page.variant) == page.hops[0]
        hops = [parse_url(hop) for hop in page.hops] if was_redirected and not request.cross_domain else []
        return all(is_same_site(hops[0], hop) for hop in hops)

    def _has_what_is_needed(self, page: Page, request: Request) -> bool:
        if page.variant not in request.variants or (page.kind == "html" and page.clicks != request.clicks):
            return False
        if page.part and page.part != request.part:
            return False
        if page.is_unread_scan and not request.accepts_scans:
            return False
        if 0 < page.source.cut_at < self._settings.max_response_size:
            return False  # this server would get more of it
        if request.use_browser and page.kind == "html" and page.variant is not Variant.RENDERED:
            return False
        if page.is_error:
            return request.need == "raw"
        if page.kind in ("pdf", "office") and not page.source.body:
            return request.need not in ("full", "file") and (page.kind, request.need) != ("pdf", "links")
        has_content = bool(page.document.markdown) or page.kind == "image"
        return has_content or request.needs_source or request.need == "links"


def _compared(page: Page, version: str) -> Page:
    return page.with_note(_CHANGED) if version and version != page.text_version else page


def is_transient(error: WebFetchError) -> bool:
    """Whether the same request may succeed later."""
    return _is_transient_status(error.status) if isinstance(error, HttpError) else isinstance(error, Unreachable)


def _is_transient_status(status: int) -> bool:
    return status >= 500 or status in (408, 429)
