"""Watches a page's requests and its text, and waits until both have come to rest."""

import asyncio
import re
import time
from contextlib import suppress

from playwright.async_api import Error, Page, Request, Response

from ..web.freshness import Freshness, freshness_of
from ..web.urls import Url, is_same_site, web_url
from .settling import Look, Settling

_LOOK_INTERVAL_SECONDS = 0.04
_MAX_WAIT_SECONDS = 12


class Activity:
    """A page's requests. Made before the navigation, so that it sees them all."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._now = asyncio.get_running_loop().time
        self._in_flight: dict[Request, float] = {}
        self._asked: set[str] = set()
        self._polls = False
        self._settling = Settling(self._now())
        self._data: list[Response] = []
        page.on("response", self._on_response)
        page.on("request", self._on_request)
        page.on("requestfinished", self._on_done)
        page.on("requestfailed", self._on_done)
        page.on("websocket", self._on_socket)

    @property
    def _is_navigating(self) -> bool:
        """Whether another page is loading in place of this one. It is waited for, however slow it is."""
        return any(request.is_navigation_request() and not request.frame.parent_frame for request in self._in_flight)

    def limited(self, freshness: Freshness, site: Url) -> Freshness:
        """A rendered page is no fresher, and no more public, than the data that it loaded from its site."""
        for response in self._data:
            if (url := web_url(response.url)) and is_same_site(url, site):
                freshness = freshness.limited_by(freshness_of(response.headers, time.time()))
        return freshness

    def expect_repeats(self) -> None:
        """After a click, a request that was made before is no poll."""
        self._asked.clear()

    async def settle(self, deadline: float) -> bool:
        """Whether the page came to rest."""
        settling = self._settling = Settling(self._now())
        deadline = min(deadline, self._now() + _MAX_WAIT_SECONDS)
        while self._now() < deadline:
            if look := await self._look(settling.screens_to_scroll):
                now, requests = self._now(), self._in_flight.values()
                if settling.take(look, now):
                    self._asked.clear()  # a request that brought new text is no poll
                elif not self._is_navigating and settling.is_at_rest(look, now, requests, self._polls):
                    return settling.reached_the_end
            await asyncio.sleep(_LOOK_INTERVAL_SECONDS)
        return False

    async def _look(self, screens: int) -> Look | None:
        with suppress(Error):  # a navigation is under way; a crash ends the whole visit
            return Look(**await self._page.evaluate("screens => __webFetch.look(screens)", screens))
        return None

    def _on_request(self, request: Request) -> None:
        if request.resource_type in ("document", "script", "stylesheet", "xhr", "fetch"):
            # A repeated request that brought no new text is a poll. Timestamps and random numbers in it do not count.
            address = re.sub(r"\d{6,}|0\.\d+", "", request.url) + str(hash(request.post_data_buffer))
            self._polls |= address in self._asked
            if address not in self._asked:
                self._asked.add(address)
                self._in_flight[request] = self._now()
        else:
            self._polls |= request.resource_type == "eventsource"

    def _on_response(self, response: Response) -> None:
        if response.request.resource_type in ("xhr", "fetch") and response.status == 200:
            self._data.append(response)

    def _on_done(self, request: Request) -> None:
        if self._in_flight.pop(request, None):
            self._settling.last_change = self._now()

    def _on_socket(self, _: object) -> None:
        self._polls = True
