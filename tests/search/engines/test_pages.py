"""What each engine is asked, and how its pages are read."""

import pytest

from tests.support.search import NO_RESULTS, PAGES, WALLS, bing_page, duckduckgo_page, yahoo_page
from web_fetch_mcp.search.engines.base import Blocked, EngineFailed
from web_fetch_mcp.search.provider import Hit, Query
from web_fetch_mcp.search.providers.embedded import ENGINES

TRICKY = "https://example.org/C%23/a+b?q=a%26b&copy=1#part"
URL = "https://example.org/pump"
PUMP = Query("pump")


def urls(name, page, query=PUMP):
    return [hit.url for hit in ENGINES[name].parse(page, query)]


@pytest.mark.parametrize("name", ENGINES)
def test_addresses_and_text_are_not_corrupted(name):
    page = PAGES[name]([TRICKY], "Vec<T> 水泵", "A & B")
    assert ENGINES[name].parse(page, Query("水泵")) == [Hit("Vec<T> 水泵", TRICKY, "A & B", name)]


@pytest.mark.parametrize("name", ENGINES)
def test_no_hits_is_no_results_only_if_the_page_says_so(name):
    assert urls(name, NO_RESULTS[name]) == []
    with pytest.raises(Blocked, match="bot check"):
        urls(name, WALLS[name])


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize("page", ["", "[]", '{"feed": {"entry": [{}]}}', "<a href='/1'>How a CAPTCHA works</a>"])
def test_any_other_page_without_hits_is_a_failure(name, page):
    with pytest.raises(EngineFailed, match="no results that could be read"):
        urls(name, page, Query("captcha"))


def test_ads_are_dropped():
    ad = duckduckgo_page(["https://shop.example/"], "Pump").replace("web-result", "result--ad")
    assert urls("duckduckgo", ad + duckduckgo_page(["https://duckduckgo.com/y.js?ad=1", URL], "Pump")) == [URL]
    ad = f'<ol class="searchCenterTopAds"><li>{yahoo_page(["https://shop.example/"], "Pump")}</li></ol>'
    assert urls("yahoo", ad + yahoo_page(["https://www.bing.com/aclick?ld=1", URL], "Pump")) == [URL]
    ad = bing_page(["https://shop.example/"], "Pump").replace("b_algo", "b_ad")
    assert urls("bing", ad + bing_page(["https://www.bing.com/aclk?ld=1", "/videos/search", URL], "Pump")) == [URL]


@pytest.mark.parametrize(
    ("snippet", "shown", "published"),
    [
        ("Mar 3, 2026 · Text", "Text", "2026-03-03"),
        ("2026年3月3日\u2002·\u2002Text", "Text", "2026-03-03"),
        ("2 days ago · Text", "2 days ago · Text", ""),
        ("2026-03-03 is the last day · Text", "2026-03-03 is the last day · Text", ""),
    ],
)
@pytest.mark.parametrize("name", ["yahoo", "bing"])
def test_dates(name, snippet, shown, published):
    (hit,) = ENGINES[name].parse(PAGES[name]([URL], "Pump", snippet), PUMP)
    assert (hit.snippet, hit.published) == (shown, published)


def test_yahoos_country_hosts():
    page = f'<div class="algo"><h3><a href="{URL}" aria-label="Pumps"><span>example.org</span>Pumps</a></h3></div>'
    assert ENGINES["yahoo"].parse(page, PUMP) == [Hit("Pumps", URL, "", "yahoo")]


def test_baidus_control_characters_and_dates():
    page = f'{{"feed": {{"entry": [{{"title": "<em>水泵</em>", "url": "{URL}", "abs": "a\tb", "time": 1767200400}}]}}}}'
    assert ENGINES["baidu"].parse(page, PUMP) == [Hit("水泵", URL, "a\tb", "baidu", "2026-01-01")]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("how to install docker", "How to tie a tie"),
        ("best coffee in portland", "BEST: definition and meaning"),
        ("如何更换水泵的密封圈", "内存条的品牌排行"),
        ("pump site:example.net", "Example Domain"),
    ],
)
def test_bings_results_for_another_query_are_dropped(query, title):
    with pytest.raises(EngineFailed, match="another query"):
        urls("bing", bing_page(["https://example.net/"], title), Query(query))


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("installing dockers", "Install Docker"),
        ("如何更换水泵的密封圈", "水泵维修"),
        ("泵", "离心泵"),
        ("asyncio.TaskGroup", "Coroutines and TaskGroup"),
        ("site:example.net", "Anything"),
        ("git push --force", "Force a push"),
    ],
)
def test_bings_real_results_are_kept(query, title):
    assert urls("bing", bing_page(["https://example.net/"], title), Query(query)) == ["https://example.net/"]


def test_a_spelling_that_bing_corrects_is_no_decoy():
    page = f'<div id="sp_requery">Including results for <a>python</a>.</div>{bing_page([URL], "Python")}'
    assert urls("bing", page, Query("pyhton")) == [URL]


@pytest.mark.parametrize(
    ("text", "language", "region"),
    [
        ("pump", None, "wt-wt"),
        ("水泵", None, "cn-zh"),
        ("水のポンプ", None, "jp-jp"),
        ("pump", "en", "us-en"),
        ("pump", "en-GB", "uk-en"),
        ("pump", "ko-KR", "kr-kr"),
        ("pump", "zh-TW", "tw-tzh"),
        ("pump", "zh-HK", "hk-tzh"),
        ("pump", "zh-SG", "cn-zh"),
        ("pump", "fr-CA", "ca-fr"),
        ("pump", "uk", "ua-uk"),
        ("pump", "sw", "wt-wt"),
    ],
)
def test_duckduckgos_regions(text, language, region):
    assert ENGINES["duckduckgo"].parameters(Query(text, language=language), 1)["kl"] == region


def test_duckduckgo_gets_no_bang_and_no_query_that_it_refuses():
    sent = ENGINES["duckduckgo"].parameters(Query(r"\d css !important println! a!b ! c:\d"), 1)["q"]
    assert sent == r"'\d' css '!important' 'println!' 'a!b' '!' c:\d"
    with pytest.raises(EngineFailed, match="499 characters"):
        ENGINES["duckduckgo"].parameters(Query("a" * 500), 1)


def test_bing_gets_no_country_that_draws_decoys():
    assert ENGINES["bing"].parameters(Query("a", language="zh-CN"), 1) == {"q": "a", "setlang": "zh-hans"}
    assert ENGINES["bing"].parameters(Query("a", language="de-AT"), 1) == {"q": "a", "setlang": "de", "cc": "at"}


def test_baidus_time_range_and_domains():
    sent = ENGINES["baidu"].parameters(Query("水泵", "week", sites=("example.org",)), 1)
    start, end = map(int, sent["gpc"].removeprefix("stf=").removesuffix("|stftype=1").split(","))
    assert (end - start, sent["wd"], sent["rn"], sent["tn"]) == (7 * 86400, "水泵", "50", "json")
