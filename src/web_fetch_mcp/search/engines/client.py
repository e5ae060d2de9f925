"""Asks one engine as one browser would: with the same cookies and headers, at a modest pace, and not while refused."""

import asyncio
import math
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

import primp

from ...errors import BadInput, Refused
from ...net.pacing import Pacer
from ...net.proxies import Proxies
from ...net.statuses import REDIRECTS
from ...web.hosts import HostList
from ...web.urls import parse_url
from ..provider import Findings, Query
from .base import Blocked, Engine, EngineFailed, NotReached

_REQUEST_SECONDS = 8
_MIN_GAP_SECONDS = 0.5
_AVERAGE_GAP_MS = 1000
_MAX_QUEUE_SECONDS = 8
_UNREACHED_REST_SECONDS = 30
_FIRST_BLOCK_REST_SECONDS = 600  # doubled each time that the block is still there
_MAX_BLOCK_REST_SECONDS = 3600
_MAX_REDIRECTS = 5
_MAX_PAGE_SIZE = 4 * 2**20
_MIN_HITS_OF_FULL_PAGE = 7  # with fewer, the engine has no more
_BLOCK_STATUSES = {202: "bot check", 403: "access denied", 418: "bot check", 429: "too many requests", 999: "denied"}


class EngineClient:
    def __init__(self, engine: Engine, proxies: Proxies, ca_file: Path | None, connect_seconds: float | None) -> None:
        """`connect_seconds` is dropped after the first failure to connect, so that a slow network still works."""
        self.name, self.max_count = engine.name, engine.max_count
        self.failure: EngineFailed | None = None  # of the last request, if the engine was blocked or not reached
        self.failed_at = 0.0
        self._engine = engine
        self._proxies = proxies
        self._ca_file = ca_file
        self._connect_seconds = connect_seconds
        self._clients: dict[str | None, primp.AsyncClient] = {}  # by proxy
        self._host = engine.host
        self._pacer = Pacer(_AVERAGE_GAP_MS, None)
        self._rests_until = 0.0
        self._block_rest = _FIRST_BLOCK_REST_SECONDS

    async def search(self, query: Query, page: int) -> Findings:
        parameters = self._engine.parameters(query, page)
        await self._take_turn()
        try:
            hits = self._engine.parse(await self._download(parameters, query), query)
        except EngineFailed as failure:
            self._record(failure)
            raise
        if not self._is_resting():  # a request that overlapped with this one may have been refused
            self.failure, self._block_rest = None, _FIRST_BLOCK_REST_SECONDS
        is_full = len(hits) >= _MIN_HITS_OF_FULL_PAGE
        return Findings(hits, has_next_page=is_full and page < self._engine.max_pages, is_cut=is_full)

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    def _is_resting(self) -> bool:
        return time.monotonic() < self._rests_until

    def _refuse_if_resting(self) -> None:
        if self.failure and self._is_resting():
            seconds = math.ceil(self._rests_until - time.monotonic())
            wait = f"{seconds} s" if seconds < 90 else f"{math.ceil(seconds / 60)} min"
            raise type(self.failure)(f"{self.failure.cause}; not asked for another {wait}")

    async def _take_turn(self) -> None:
        self._refuse_if_resting()
        try:
            async with asyncio.timeout(_MAX_QUEUE_SECONDS):
                await self._pacer.wait(self.name, _MIN_GAP_SECONDS)
        except TimeoutError:
            raise EngineFailed("too many searches at once") from None
        self._refuse_if_resting()  # a request ahead of this one may have failed

    def _record(self, failure: EngineFailed) -> None:
        self._host = self._engine.host  # the user may have left the region whose host this was
        if isinstance(self.failure, Blocked) and self._is_resting():
            return
        self.failure = failure if isinstance(failure, Blocked | NotReached) else None
        self.failed_at = time.monotonic()
        if isinstance(failure, Blocked):
            self._rests_until = self.failed_at + self._block_rest
            self._block_rest = min(2 * self._block_rest, _MAX_BLOCK_REST_SECONDS)
        elif isinstance(failure, NotReached):
            self._rests_until = self.failed_at + _UNREACHED_REST_SECONDS
            # A kept connection may be dead, as after a change of network.
            self._clients, self._connect_seconds = {}, None

    async def _download(self, parameters: dict[str, str], query: Query) -> str:
        host, address = self._host, f"https://{self._host}{self._engine.path}?{urlencode(parameters)}"
        headers = {"Accept-Language": _accept_language(query)}
        has_replied = False
        try:
            async with asyncio.timeout(_REQUEST_SECONDS):
                for _ in range(_MAX_REDIRECTS + 1):
                    client, cookies = self._client_for(host), self._engine.cookies(query)
                    async with await client.get(address, headers=headers, cookies=cookies, stream=True) as response:
                        has_replied = True
                        if response.status_code not in REDIRECTS:
                            self._host = host  # later searches go straight to the region's host
                            return await _text(response)
                        host, address = self._redirected(address, response.headers.get("location", ""))
        except (TimeoutError, primp.PrimpError) as error:
            has_proxy = bool(self._proxies.for_host("https", host, 443))
            raise _translated(error, has_replied, has_proxy) from None
        raise EngineFailed("endless redirects")

    def _redirected(self, address: str, location: str) -> tuple[str, str]:
        """The next host and address. A query never follows a redirect away from its engine."""
        engine = self._engine
        try:
            target = parse_url(location, address, max_length=sys.maxsize)
        except (BadInput, Refused):
            raise EngineFailed("a redirect that is not followed") from None
        if target.host in engine.wall_hosts:
            raise Blocked(engine.wall_hosts[target.host])
        is_own = target.host == engine.host or HostList.parse(engine.redirect_hosts).covers(target.host, 443)
        if not is_own or (target.scheme, target.port) != ("https", 443):
            raise EngineFailed("a redirect that is not followed")
        return target.host, target.href

    def _client_for(self, host: str) -> primp.AsyncClient:
        proxy = self._proxies.for_host("https", host, 443)
        if proxy not in self._clients:
            client = primp.AsyncClient(
                impersonate="chrome_159",  # plain "chrome" would pick a version at random
                impersonate_os="windows",
                proxy=proxy,
                connect_timeout=None if proxy else self._connect_seconds,
                ca_cert_file=str(self._ca_file) if self._ca_file else None,
                dns_resolver="system",  # its own resolver can miss the hosts file
                follow_redirects=False,
            )
            if not proxy:
                client.proxy = None  # this removes the proxies that primp found in the environment or the system
            self._clients[proxy] = client
        return self._clients[proxy]


async def _text(response: primp.AsyncResponse) -> str:
    status = response.status_code
    if status in _BLOCK_STATUSES:
        raise Blocked(f"HTTP {status}, {_BLOCK_STATUSES[status]}")
    if status != 200:
        raise EngineFailed(f"HTTP {status}")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > _MAX_PAGE_SIZE:
            raise EngineFailed("a reply that is too large")
    return body.decode(errors="replace")


def _accept_language(query: Query) -> str:
    language, country = query.locale
    if language in ("", "en") and not country:
        return "en-US,en;q=0.9"
    return f"{language}-{country.upper()},{language};q=0.9" if country else language


def _translated(error: Exception, has_replied: bool, has_proxy: bool) -> EngineFailed:
    """In our own words: primp's would repeat the query, and perhaps the proxy's password."""
    is_timeout = isinstance(error, TimeoutError | primp.TimeoutError)
    if isinstance(error, primp.BuilderError):
        return EngineFailed("SSL_CERT_FILE or the proxy's address cannot be used")
    if has_replied:
        return EngineFailed("timeout" if is_timeout else "the reply broke off")
    if "certificate" in str(error).partition(" > ")[2]:  # after the URL
        return NotReached("untrusted certificate; see SSL_CERT_FILE")
    reason = "timeout" if is_timeout else "unreachable"
    return NotReached(f"{reason} through the proxy" if has_proxy else reason)
