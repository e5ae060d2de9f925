"""Which URLs the readers take, and that no part of a URL can steer their requests."""

import asyncio
from contextlib import suppress
from urllib.parse import parse_qsl, quote, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from web_fetch_mcp.errors import WebFetchError
from web_fetch_mcp.read.sites.api import Api
from web_fetch_mcp.read.sites.catalog import site_by_host
from web_fetch_mcp.read.sites.plan import BadPath, address
from web_fetch_mcp.read.sites.quotas import Pauses
from web_fetch_mcp.web.urls import parse_url

RAW = "raw.githubusercontent.com/a/b/"
# The start of a URL, what may follow it, and the starts of all that its reader may ask for.
READERS = [
    ("github.com/a/b", "blob tree pull commit releases/tag", ("api.github.com/repos/a/b", RAW, "github.com/a/b/")),
    ("gitlab.com/a/b/-", "blob tree/main issues commit", ("gitlab.com/api/v4/projects/a%2Fb", "gitlab.com/a/b/-/")),
    ("codeberg.org/a/b", "src/branch pulls commit releases/tag", "codeberg.org/api/v1/repos/a/b"),
    ("gitee.com/a/b", "blob tree/main pulls", ("gitee.com/api/v5/repos/a/b", "gitee.com/a/b/")),
    ("huggingface.co/a/b", "blob blob/main", "huggingface.co/a/b/resolve/"),
    ("stackoverflow.com", "q q/7 a/7", "api.stackexchange.com/2.3/"),
    ("x.com/a", "status status/7", "publish.x.com/oembed?"),
    ("bsky.app/profile/a", "post", "public.api.bsky.app/xrpc/"),
]
texts = st.one_of(st.sampled_from(["7", "main", "files", "..", "../..", "%2e%2e", "a?b#c", "\\..", "²"]), st.text())


class RecordingApi(Api):
    """Notes each address that it is asked for, and has no network."""

    def __init__(self):
        self.asked, self.notes = [], []
        self.pauses = Pauses()

    def has_token(self, url):
        return False

    async def get(self, url, *_, **__):
        self.asked.append(parse_url(url).href.removeprefix("https://"))
        raise WebFetchError("No network.")


@pytest.mark.parametrize(("start", "views", "allowed"), READERS, ids=[reader[0] for reader in READERS])
@given(data=st.data(), parts=st.lists(texts, min_size=1, max_size=3))
def test_a_reader_asks_only_about_what_the_url_names(start, views, allowed, data, parts):
    view = data.draw(st.sampled_from(views.split()))
    url, api = parse_url(f"https://{start}/{view}/{'/'.join(quote(part, safe='') for part in parts)}"), RecordingApi()
    plan = site_by_host(url).plan(url)
    if plan and url.href.startswith(f"https://{start}/{view}/"):  # a plain `..` has made it another URL
        with suppress(WebFetchError):
            asyncio.run(plan.read(api))
    assert all(asked.startswith(allowed) for asked in api.asked)


@given(st.lists(texts.filter(bool), min_size=1, max_size=3), texts.filter(bool))
def test_the_parts_of_an_address_stay_text(parts, value):
    with suppress(BadPath):
        url = parse_url(address("https://api.test/repos", *parts, ref=value))
        assert (unquote(url.path), parse_qsl(url.query[1:])) == (f"/repos/{'/'.join(parts)}", [("ref", value)])


@pytest.mark.parametrize(
    "url",
    ["github.com.evil.test/a/b", "notgithub.com/a/b", "github.com:8443/a/b", "stackoverflow.com.evil.test/q/1"],
)
def test_a_host_that_only_looks_like_a_site_has_no_reader(url):
    assert site_by_host(parse_url(f"https://{url}")) is None
