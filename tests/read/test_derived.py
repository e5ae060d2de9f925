import pytest

from web_fetch_mcp.read import derived
from web_fetch_mcp.read.request import Request
from web_fetch_mcp.retrieval.ranking import rank
from web_fetch_mcp.web.urls import parse_url


@pytest.mark.anyio
async def test_what_is_worked_out_for_queries_counts_toward_a_memory_limit(services, site, monkeypatch):
    monkeypatch.setattr(derived, "_MAX_BYTES", 120_000)
    url = parse_url(site.add("/", f"{'pump valve ' * 60}\n\n" * 200, "text/plain"))
    page = await services.reader.read(Request.of(url, services.settings))
    pump, valve = [await services.derived.ranking(page, page.document, query) for query in ("pump", "valve")]
    assert await services.derived.ranking(page, page.document, "valve") is valve
    assert await services.derived.ranking(page, page.document, "pump") is not pump


@pytest.mark.anyio
async def test_a_query_is_answered_from_its_own_page_whatever_was_ranked_before(services, site):
    urls = [parse_url(site.add(f"/{word}", f"The {word} is here.", "text/plain")) for word in ("pump", "valve")]
    pump, valve = [await services.reader.read(Request.of(url, services.settings)) for url in urls]

    async def finds(page, query):
        return bool((await services.derived.ranking(page, page.document, query)).best)

    assert [await finds(pump, "pump"), await finds(pump, "valve"), await finds(valve, "valve")] == [True, False, True]
    await services.pool.run(rank, pump.document, "pump", 0, 5)  # the worker now has another index than is thought
    assert not await finds(valve, "pump")
