"""Where a query goes, and for how long its results are kept."""

import json
import time
from types import SimpleNamespace

import pytest

from tests.support.programs import free_port
from tests.support.search import searxng_listing
from web_fetch_mcp.search import caching, searcher

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"SEARCH_PROVIDERS": "brav"}, "SEARCH_PROVIDERS"),
        ({"SEARCH_PROVIDERS": "brave"}, "BRAVE_API_KEY is not set"),
        ({"SEARCH_PROVIDERS": "brave", "BRAVE_API_KEY": "密钥"}, "BRAVE_API_KEY: expected printable ASCII"),
        ({"SEARCH_PROVIDERS": "searxng"}, "SEARXNG_URL is not set"),
        ({"SEARXNG_URL": "ftp://searx.example"}, "SEARXNG_URL: expected a URL"),
        ({"SEARCH_ENGINES": "bing,google"}, "SEARCH_ENGINES"),
        ({"SEARCH_ENGINES": ","}, "SEARCH_ENGINES"),
        ({"SEARCH_FALLBACK": "perhaps"}, "SEARCH_FALLBACK"),
    ],
)
async def test_a_wrong_setting_sends_the_query_nowhere(in_process, proxy, settings, message):
    assert message in (await in_process(**settings)("pump"))["error"]
    assert proxy.asked == []


async def test_a_key_alone_turns_nothing_on(in_process, proxy):
    assert (await in_process(BRAVE_API_KEY="key", EXA_API_KEY="密钥", SEARCH_ENGINES="bing")("pump"))["results"]
    assert proxy.asked == [("CONNECT", "www.bing.com")]


async def test_a_query_goes_to_the_engines_only_if_the_user_allows_the_fallback(in_process, proxy):
    down = f"http://127.0.0.1:{free_port()}"
    assert "not answering" in (await in_process(SEARXNG_URL=down)("pump"))["error"]
    assert proxy.asked == []
    found = await in_process(SEARXNG_URL=down, SEARCH_FALLBACK="true")("pump")
    assert found["results"]
    assert "instead of SearXNG" in found["note"]


async def test_a_provider_that_hangs_leaves_time_for_the_next(in_process, site, monkeypatch):
    monkeypatch.setattr(searcher, "_EARLIER_PROVIDER_SECONDS", 0.1)
    site.route("/search", lambda visit: visit.hang())
    found = await in_process(SEARXNG_URL=site.url, SEARCH_FALLBACK="true")("pump")
    assert found["results"]
    assert "timed out" in found["note"]


async def test_results_that_never_end_get_a_note(in_process, site):
    def page(visit):
        results = [{"url": f"https://example.org/{visit.query['pageno']}"}]
        visit.answer(json.dumps({"results": results}), "application/json")

    site.route("/search", page)
    found = await in_process(SEARXNG_URL=site.url)("pump")
    assert (len(found["results"]), found["note"]) == (6, "Only 6 pages of results are read, so there may be more.")


@pytest.mark.parametrize(("is_partial", "life"), [(False, 300), (True, 60)])
async def test_how_long_results_are_kept(in_process, site, monkeypatch, is_partial, life):
    search = in_process(SEARXNG_URL=searxng_listing(site, ["https://example.org/"]), CACHE_TTL=300)
    if is_partial:
        reply = {"results": [{"url": "https://example.org/"}], "unresponsive_engines": [["beta", "timeout"]]}
        site.add("/search", json.dumps(reply), "application/json")
    start = time.time()
    for age, requests in ((0, 1), (life - 1, 1), (life + 1, 2)):
        monkeypatch.setattr(caching, "time", SimpleNamespace(time=lambda age=age: start + age))
        found = await search("pump", maxResults=1)
        assert (len(site.visits), "note" in found) == (requests, is_partial)
