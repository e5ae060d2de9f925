"""A SOCKS5 proxy on loopback for one page. It sees all of that page's TCP, and lets the guard decide."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import anyio
import h11
from anyio.abc import AnyByteStream, SocketAttribute, SocketStream
from anyio.streams.buffered import BufferedByteStream
from httpcore2 import AsyncNetworkStream, Proxy

from ..errors import Refused, WebFetchError
from ..net.failures import NETWORK_ERRORS, UnknownIssuer, translate_error
from ..net.guard import Guard
from ..net.policy import Peer
from ..net.transport import Transport
from ..net.tunnel import connect_to_proxy, is_socks
from ..web.hosts import host_and_port
from ..web.urls import Url, parse_url
from .read_only import GatedConnection, ReadOnlyGate, WriteRefused
from .tls_bridge import TlsBridge

Rewrite = Callable[[bytes], bytes]
_MAX_CONNECTIONS = 100
_SUCCEEDED = b"\x05\x00\x00\x01" + bytes(6)
_TLS_HANDSHAKE = b"\x16"
_WEBSOCKET_UPGRADE = re.compile(rb"\r\nupgrade: *websocket", re.I)
_HANG_UPS = (anyio.EndOfStream, anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError)


class SocksServer:
    def __init__(
        self, guard: Guard, transport: Transport, tls: TlsBridge | None, max_bytes: int, gate: ReadOnlyGate | None
    ) -> None:
        """A `gate` needs `tls`, to see into https."""
        self._gate = gate
        self.private_peers: set[Peer] = set()
        self.failures: dict[tuple[str, int], WebFetchError] = {}  # which the browser sees only as a closed connection
        self.bytes_left = max_bytes
        self._guard = guard
        self._transport = transport
        self._tls = tls
        self._slots = asyncio.Semaphore(_MAX_CONNECTIONS)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Gives the proxy's address. Every connection ends with the block."""
        async with await anyio.create_tcp_listener(local_host="127.0.0.1") as listener:
            accepting = asyncio.create_task(listener.serve(self._serve))
            try:
                yield f"socks5://127.0.0.1:{listener.extra(SocketAttribute.local_port)}"
            finally:
                accepting.cancel()
                await asyncio.wait([accepting])

    async def _serve(self, socket: SocketStream) -> None:
        with suppress(*_HANG_UPS, *NETWORK_ERRORS, h11.ProtocolError, ValueError, WebFetchError):
            async with socket, self._slots, AsyncExitStack() as closing:
                browser = BufferedByteStream(socket)
                host, port = await _destination(browser)
                # Nothing is dialled until the browser speaks: its first byte tells https from http.
                browser.feed_data(opening := await browser.receive())
                is_tls = opening.startswith(_TLS_HANDSHAKE)
                url = parse_url(f"{'https' if is_tls else 'http'}://{host_and_port(host, port)}")
                try:
                    site, rewrite = await self._connect(url, opening, closing)
                except WebFetchError as error:
                    self.failures[host, port] = error
                    return
                check = GatedConnection(self._gate, host) if self._gate else _unchanged
                plain = await self._tls.accept(browser) if is_tls and self._tls else browser
                await self._relay(plain, site, lambda data: rewrite(check(data)))

    async def _connect(self, url: Url, opening: bytes, closing: AsyncExitStack) -> tuple[AsyncNetworkStream, Rewrite]:
        """The stream to the site, and what turns the browser's bytes into those to send on it."""
        try:
            return await self._dial(url, opening, closing)
        except UnknownIssuer:
            if not self._tls:
                raise
            await self._tls.complete_chain(url)
            return await self._dial(url, opening, closing)

    async def _dial(self, url: Url, opening: bytes, closing: AsyncExitStack) -> tuple[AsyncNetworkStream, Rewrite]:
        guard, scheme, host, port = self._guard, url.scheme, url.host, url.port
        if guard.policy.is_blocked(host, port):
            raise Refused(f"{host} is in BLOCKED_DOMAINS.")
        address = await guard.proxy_for(scheme, host, port)
        proxy = self._transport.proxy(address) if address else None
        is_plain_request = scheme == "http" and not _WEBSOCKET_UPGRADE.search(opening)
        try:
            # Many HTTP proxies tunnel only to port 443, so plain requests are handed to them as such.
            if proxy and is_plain_request and not is_socks(proxy) and not guard.pins_address(scheme, port):
                stream = await connect_to_proxy(guard.connector, proxy)
                closing.push_async_callback(stream.aclose)
                return stream, _Forwarding(host, port, proxy)
            stream = await self._transport.connect(scheme, host, port, address)
            closing.push_async_callback(stream.aclose)
            if not proxy and (peer := Peer.at(host, port, stream.get_extra_info("checked_address"))).private_address:
                self.private_peers.add(peer)
            if scheme == "https" and self._tls:
                stream = await self._tls.connect(stream, url)
            return stream, _unchanged
        except (*NETWORK_ERRORS, h11.ProtocolError) as error:
            raise translate_error(error, url, address) from error

    async def _relay(self, browser: AnyByteStream, site: AsyncNetworkStream, rewrite: Rewrite) -> None:
        async def pump(read: Callable[[], Awaitable[bytes]], write: Callable[[bytes], Awaitable[None]]) -> None:
            with suppress(*_HANG_UPS, *NETWORK_ERRORS, h11.ProtocolError, WriteRefused):
                while self.bytes_left > 0 and (data := await read()):
                    self.bytes_left -= len(data)
                    await write(data)
            both.cancel_scope.cancel()

        async with anyio.create_task_group() as both:
            both.start_soon(pump, browser.receive, lambda data: site.write(rewrite(data)))
            both.start_soon(pump, lambda: site.read(65536), browser.send)


class _Forwarding:
    """Rewrites each request for an HTTP proxy. Its target is always the host that the guard checked."""

    def __init__(self, host: str, port: int, proxy: Proxy) -> None:
        self._origin = f"http://{host_and_port(host, port)}".removesuffix(":80").encode()
        self._proxy = proxy
        self._incoming, self._outgoing = h11.Connection(h11.SERVER), h11.Connection(h11.CLIENT)

    def __call__(self, data: bytes) -> bytes:
        self._incoming.receive_data(data)
        rewritten = b""
        while isinstance(event := self._incoming.next_event(), h11.Event):
            if isinstance(event, h11.Request):
                target = self._origin + b"/" + event.target.removeprefix(b"/")
                event = h11.Request(
                    method=event.method, target=target, headers=[*event.headers.raw_items(), *self._proxy.headers]
                )
            rewritten += self._outgoing.send(event) or b""
            if isinstance(event, h11.EndOfMessage):  # browsers send no more until they have the answer
                self._incoming, self._outgoing = h11.Connection(h11.SERVER), h11.Connection(h11.CLIENT)
        return rewritten


def _unchanged(data: bytes) -> bytes:
    return data


async def _destination(browser: BufferedByteStream) -> tuple[str, int]:
    """The server's side of RFC 1928, as far as Chromium uses it: no login, and CONNECT to a name."""
    _, method_count = await browser.receive_exactly(2)
    await browser.receive_exactly(method_count)
    await browser.send(b"\x05\x00")
    *request, length = await browser.receive_exactly(5)
    if request != [5, 1, 0, 3]:
        raise ValueError("not a CONNECT to a name")
    name = (await browser.receive_exactly(length)).decode("ascii")
    port = int.from_bytes(await browser.receive_exactly(2))
    await browser.send(_SUCCEEDED)
    return parse_url(f"http://{host_and_port(name.strip('[]'), port)}").host, port
