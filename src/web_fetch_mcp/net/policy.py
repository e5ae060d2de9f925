"""What may be read. Pure decisions, applied to connections and to what the store returns alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import quote

from ..errors import Refused, Remedy
from ..web.hosts import Address, HostList, host_and_port, is_local_name, literal_address
from ..web.urls import Url, is_same_site
from .addresses import FAKE_IP_RANGE, is_poisoned, unwrapped, why_not_public

MAX_REDIRECTS = 5


class Peer(NamedTuple):
    """A host that took part in a fetch."""

    host: str
    port: int
    private_address: str = ""  # where it answered, if that was not a public address

    @classmethod
    def at(cls, host: str, port: int, address: str) -> "Peer":
        """`address` is the one that was dialled. It is empty if a proxy chose it."""
        return cls(host, port, address if address and why_not_public(ip_address(address)) else "")

    @property
    def is_loopback(self) -> bool:
        return bool(self.private_address) and unwrapped(ip_address(self.private_address)).is_loopback

    @property
    def is_public(self) -> bool:
        """A fake-IP proxy stands in for public sites."""
        return not self.private_address or ip_address(self.private_address) in FAKE_IP_RANGE


@dataclass(frozen=True, slots=True)
class Policy:
    allowed_domains: HostList
    blocked_domains: HostList
    allowed_private_hosts: HostList

    def is_blocked(self, host: str, port: int) -> bool:
        address = literal_address(host)
        return self.blocked_domains.covers(host, port) or bool(
            address and self.blocked_domains.lists(str(unwrapped(address)), port)
        )

    def allows_domain(self, host: str, port: int) -> bool:
        return not self.is_blocked(host, port) and (not self.allowed_domains or self.allowed_domains.covers(host, port))

    def check_domain(self, host: str, port: int) -> None:
        if not self.allows_domain(host, port):
            setting = "is in BLOCKED_DOMAINS" if self.is_blocked(host, port) else "is not in ALLOWED_DOMAINS"
            raise Refused(f"{host} {setting}, so this server does not read it.", Remedy.OTHER_SOURCE)

    def allows_address(self, host: str, port: int, address: Address) -> bool:
        listed = self.allowed_private_hosts.lists
        return not why_not_public(address) or listed(host, port) or listed(str(unwrapped(address)), port)

    def check_addresses(self, host: str, port: int, addresses: Iterable[Address]) -> None:
        for address in addresses:
            if not self.allows_address(host, port, address):
                raise _refusal(host, port, address)

    def admits(self, peers: Iterable[Peer]) -> bool:
        """Whether a stored page from these peers is one that this server could have read itself."""
        return all(
            self.allows_domain(host, port) and (not address or self.allows_address(host, port, ip_address(address)))
            for host, port, address in peers
        )


def check_redirect(visited: Sequence[Url], target: Url, cross_domain: bool) -> None:
    if len(visited) > MAX_REDIRECTS:
        fault = "redirects in a loop" if target.href in (url.href for url in visited) else "redirects too often"
        raise Refused(f"{visited[0].host} {fault} (the limit is {MAX_REDIRECTS}).", Remedy.OTHER_SOURCE)
    if not cross_domain and not is_same_site(visited[-1], target):
        fragment = f"#{quote(target.fragment, safe='/=:')}" if target.fragment else ""
        whole = f"{target.href}{fragment}"
        raise Refused(
            f"{visited[-1].host} redirects to another domain.", f"To read it, call web_fetch with url {whole}"
        )


def allowing_entry(host: str, port: int) -> str:
    return f"To allow it, the user can add {host_and_port(host, port)} to ALLOWED_PRIVATE_HOSTS."


def _refusal(host: str, port: int, address: Address) -> Refused:
    if literal_address(host):
        return Refused(f"Refused: {host} is {why_not_public(address)}.", allowing_entry(host, port))
    answer = f"Refused: {host} resolves to {address}"
    if not is_local_name(host):
        if unwrapped(address) in FAKE_IP_RANGE:
            return Refused(
                f"{answer}, which means a fake-IP proxy such as Clash or Surge.",
                f"The user can set HTTPS_PROXY and HTTP_PROXY to that proxy, or add {FAKE_IP_RANGE} to "
                "ALLOWED_PRIVATE_HOSTS.",
            )
        blocked = f"{answer}, which suggests a blocking or poisoned DNS resolver."
        if is_poisoned(address):
            return Refused(blocked, "It can be read only at an https:// address, through a proxy (HTTPS_PROXY).")
        if unwrapped(address).is_loopback or unwrapped(address).is_unspecified:
            return Refused(blocked, "Use another source, or another resolver.")
    return Refused(f"{answer}, {why_not_public(address)}.", allowing_entry(host, port))
