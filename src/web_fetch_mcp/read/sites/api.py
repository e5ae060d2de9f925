"""The requests that a site reader makes for one page. Each goes through the guarded client, on a trail of its own."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ...errors import Refused, Remedy, Unreachable, WebFetchError
from ...net.download import Download, NotModified, revalidate
from ...net.statuses import StatusError
from ...net.trail import Trail, has_site_headers
from ...runtime.lru import LruCache
from ...runtime.workers.pool import Pool
from ...text.wording import byte_count
from ...web.freshness import Freshness
from ...web.urls import Url, parse_url
from .plan import UnexpectedReply
from .quotas import DEFAULT_PAUSE_SECONDS, Pauses, seconds_refused, seconds_until_reset
from .shapes import Shape, parse

Replies = LruCache[tuple[str, str], Download]  # by URL and Accept header

_SHARE_OF_TIME = 2 / 3  # the rest is for reading the page itself
_SHARE_FOR_AN_ANSWER = 1 / 4  # of FETCH_TIMEOUT. A blocked host often says nothing at all
_MAX_PARSED_HERE = 256 * 1024  # bytes; about a millisecond
_MAX_KEPT_REPLY = 2**20


class Api:
    def __init__(self, page_trail: Trail, pool: Pool, pauses: Pauses, replies: Replies | None, *, fresh: bool) -> None:
        self.pool = pool
        self.pauses = pauses
        self.notes: list[str] = []
        self.gap: WebFetchError | None = None  # why a part is missing that a later call may get
        self.freshness = Freshness()  # the strictest of all replies
        self.page_trail = page_trail
        self._replies = replies
        self._fresh = fresh
        self._deadline = page_trail.deadline - page_trail.seconds_left * (1 - _SHARE_OF_TIME)
        self._running: set[asyncio.Timeout] = set()

    @property
    def seconds_left(self) -> float:
        return self._deadline - asyncio.get_running_loop().time()

    def has_token(self, url: str) -> bool:
        return has_site_headers(self.page_trail.network, parse_url(url))

    def note_gap(self, missing: str, error: WebFetchError) -> None:
        self.gap = error
        self.notes.append(f"{missing} {error.cause}.")

    @contextmanager
    def optional(self, missing: str) -> Iterator[None]:
        """A failure inside becomes a note, which starts with the sentence `missing`."""
        try:
            yield
        except WebFetchError as error:
            self.note_gap(missing, error)

    async def json(self, url: str, shape: type[Shape], accept: str = "application/json") -> Shape:
        return await self.parse(await self.get(url, accept), shape)

    async def parse(self, reply: Download, shape: type[Shape]) -> Shape:
        source = reply.source
        host = parse_url(source.url).host
        if source.cut_at:
            raise UnexpectedReply(f"{host} sent more than {byte_count(source.cut_at)}.")
        if len(source.body) > _MAX_PARSED_HERE:
            return await self.pool.run(parse, shape, source.body, host)
        return parse(shape, source.body, host)

    async def get(self, url: str, accept: str = "*/*", *, redirects_to: str = "") -> Download:
        """Redirects must stay on the origin, or lead into the domain `redirects_to`."""
        target = parse_url(url)
        self.pauses.check(target.origin)
        kept = self._replies.get((url, accept)) if self._replies and not self._fresh else None
        try:
            reply = await self._ask(target, accept, redirects_to, kept)
        except StatusError as error:
            if seconds := seconds_refused(error) or seconds_until_reset(error.headers):
                self.pauses.add_spent_quota(target, seconds)
            if seconds_refused(error):
                self.pauses.check(target.origin)
            raise
        if isinstance(reply, NotModified):
            assert kept
            reply = replace(kept, freshness=reply.freshness)
        else:
            self.pauses.add_spent_quota(target, seconds_until_reset(reply.headers))
        if reply.ended_early:
            raise Unreachable(f"The reply of {target.host} broke off.", Remedy.RETRY_LATER)
        size = len(reply.source.body)
        if self._replies and reply.validators and not reply.freshness.no_store and size <= _MAX_KEPT_REPLY:
            self._replies.put((url, accept), reply, size + 2000)
        self.freshness = self.freshness.strictest(reply.freshness)
        return reply

    def close(self) -> None:
        """Ends the requests that ran beside one that failed, so that they spend no quota."""
        self._deadline = 0
        for limit in self._running:
            if not limit.expired():
                limit.reschedule(0)

    async def _ask(self, url: Url, accept: str, redirects_to: str, kept: Download | None) -> Download | NotModified:
        limit = asyncio.timeout_at(self._deadline)
        trail = _ApiTrail(self, url, redirects_to, limit)
        headers = {"Accept": accept} | ({"Cache-Control": "no-cache"} if self._fresh else {})
        try:
            async with limit:
                self._running.add(limit)
                return await revalidate(
                    trail, headers, kept.source.url if kept else "", kept.validators if kept else {}
                )
        except TimeoutError:
            raise Unreachable(f"{url.host} did not answer in time.", Remedy.RETRY_LATER) from None
        finally:
            self._running.discard(limit)
            trail.end()


class _ApiTrail(Trail):
    """Keeps to the API's own hosts, gives up early on a silent one, and reports to the page's trail."""

    def __init__(self, api: Api, url: Url, redirects_to: str, limit: asyncio.Timeout) -> None:
        super().__init__(api.page_trail.network, url, cross_domain=True)
        self.deadline = limit.when() or 0
        self._page_trail = api.page_trail
        self._pauses = api.pauses
        self._redirects_to = redirects_to
        self._limit = limit
        self._timer: asyncio.TimerHandle | None = None

    async def take_turn(self) -> None:
        first, url = self.visited[0], self.url
        is_named = self._redirects_to and f".{url.authority}".endswith(f".{self._redirects_to}")
        if url.origin != first.origin and not is_named:
            raise Refused(f"{first.host} redirects to {url.host}.")
        await super().take_turn()
        self._pauses.check(first.origin)  # the quota may have run out while this request was queueing
        patience = self.network.settings.fetch_seconds * _SHARE_FOR_AN_ANSWER
        self._timer = self._timer or asyncio.get_running_loop().call_later(patience, self._give_up_if_silent)

    async def site_headers(self) -> dict[str, str]:
        """As on any trail, there are none if another site chose the page."""
        if len({url.authority for url in self._page_trail.visited}) > 1:
            return {}
        headers = await super().site_headers()
        self._page_trail.sent_site_headers |= self.sent_site_headers
        return headers

    def end(self) -> None:
        self._page_trail.peers += self.peers
        if self._timer:
            self._timer.cancel()

    def _give_up_if_silent(self) -> None:
        if not self.peers and not self._limit.expired():
            self._pauses.add(self.url.origin, DEFAULT_PAUSE_SECONDS, f"{self.url.host} did not answer in time")
            self._limit.reschedule(0)
