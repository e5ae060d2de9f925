"""One HTTP exchange, through the guard or the user's proxy."""

import asyncio
import ssl
import sys
from base64 import b64encode
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

import httpcore2
import httpx2
from ada_url import URL

from ..errors import Unreachable, WebFetchError
from ..runtime.lru import LruCache
from ..settings import Settings
from ..web.hosts import bare_host
from ..web.urls import Url, parse_url
from .certificates import trusted_certificates, with_intermediates
from .connections import KEEP_ALIVE_SECONDS, ConnectionPools
from .failures import NETWORK_ERRORS, translate_error
from .guard import Guard, TunnelledGuard
from .policy import Peer
from .tunnel import connect_through

_MAX_CERTIFICATE_SIZE = 64 * 1024
_CERTIFICATE_SECONDS = 5
_HEADER_ENCODING = "latin-1"  # so that cookies and validators go back as the bytes that came
_MAX_ENDPOINT_REPLY_SIZE = 16 * 2**20


@dataclass(frozen=True, slots=True)
class Exchange:
    response: httpx2.Response
    peer: Peer


class Transport:
    def __init__(self, settings: Settings, guard: Guard) -> None:
        self._settings = settings
        self._guard = guard
        self._pools = ConnectionPools()
        self._completed_tls: LruCache[str, ssl.SSLContext] = LruCache(8)  # by origin

    @cached_property
    def tls(self) -> ssl.SSLContext:
        return trusted_certificates(self._settings)

    @cached_property
    def _proxy_tls(self) -> ssl.SSLContext:
        """Apart from `tls`, on which the pools offer HTTP/2."""
        return trusted_certificates(self._settings)

    @asynccontextmanager
    async def get(self, url: Url, headers: Mapping[str, str]) -> AsyncIterator[Exchange]:
        """A guarded request. The body is read, decompressed in bounded pieces, inside the block."""
        self._guard.policy.check_domain(url.host, url.port)
        proxy = await self._guard.proxy_for(url.scheme, url.host, url.port)
        async with self._exchange(url, proxy, headers, None, guarded=True) as response:
            address = "" if proxy else response.extensions["network_stream"].get_extra_info("checked_address")
            yield Exchange(response, Peer.at(url.host, url.port, address))

    async def connect(self, scheme: str, host: str, port: int, proxy: str | None) -> httpcore2.AsyncNetworkStream:
        """A guarded raw connection. `proxy` is what the guard's `proxy_for` gave."""
        if proxy and not self._guard.pins_address(scheme, port):
            return await connect_through(self._guard.connector, self.proxy(proxy), host, port)
        return await self._guard.connect_tcp(host, port, tunnel=self.proxy(proxy) if proxy else None)

    async def complete_chain(self, url: Url) -> bool:
        """Fetches the intermediate certificates that the site left out. Says whether another try is worth it."""
        if self._completed_tls.get(url.origin):
            return False
        if context := await self.tls_with_intermediates(url):
            self._completed_tls.put(url.origin, context)
        return bool(context)

    async def tls_with_intermediates(self, url: Url) -> ssl.SSLContext | None:
        """A new context that knows the certificates that the site left out. None if there are none to fetch."""
        try:
            certificate = await self._site_certificate(url)
        except NETWORK_ERRORS:
            return None
        return await with_intermediates(self._settings, certificate, self._download_certificate)

    async def _site_certificate(self, url: Url) -> bytes:
        """Unverified, on a connection that carries nothing else."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        proxy = await self._guard.proxy_for(url.scheme, url.host, url.port)
        stream = await self.connect(url.scheme, url.host, url.port, proxy)
        try:
            stream = await stream.start_tls(context, url.host)
            return bytes(stream.get_extra_info("ssl_object").getpeercert(binary_form=True))
        finally:
            await stream.aclose()

    async def _download_certificate(self, address: str) -> bytes:
        with suppress(WebFetchError, TimeoutError):
            async with asyncio.timeout(_CERTIFICATE_SECONDS), self.get(url := parse_url(address), {}) as exchange:
                return await _read_whole(exchange.response, url, _MAX_CERTIFICATE_SIZE)
        return b""

    async def call_endpoint(
        self, address: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> tuple[httpx2.Response, bytes]:
        """A GET, or a POST of `body`, to an endpoint that the user configured. Redirects are not followed."""
        url, credentials = split_credentials(address)
        if credentials:
            headers = {"Authorization": f"Basic {b64encode(b':'.join(credentials)).decode()}", **headers}
        proxy = await self._guard.proxy_for_endpoint(url.scheme, url.host, url.port)
        async with self._exchange(url, proxy, headers, body, guarded=False) as response:
            return response, await _read_whole(response, url, _MAX_ENDPOINT_REPLY_SIZE)

    async def close(self) -> None:
        await self._pools.close()

    @asynccontextmanager
    async def _exchange(
        self, url: Url, proxy: str | None, headers: Mapping[str, str], body: bytes | None, guarded: bool
    ) -> AsyncIterator[httpx2.Response]:
        # Built from the parts that were checked, so that no second parser can read another host.
        target = httpcore2.URL(scheme=url.scheme, host=url.host, port=url.port, target=url.path + url.query)
        fields = {
            "Host": url.authority,
            "User-Agent": self._settings.user_agent,
            "Accept-Encoding": "gzip, deflate, br, zstd",
            **({} if body is None else {"Content-Length": str(len(body))}),
            **headers,
        }
        encoded = [(name.encode(), value.encode(_HEADER_ENCODING)) for name, value in fields.items()]
        request = httpcore2.Request("GET" if body is None else "POST", target, headers=encoded, content=body)
        # Endpoints have pools of their own, so a fetch can never reuse an unchecked connection.
        with self._pools.lease((url.origin, proxy, guarded), lambda: self._new_pool(url, proxy, guarded)) as lease:
            is_finished = False
            try:
                answer = await lease.pool.handle_async_request(request)
                stream = _Body(answer)
                response = httpx2.Response(
                    answer.status, headers=answer.headers, stream=stream, extensions=answer.extensions
                )
                response.headers.encoding = _HEADER_ENCODING
                if response.headers.get("content-encoding", "").lower() == "x-gzip":  # RFC 9110, 8.4.1.3
                    response.headers["content-encoding"] = "gzip"
                try:
                    yield response
                finally:
                    is_finished = stream.is_finished or 300 <= answer.status < 400
                    await answer.aclose()
            except NETWORK_ERRORS as error:
                raise translate_error(error, url, proxy) from error
            finally:
                lease.is_spoiled |= url.scheme == "https" and not is_finished

    def _new_pool(self, url: Url, address: str | None, guarded: bool) -> httpcore2.AsyncConnectionPool:
        proxy = self.proxy(address) if address else None
        backend = self._guard if guarded and not proxy else self._guard.connector
        if guarded and proxy and self._guard.pins_address(url.scheme, url.port):
            backend, proxy = TunnelledGuard(self._guard, proxy), None
        return httpcore2.AsyncConnectionPool(
            # Only for https, since loading the CAs is slow.
            ssl_context=(self._completed_tls.get(url.origin) or self.tls) if url.scheme == "https" else None,
            proxy=proxy,
            network_backend=backend,
            http2=True,
            max_connections=128,
            max_keepalive_connections=32,
            keepalive_expiry=KEEP_ALIVE_SECONDS,
        )

    def proxy(self, address: str) -> httpcore2.Proxy:
        url = URL(address)
        scheme = url.protocol[:-1]
        port = int(url.port or {"http": 80, "https": 443}.get(scheme, 1080))
        where = httpcore2.URL(scheme=scheme, host=bare_host(url.hostname), port=port, target="/")
        return httpcore2.Proxy(where, _credentials(url), ssl_context=self._proxy_tls if scheme == "https" else None)


class _Body(httpx2.AsyncByteStream):
    def __init__(self, answer: httpcore2.Response) -> None:
        self._answer = answer
        self.is_finished = False

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async with aclosing(self._answer.aiter_stream()) as chunks:
            async for chunk in chunks:
                yield chunk
        self.is_finished = True


async def _read_whole(response: httpx2.Response, url: Url, limit: int) -> bytes:
    content = bytearray()
    async with aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:
            content += chunk
            if len(content) > limit:
                raise Unreachable(f"{url.authority} sent a reply that is too large.", "Check its address.")
    return bytes(content)


def split_credentials(address: str) -> tuple[Url, tuple[bytes, bytes] | None]:
    url = URL(address)
    credentials = _credentials(url)
    url.username = url.password = ""
    return parse_url(url.href, max_length=sys.maxsize), credentials


def _credentials(url: URL) -> tuple[bytes, bytes] | None:
    return (unquote(url.username).encode(), unquote(url.password).encode()) if url.username or url.password else None
