"""The record of one fetch, by download or in the browser: its redirects, peers, credentials and deadline."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import httpx2

from ..document import Source
from ..errors import Refused, WebFetchError
from ..web.hosts import host_and_port
from ..web.urls import Url, parse_url
from .addresses import FAKE_IP_RANGE, why_not_public
from .deadline import in_time
from .network import Network
from .policy import Peer, check_redirect

Result = TypeVar("Result")
Permit = Callable[[Url], Awaitable[float]]  # may refuse a URL, and gives the crawl delay to keep


class Trail:
    def __init__(self, network: Network, url: Url, *, cross_domain: bool, permit: Permit | None = None) -> None:
        self.network = network
        self.visited = [url]
        self.peers: list[Peer] = []
        self.stage = "waiting for an answer"  # for the message when time runs out
        self.deadline = asyncio.get_running_loop().time() + network.settings.fetch_seconds
        self.source: Source | None = None  # the last body, even if it gave no page
        self.sent_cookie = False
        self.sent_site_headers = False
        self._chain_start = 0
        self._cross_domain = cross_domain
        self._permit = permit
        self._responses_with_cookies: list[tuple[Url, httpx2.Response]] = []

    @property
    def url(self) -> Url:
        return self.visited[-1]

    @property
    def seconds_left(self) -> float:
        return self.deadline - asyncio.get_running_loop().time()

    async def in_time(self, work: Awaitable[Result]) -> Result:
        return await in_time(self.network.settings.fetch_seconds, self.visited[0].host, lambda: self.stage, work)

    def reset_redirect_limit(self) -> None:
        """Each click begins a new chain of redirects."""
        self._chain_start = len(self.visited) - 1

    def redirect(self, location: str) -> None:
        try:
            target = parse_url(location, self.url.href)
        except WebFetchError as error:
            raise Refused(f"{self.url.host} redirects to a URL that cannot be read.", f"{error.cause}.") from None
        self.network.policy.check_domain(target.host, target.port)
        check_redirect(self.visited[self._chain_start :], target, self._cross_domain)
        self.visited.append(target)

    async def take_turn(self) -> None:
        """Waits until the domain lists, robots.txt and the pace allow a request for the current URL."""
        url = self.url
        self.network.policy.check_domain(url.host, url.port)
        self.stage = "waiting for robots.txt"
        crawl_delay = await self._permit(url) if self._permit else 0
        self.stage = "queueing behind other requests to that host"
        await self.network.pacer.wait(url.host, crawl_delay)
        self.stage = "waiting for an answer"

    async def site_headers(self) -> dict[str, str]:
        """SITE_HEADERS for the current URL. There are none after a redirect through another host or port."""
        url = self.url
        headers = self.network.settings.site_headers.get(host_and_port(url.host, url.port))
        # Port 80 is the same site, for the redirect from http to https.
        stayed_on_site = (hop.host == url.host and hop.port in (url.port, 80) for hop in self.visited)
        if not headers or not all(stayed_on_site):
            return {}
        if url.scheme != "https" and not await self._is_private(url):
            return {}
        self.sent_site_headers = True
        return {name: value.get_secret_value() for name, value in headers.items()}

    def keep_cookies(self, response: httpx2.Response) -> None:
        # Most trails are one request, so cookies are parsed only when another follows.
        if "set-cookie" in response.headers:
            self._responses_with_cookies.append((self.url, response))

    def cookie_header(self) -> dict[str, str]:
        if not self._responses_with_cookies:
            return {}
        jar = httpx2.Cookies()
        with suppress(httpx2.InvalidURL):
            for url, response in self._responses_with_cookies:
                response.request = httpx2.Request("GET", url.href)
                jar.extract_cookies(response)
            if cookie := httpx2.Request("GET", self.url.href, cookies=jar).headers.get("cookie"):
                self.sent_cookie = True
                return {"Cookie": cookie}
        return {}

    async def _is_private(self, url: Url) -> bool:
        """The guard still decides whether a private host is allowed."""
        addresses = await self.network.guard.resolve(url.host)
        return bool(addresses) and all(
            why_not_public(address) and address not in FAKE_IP_RANGE for address in addresses
        )


def has_site_headers(network: Network, url: Url) -> bool:
    return host_and_port(url.host, url.port) in network.settings.site_headers
