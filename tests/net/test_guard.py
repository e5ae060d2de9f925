"""The guard's verdicts, with a stand-in resolver and connector: nothing here opens a socket."""

from ipaddress import IPv4Address, ip_address, ip_network

import httpcore2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from web_fetch_mcp.errors import Refused, Unreachable
from web_fetch_mcp.net.guard import Guard
from web_fetch_mcp.net.policy import Peer, Policy, check_redirect
from web_fetch_mcp.net.proxies import Proxies
from web_fetch_mcp.settings import Settings
from web_fetch_mcp.web.urls import parse_typed_url, parse_url

pytestmark = pytest.mark.anyio
PUBLIC, PUBLIC6 = "93.184.216.34", "2606:2800:220:1::1"
PROXY = "http://127.0.0.1:7890"


class Connector(httpcore2.AsyncNetworkBackend):
    def __init__(self, broken=()):
        self.dialled, self.broken = [], broken

    async def connect_tcp(self, host, port, **_):
        self.dialled.append(host)
        if host in self.broken:
            raise httpcore2.ConnectError
        return httpcore2.AsyncMockStream([])


def guard_with(*answers, broken=(), **environment):
    """Each look-up gets the next answer."""
    remaining = list(answers)

    async def resolve(_):
        return [ip_address(address) for address in remaining.pop(0).split()]

    settings = Settings.load(environment)
    policy = Policy(settings.allowed_domains, settings.blocked_domains, settings.allowed_private_hosts)
    return Guard(policy, Proxies(settings), resolve, Connector(broken))


@pytest.mark.parametrize(
    "address",
    [
        "10.0.0.1",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.169.254",
        "100.64.0.1",
        "100.100.100.200",
        "224.0.0.1",
        "240.0.0.1",
        "255.255.255.255",
        "192.0.0.192",
        "192.0.2.1",
        "168.63.129.16",
        "0.1.2.3",
        "fe80::1",
        "fec0::1",
        "fd00:ec2::254",
        "ff02::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::a00:1",
        "64:ff9b:1::1",
        "2002:a00:1::",
        "2001:db8::1",
    ],
)
async def test_one_private_answer_refuses_the_name(address):
    guard = guard_with(f"{PUBLIC} {address}")
    with pytest.raises(Refused, match=r"add example\.org:443 to ALLOWED_PRIVATE_HOSTS"):
        await guard.connect_tcp("example.org", 443)
    assert guard.connector.dialled == []


@pytest.mark.parametrize("address", [PUBLIC, PUBLIC6, "64:ff9b::5db8:d822"])
async def test_dials_the_address_that_was_checked(address):
    guard = guard_with(address, "10.0.0.1")
    await guard.connect_tcp("rebinding.example.org", 80)
    assert guard.connector.dialled == [address]


async def test_a_broken_address_family_falls_back_to_the_other():
    guard = guard_with(f"{PUBLIC6} 2606:2800:220:1::2 {PUBLIC}", broken=[PUBLIC6])
    assert (await guard.connect_tcp("example.org", 80)).get_extra_info("checked_address") == PUBLIC


async def test_a_name_without_an_answer():
    with pytest.raises(Unreachable, match="no address in DNS"):
        await guard_with("").connect_tcp("example.org", 80)


@pytest.mark.parametrize(
    "entry", ["wiki.corp", "wiki.corp:8080", "10.0.0.0/8", "10.1.2.3:8080", "*.corp", "http://WIKI.corp/"]
)
async def test_allowed_private_hosts(entry):
    guard = guard_with("10.1.2.3", ALLOWED_PRIVATE_HOSTS=entry, HTTP_PROXY=PROXY)
    await guard.connect_tcp("wiki.corp", 8080)
    assert guard.connector.dialled == ["10.1.2.3"]
    direct = guard_with("10.1.2.3", ALLOWED_PRIVATE_HOSTS=entry, HTTP_PROXY=PROXY)
    assert await direct.proxy_for("http", "wiki.corp", 8080) is None


@pytest.mark.parametrize("entry", ["wiki.corp:80", "corp", "10.0.0.0/24", "10.1.2.3:80"])
async def test_an_entry_allows_no_more_than_it_says(entry):
    with pytest.raises(Refused):
        await guard_with("10.1.2.3", ALLOWED_PRIVATE_HOSTS=entry).connect_tcp("wiki.corp", 8080)


async def test_fake_ip_has_two_ways_out():
    answer = "198.18.0.7 fdfe:dcba:9876::7"
    with pytest.raises(Refused, match=r"fake-IP.*HTTPS_PROXY.*198\.18\.0\.0/15"):
        await guard_with(answer).connect_tcp("example.org", 443)
    assert await guard_with(answer, HTTPS_PROXY=PROXY).proxy_for("https", "example.org", 443) == PROXY
    allowing = guard_with(answer, ALLOWED_PRIVATE_HOSTS="198.18.0.0/15")
    await allowing.connect_tcp("example.org", 443)
    assert allowing.connector.dialled == ["198.18.0.7"]


@pytest.mark.parametrize("address", ["127.0.0.1", "::1", "0.0.0.0 127.0.0.1"])
async def test_a_loopback_answer_is_refused_behind_a_proxy_too_and_offers_no_entry(address):
    with pytest.raises(Refused, match="poisoned") as refusal:
        await guard_with(address, ALL_PROXY=PROXY).proxy_for("https", "example.org", 443)
    assert "ALLOWED_PRIVATE_HOSTS" not in str(refusal.value)


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "2001::6ca0:a3b", "2001:0:4136:e378:8000:63bf:f5ff:fffe"])
async def test_a_forged_answer_blocks_all_but_ordinary_https_through_a_proxy(address):
    guard = guard_with(address, address, ALL_PROXY=PROXY)
    assert await guard.proxy_for("https", "example.org", 443) == PROXY
    assert await guard.proxy_for_endpoint("https", "example.org", 443) == PROXY
    for scheme, host, port in (("http", "example.org", 80), ("https", "example.org", 8443), ("https", address, 443)):
        with pytest.raises(Refused):
            await guard.proxy_for(scheme, host, port)
    with pytest.raises(Refused, match=r"poisoned.*HTTPS_PROXY"):
        await guard.connect_tcp("example.org", 443)
    assert guard.connector.dialled == []


@pytest.mark.parametrize(
    ("host", "answer"),
    [
        ("10.0.0.1", ""),
        ("198.18.0.1", ""),
        ("nas", ""),
        ("printer.local", "198.18.0.9"),
        ("example.org", "198.18.0.1 10.0.0.1"),
    ],
)
async def test_a_proxy_is_no_way_into_the_private_network(host, answer):
    with pytest.raises(Refused):
        await guard_with(answer, ALL_PROXY=PROXY).proxy_for("http", host, 80)


@pytest.mark.parametrize(
    ("bypass", "proxy"),
    [
        ("", PROXY),
        ("*", None),
        (".example.org", None),
        ("<local>,*.example.org", None),
        ("ample.org,example.org:80", PROXY),
    ],
)
async def test_no_proxy(bypass, proxy):
    assert await guard_with("", https_proxy=PROXY, no_proxy=bypass).proxy_for("https", "www.example.org", 443) == proxy


async def test_a_private_endpoint_goes_direct_and_a_public_one_through_the_proxy():
    guard = guard_with("10.0.0.5", PUBLIC, ALL_PROXY=PROXY)
    assert await guard.proxy_for_endpoint("http", "search.example.org", 80) is None
    assert await guard.proxy_for_endpoint("https", "model.example.org", 443) == PROXY


@st.composite
def private_spellings(draw):
    network = draw(
        st.sampled_from(["127.0.0.0/8", "10.0.0.0/8", "192.168.0.0/16", "169.254.0.0/16", "100.64.0.0/10", "0.0.0.0/8"])
    )
    address = ip_network(network)[draw(st.integers(0, ip_network(network).num_addresses - 1))]
    number, count = int(address), draw(st.integers(1, 4))
    parts = [*address.packed[: count - 1], number % 256 ** (5 - count)]
    dotted = ".".join(draw(st.sampled_from(["{}", "0x{:x}", "0X{:X}", "0{:o}"])).format(part) for part in parts)
    halves = f"{number >> 16:x}:{number & 0xFFFF:x}"
    escaped = "".join(f"%{ord(character):02x}" for character in dotted)
    wide = dotted.translate({code: code + 0xFEE0 for code in range(0x30, 0x3A)} | {0x2E: "。"})
    wrapped = [
        f"[::ffff:{IPv4Address(number)}]",
        f"[::{halves}]",
        f"[64:ff9b::{halves}]",
        f"[2002:{halves}::1]",
        f"[::ffff:0:{halves}]",
    ]
    host = draw(st.sampled_from([dotted, f"{dotted}.", escaped, wide, *wrapped]))
    return draw(
        st.sampled_from(["http://{}/", "HTTPS:\\\\{}\\@example.org/", "{}:8080", "http:{}#@example.org"])
    ).format(host)


@given(private_spellings())
def test_no_spelling_of_a_private_address_passes(text):
    url = parse_typed_url(text)
    with pytest.raises(Refused):
        guard_with().policy.check_addresses(url.host, url.port, [ip_address(url.host)])


def test_domain_lists_cover_subdomains_and_blocked_wins():
    policy = guard_with(ALLOWED_DOMAINS="example.org, 例子.cn", BLOCKED_DOMAINS="ads.example.org").policy
    urls = ["docs.example.org", "EXAMPLE.org.", "例子.cn", "x.ads.example.org.", "notexample.org"]
    assert [policy.allows_domain(parse_typed_url(url).host, 443) for url in urls] == [True, True, True, False, False]


def test_a_stored_page_is_admitted_by_the_readers_own_policy():
    peers = [Peer("example.org", 443), Peer("wiki.corp", 80, "10.1.2.3")]
    assert guard_with(ALLOWED_PRIVATE_HOSTS="10.0.0.0/8").policy.admits(peers)
    assert not guard_with().policy.admits(peers)
    assert not guard_with(ALLOWED_PRIVATE_HOSTS="wiki.corp", BLOCKED_DOMAINS="example.org").policy.admits(peers)


@pytest.mark.parametrize(("source", "target"), [("a.co.uk", "b.co.uk"), ("a.github.io", "b.github.io")])
def test_redirects_stay_within_a_registrable_domain(source, target):
    check_redirect([parse_url(f"http://{source}")], parse_url(f"https://www.{source}"), False)
    with pytest.raises(Refused, match=f"url https://{target}/x#y$"):
        check_redirect([parse_url(f"https://{source}")], parse_url(f"https://{target}/x#y"), False)
