"""Which addresses are public unicast."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_network

from ..web.hosts import Address

FAKE_IP_RANGE = ip_network("198.18.0.0/15")
# What sing-box and mihomo hand out beside a fake IPv4 address.
FAKE_IP6_RANGES = (ip_network("fc00::/18"), ip_network("fdfe:dcba:9876::/48"))

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Ranges that `is_global` lets through on some Python versions, and Azure's host agent.
_ALSO_RESERVED = [
    ip_network(text) for text in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16", "2001::/23", "3fff::/20")
]
_TEREDO = ip_network("2001::/32")
_CARRIER_NAT = ip_network("100.64.0.0/10")


def unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 address stands for, if it stands for one."""
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return IPv4Address(int(address) & 0xFFFFFFFF)
        return address.ipv4_mapped or address.sixtofour or address
    return address


def is_poisoned(address: Address) -> bool:
    """Whether it is an answer that censoring resolvers forge, and that no site has."""
    return address.is_unspecified or address in _TEREDO


@lru_cache(1024)
def why_not_public(address: Address) -> str | None:
    address = unwrapped(address)
    if address.is_loopback:
        return "a loopback address"
    if address.is_link_local:
        return "a link-local address"
    if address.is_multicast:
        return "a multicast address"
    if address in _CARRIER_NAT:
        return "a carrier-grade NAT address"
    if not address.is_global:
        return "a private address"
    is_unassigned = address.version == 6 and address not in _GLOBAL_UNICAST
    if is_unassigned or any(address in network for network in _ALSO_RESERVED):
        return "a reserved address"
    return None
