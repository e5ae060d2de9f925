"""Asks several engines side by side, and waits only for those that are likely to answer."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...cache.base import Cache
from ..caching import CachedProvider
from ..provider import Findings, Query
from .base import EngineFailed, NotReached
from .client import EngineClient

CONNECT_SECONDS = 2  # nearly always enough to reach an engine that can be reached
_STRAGGLER_SECONDS = 1.5  # how long the others get, once one engine has results
_RECENT_SECONDS = 120  # after this, the user may be on another network

Outcome = Findings | EngineFailed
Requests = Mapping[str, asyncio.Task[Outcome]]
log = logging.getLogger(__name__)


class EngineGroup:
    def __init__(self, clients: Sequence[EngineClient], cache: Cache | None, ttl: int) -> None:
        self._clients = {client.name: client for client in clients}
        # Each engine is cached alone, so one that failed is asked again and the others are not.
        self._cached = {client.name: CachedProvider(client, cache, ttl) for client in clients}
        self._late: set[str] = set()  # engines whose last answer did not come in time
        self._running: set[asyncio.Task[Outcome]] = set()

    def was_unreached(self, name: str) -> bool:
        return isinstance(self._clients[name].failure, NotReached)

    async def ask(self, names: Sequence[str], query: Query, page: int, has_reserve: bool = False) -> dict[str, Outcome]:
        """`has_reserve` says that the caller has another engine to turn to.

        A request that is not waited for goes on, so that we learn whether its engine is slow, out of reach or back.
        """
        unreached = {name: self._clients[name].failure for name in names if self.was_unreached(name)}
        requests = {name: asyncio.create_task(self.ask_one(name, query, page)) for name in names}
        for request in requests.values():
            self._running.add(request)
            request.add_done_callback(self._running.discard)
        await self._wait_for_hits(requests, set(unreached), has_reserve)
        await self._wait_for_stragglers(requests, self._late | unreached.keys())
        return {
            name: request.result() if request.done() else unreached.get(name) or EngineFailed("too slow")
            for name, request in requests.items()
        }

    async def ask_one(self, name: str, query: Query, page: int) -> Outcome:
        try:
            # No engine is sent the exclusions, so they must not split the cache.
            return await self._cached[name].search(replace(query, excluded_sites=()), page)
        except EngineFailed as failure:
            return failure
        except Exception:  # a page that trips one parser must not cost the other engines' results
            log.exception("The %s engine failed", name)
            return EngineFailed("internal error")

    async def close(self) -> None:
        for request in self._running:
            request.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        for client in self._clients.values():
            await client.close()

    async def _wait_for_hits(self, requests: Requests, unreached: set[str], has_reserve: bool) -> None:
        """Until one engine has hits, or only engines that were out of reach are left and we can do without them."""
        while pending := {name: request for name, request in requests.items() if not request.done()}:
            outcomes = [request.result() for request in requests.values() if request.done()]
            answers = [outcome for outcome in outcomes if isinstance(outcome, Findings)]
            if any(answer.hits for answer in answers):
                return
            if (answers or has_reserve) and pending.keys() <= unreached:
                if any(time.monotonic() - self._clients[name].failed_at > _RECENT_SECONDS for name in pending):
                    await asyncio.wait(pending.values(), timeout=CONNECT_SECONDS)
                return
            await asyncio.wait(pending.values(), return_when=asyncio.FIRST_COMPLETED)

    async def _wait_for_stragglers(self, requests: Requests, doubtful: set[str]) -> None:
        deadline = time.monotonic() + _STRAGGLER_SECONDS
        if awaited := [request for name, request in requests.items() if name not in doubtful]:
            await asyncio.wait(awaited, timeout=_STRAGGLER_SECONDS)
        for name, request in requests.items():
            if request.done():
                self._late.discard(name)
            else:
                self._late.add(name)
                request.add_done_callback(partial(self._clear_late_if_in_time, name, deadline))

    def _clear_late_if_in_time(self, name: str, deadline: float, _: object) -> None:
        if time.monotonic() < deadline:
            self._late.discard(name)
