"""Reads a URL with its site's reader, and in the ordinary way whenever that fails."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ...document import Document, Refresh, Source
from ...errors import HttpError, Refused, Remedy, Unreachable, Unreadable, Wall, WebFetchError, WorkerFailed
from ...net.download import Download
from ...net.network import Network
from ...net.trail import Trail
from ...page import Page
from ...runtime.lru import LruCache
from ...runtime.workers.pool import Pool
from ...web.hosts import host_and_port
from ...web.secrets import without_secrets
from ...web.urls import Url, parse_url
from ...web.variants import Variant
from ..recording import digest_of, record
from ..request import Request
from .api import Api, Replies
from .catalog import Site, site_by_host, site_by_markup
from .plan import NoSuchPath, Plan, UnexpectedReply, is_missing
from .quotas import Pauses, QuotaSpent

_INCOMPLETE = "Its site's API failed, so it may be incomplete"
_KEPT_REPLY_BYTES = 8 * 2**20
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Visit:
    """One read, with the functions of the fetcher that it may need."""

    request: Request
    trail: Trail
    stored: Page | None
    read_page: Callable[[], Awaitable[Page]]  # in the ordinary way
    convert: Callable[[Download], Awaitable[Page | Refresh]]  # to a page of Variant.SITE_READER


class SiteReaders:
    def __init__(self, network: Network, pool: Pool) -> None:
        self._settings = network.settings
        self._pool = pool
        self._pauses = Pauses()
        self._replies = Replies(_KEPT_REPLY_BYTES) if self._settings.cache_enabled else None
        self._self_hosted: LruCache[str, Site] = LruCache(256)  # by origin, once its API has answered

    def accepts(self, page: Page, request: Request) -> bool:
        """Whether a kept page may answer. The copy that `mode: raw` left must not pass for the whole thread."""
        if page.variant is Variant.SITE_READER:
            has_token = any(host_and_port(peer.host, peer.port) in self._settings.site_headers for peer in page.peers)
            return not has_token or bool(page.unstorable_because)  # a stored one is what a stranger sees
        if Variant.SITE_READER not in request.variants or page.unstorable_because == _INCOMPLETE:
            return True
        url = parse_url(page.url)
        site = self._site(url, page.source)
        return not (site and site.plan(url))

    async def read(self, visit: Visit) -> Page:
        site = self._site(visit.request.url, None)
        if not (plan := site and site.plan(visit.request.url)):
            return await self._read_page_first(visit)
        if visit.request.obey_robots:
            await visit.trail.take_turn()  # the rules for the page count, whatever way it is read
        outcome = await self._try(plan, visit)
        return outcome if isinstance(outcome, Page) else await self._fall_back(plan, visit, outcome)

    def _site(self, url: Url, source: Source | None) -> Site | None:
        return site_by_host(url) or self._self_hosted.get(url.origin) or site_by_markup(url, source)

    async def _read_page_first(self, visit: Visit) -> Page:
        """Only the page can show that it is on a self-hosted forge, or that it redirects to a site with a reader."""
        trail = visit.trail
        first: Page | WebFetchError
        try:
            first = await visit.read_page()
        except (HttpError, Unreadable, Refused) as error:
            first = error

        async def first_again() -> Page:
            if isinstance(first, Page):
                return first
            raise first

        hops, source = list(trail.visited), first.source if isinstance(first, Page) else trail.source
        site = None if isinstance(first, Refused) else self._site(trail.url, source)
        # The earliest hop on the site is the one that was meant: a later one may be its login page.
        planned = ((hop, found) for hop in hops if site and (found := site.plan(hop)))
        url, plan = next(planned, (trail.url, None))
        if not plan and not isinstance(first, Page):
            from .doi import plan_after_refusal  # like any reader, it is loaded when it is needed

            url, plan = hops[0], plan_after_refusal(visit.request, trail, first)
        if not plan:
            return await first_again()
        del trail.visited[hops.index(url) + 1 :]
        outcome = await self._try(plan, visit)
        if isinstance(outcome, Page):
            if site:
                self._self_hosted.put(url.origin, site)
            return outcome
        trail.visited = hops
        return await self._fall_back(plan, replace(visit, read_page=first_again), outcome)

    async def _try(self, plan: Plan, visit: Visit) -> Page | WebFetchError | None:
        """The page, or why the API did not give it. A wrong path or an unreadable file raises instead."""
        trail = visit.trail
        api = Api(trail, self._pool, self._pauses, self._replies, fresh=visit.request.fresh)
        trail.stage = "asking its API"
        try:
            result = await plan.read(api)
        except NoSuchPath:
            raise
        except WebFetchError as error:
            return error
        except Exception as error:  # a reply that no reader foresaw must not cost the page
            log.exception("The site reader for %s failed", trail.url.host)
            return UnexpectedReply(f"Its reader failed ({type(error).__name__}); the server's log has the details.")
        finally:
            api.close()
        if result is None:
            return None
        url = without_secrets(trail.url.href.partition("#")[0])
        if isinstance(result, Document):
            source = Source(url, "text/markdown", result.markdown.encode(errors="replace"), "markdown")
            download = Download(source=source, freshness=api.freshness)
            page = record(trail, download, Variant.SITE_READER, result, digest_of(source))
        else:
            converted = await visit.convert(Download(source=replace(result, url=url), freshness=api.freshness))
            assert isinstance(converted, Page)  # only HTML gives a Refresh, and a file is never read as that
            page = converted
        page = replace(page, notes=tuple(api.notes))
        return _incomplete(page.with_note(_token_advice(plan, trail, api.gap))) if api.gap else page

    async def _fall_back(self, plan: Plan, visit: Visit, failure: WebFetchError | None) -> Page:
        if failure is None:
            return await visit.read_page()
        advice = _token_advice(plan, visit.trail, failure)
        try:
            page = await visit.read_page()
        except WebFetchError as error:
            error.cause = f"{error.cause}. The API failed too: {failure.cause}. {advice}".strip().removesuffix(".")
            has_copy = visit.stored and visit.stored.variant is Variant.SITE_READER
            is_refusal = isinstance(error, Wall) or (isinstance(error, HttpError) and error.status not in (404, 410))
            if has_copy and is_refusal and _is_outage(failure):
                raise Unreachable(error.cause, Remedy.RETRY_LATER) from None  # so the stale copy may stand in
            raise
        if plan.is_guess and is_missing(failure):
            return page
        if plan.from_page and page.kind == "html":
            with suppress(WorkerFailed):
                embedded = await self._pool.run(plan.from_page, page.source)
                page = replace(page, document=embedded or page.document)
        lack = f", which may lack {plan.page_may_lack}" if plan.page_may_lack else ""
        note = f"The site's API failed, so this is the page itself{lack}. {failure.cause}."
        return _incomplete(page.with_note(note).with_note(advice))


def _incomplete(page: Page) -> Page:
    """It is not stored, so it replaces no whole copy, and the next call tries the API again."""
    freshness = replace(page.freshness, lifetime=0)
    return replace(page, freshness=freshness, notes=tuple(filter(None, page.notes)), unstorable_because=_INCOMPLETE)


def _token_advice(plan: Plan, trail: Trail, failure: WebFetchError) -> str:
    status = failure.status if isinstance(failure, HttpError) else 0
    if trail.sent_site_headers:
        return "It did not accept what SITE_HEADERS has for it." if status == 401 else ""
    return plan.token_advice if isinstance(failure, QuotaSpent) or status in (401, 403, 404) else ""


def _is_outage(failure: WebFetchError) -> bool:
    return isinstance(failure, Unreachable) or (isinstance(failure, HttpError) and failure.status >= 500)
