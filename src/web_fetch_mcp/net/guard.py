"""Resolve, check, and dial what was checked. The only way to a socket for a URL that a model chose."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from ipaddress import ip_address
from typing import Any

from httpcore2 import AnyIOBackend, AsyncNetworkBackend, AsyncNetworkStream, Proxy

from ..errors import Refused, Unreachable
from ..runtime.lru import LruCache
from ..web.hosts import Address, is_local_name, literal_address
from .addresses import FAKE_IP6_RANGES, FAKE_IP_RANGE, is_poisoned, unwrapped, why_not_public
from .happy_eyeballs import first_to_connect
from .policy import Policy, allowing_entry
from .proxies import Proxies
from .tunnel import connect_through

Resolver = Callable[[str], Awaitable[Sequence[Address]]]
_PROXIED_LOOKUP_SECONDS = 2  # behind a proxy there may be no resolver at all
_PROXIED_LOOKUP_TTL_SECONDS = 60


async def system_resolver(host: str) -> list[Address]:
    """The host's addresses; none if the name has no answer."""
    try:
        answers = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        return []
    return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))


class Guard(AsyncNetworkBackend):
    def __init__(
        self,
        policy: Policy,
        proxies: Proxies,
        resolver: Resolver = system_resolver,
        connector: AsyncNetworkBackend | None = None,
    ) -> None:
        self.policy = policy
        self.connector = connector or AnyIOBackend()  # unchecked: for proxies and configured endpoints alone
        self.proxies = proxies
        self._resolver = resolver
        self._proxied_lookups: LruCache[str, tuple[float, Sequence[Address]]] = LruCache(512)

    async def connect_tcp(
        self, host: str, port: int, *_: Any, tunnel: Proxy | None = None, **__: Any
    ) -> AsyncNetworkStream:
        """A connection to an address of the host, if the policy allows them all. It is direct, or in a `tunnel`."""
        addresses = await self.resolve(host)
        if not addresses:
            raise Unreachable(
                f"{host} has no address in DNS.", "Check the spelling, the network and any proxy setting."
            )
        self.policy.check_addresses(host, port, addresses)
        if tunnel:  # some proxies report success before they have connected, and many have no IPv6
            addresses = sorted(addresses, key=lambda address: address.version)
        return await first_to_connect(addresses, partial(self._dial, port=port, tunnel=tunnel))

    def pins_address(self, scheme: str, port: int) -> bool:
        """Whether a proxy gets the checked address, and not the name.

        The user did not choose the system's proxy for this server, so it must not weaken the guard.
        """
        return self.proxies.are_from_system and not _is_ordinary_https(scheme, port)

    async def proxy_for(self, scheme: str, host: str, port: int) -> str | None:
        """The proxy that gets this name, or None to go direct. Refuses what must not reach the proxy."""
        proxy = self.proxies.for_host(scheme, host, port)
        if not proxy or self.policy.allowed_private_hosts.lists(host, port):
            return None
        addresses = await self._real_addresses(host)
        if _is_ordinary_https(scheme, port):
            addresses = _not_forged(host, addresses)
        self.policy.check_addresses(host, port, addresses)
        if any(map(why_not_public, addresses)):
            return None
        if is_local_name(host):
            raise Refused(f"Refused: {host} is a name on the local network.", allowing_entry(host, port))
        return proxy

    async def proxy_for_endpoint(self, scheme: str, host: str, port: int) -> str | None:
        """The same for an endpoint that the user configured, which may be private and then goes direct."""
        proxy = self.proxies.for_host(scheme, host, port)
        if not proxy or is_local_name(host):
            return None
        return None if any(map(why_not_public, _not_forged(host, await self._real_addresses(host)))) else proxy

    async def resolve(self, host: str) -> Sequence[Address]:
        if address := literal_address(host):
            return [address]
        addresses = await self._resolver(host)
        if any(address in FAKE_IP_RANGE for address in addresses):
            return [address for address in addresses if not any(address in fake for fake in FAKE_IP6_RANGES)]
        return addresses

    async def _dial(self, address: Address, port: int, tunnel: Proxy | None) -> AsyncNetworkStream:
        if tunnel and not why_not_public(address):
            return _CheckedStream(await connect_through(self.connector, tunnel, str(address), port), str(address))
        return _CheckedStream(await self.connector.connect_tcp(str(address), port), str(address))

    async def _real_addresses(self, host: str) -> Sequence[Address]:
        """What the local resolver knows of a name that is meant for a proxy, less any fake-IP answer."""
        if address := literal_address(host):
            return [address]
        expires, addresses = self._proxied_lookups.get(host) or (0, [])
        if expires < time.monotonic():
            try:
                addresses = await asyncio.wait_for(self.resolve(host), _PROXIED_LOOKUP_SECONDS)
            except TimeoutError:
                addresses = []
            self._proxied_lookups.put(host, (time.monotonic() + _PROXIED_LOOKUP_TTL_SECONDS, addresses))
        return [address for address in addresses if unwrapped(address) not in FAKE_IP_RANGE]


class TunnelledGuard(AsyncNetworkBackend):
    """The guard as the back end of a pool whose connections go through a proxy, to checked addresses."""

    def __init__(self, guard: Guard, proxy: Proxy) -> None:
        self._guard = guard
        self._proxy = proxy

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> AsyncNetworkStream:
        return await self._guard.connect_tcp(host, port, tunnel=self._proxy)


def _is_ordinary_https(scheme: str, port: int) -> bool:
    """There the certificate check stops a private service from answering for a public name."""
    return (scheme, port) == ("https", 443)


def _not_forged(host: str, addresses: Sequence[Address]) -> Sequence[Address]:
    return addresses if literal_address(host) else [address for address in addresses if not is_poisoned(address)]


class _CheckedStream(AsyncNetworkStream):
    """Remembers the address that was dialled, which a socket forgets once its peer has hung up."""

    def __init__(self, stream: AsyncNetworkStream, address: str) -> None:
        self._stream = stream
        self._address = address

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:  # noqa: ASYNC109
        return await self._stream.read(max_bytes, timeout)

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:  # noqa: ASYNC109
        await self._stream.write(buffer, timeout)

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def start_tls(self, *arguments: Any, **options: Any) -> AsyncNetworkStream:
        return _CheckedStream(await self._stream.start_tls(*arguments, **options), self._address)

    def get_extra_info(self, info: str) -> Any:
        return self._address if info == "checked_address" else self._stream.get_extra_info(info)
