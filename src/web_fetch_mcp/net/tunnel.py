"""A raw connection through the user's proxy, by HTTP's CONNECT or by SOCKS5."""

from typing import Any

import anyio
import h11
import httpcore2
from httpcore2 import AsyncNetworkBackend, AsyncNetworkStream
from socksio import socks5

from ..web.hosts import host_and_port


def is_socks(proxy: httpcore2.Proxy) -> bool:
    return proxy.url.scheme.startswith(b"socks")


async def connect_to_proxy(connector: AsyncNetworkBackend, proxy: httpcore2.Proxy) -> AsyncNetworkStream:
    host = proxy.url.host.decode()
    stream = await connector.connect_tcp(host, proxy.url.origin.port)
    return await stream.start_tls(proxy.ssl_context, host) if proxy.ssl_context else stream


async def connect_through(
    connector: AsyncNetworkBackend, proxy: httpcore2.Proxy, host: str, port: int
) -> AsyncNetworkStream:
    stream = await connect_to_proxy(connector, proxy)
    open_tunnel = _open_socks_tunnel if is_socks(proxy) else _open_http_tunnel
    try:
        await open_tunnel(stream, proxy, host, port)
    except BaseException as error:
        with anyio.CancelScope(shield=True):
            await stream.aclose()
        if isinstance(error, h11.ProtocolError):
            raise httpcore2.ProxyError("it closed the connection") from error
        raise
    return stream


async def _open_http_tunnel(stream: AsyncNetworkStream, proxy: httpcore2.Proxy, host: str, port: int) -> None:
    target = host_and_port(host, port)
    exchange = h11.Connection(h11.CLIENT)
    request = h11.Request(method="CONNECT", target=target, headers=[(b"Host", target.encode()), *proxy.headers])
    await stream.write(exchange.send(request))
    while (answer := exchange.next_event()) is h11.NEED_DATA:
        exchange.receive_data(await stream.read(4096))
    if not isinstance(answer, h11.Response) or not 200 <= answer.status_code < 300:
        raise httpcore2.ProxyError(f"HTTP {getattr(answer, 'status_code', 'error')}")


async def _open_socks_tunnel(stream: AsyncNetworkStream, proxy: httpcore2.Proxy, host: str, port: int) -> None:
    connection = socks5.SOCKS5Connection()

    async def ask(request: Any) -> object:
        connection.send(request)
        await stream.write(connection.data_to_send())
        return connection.receive_data(await stream.read(4096))

    method = socks5.SOCKS5AuthMethod.USERNAME_PASSWORD if proxy.auth else socks5.SOCKS5AuthMethod.NO_AUTH_REQUIRED
    is_accepted = await ask(socks5.SOCKS5AuthMethodsRequest([method])) == socks5.SOCKS5AuthReply(method)
    if is_accepted and proxy.auth:
        login = socks5.SOCKS5UsernamePasswordRequest(*proxy.auth)
        is_accepted = await ask(login) == socks5.SOCKS5UsernamePasswordReply(True)
    if not is_accepted:
        raise httpcore2.ProxyError("it refused the login")
    reply = await ask(socks5.SOCKS5CommandRequest.from_address(socks5.SOCKS5Command.CONNECT, (host, port)))
    if getattr(reply, "reply_code", None) != socks5.SOCKS5ReplyCode.SUCCEEDED:
        raise httpcore2.ProxyError("it refused the connection")
