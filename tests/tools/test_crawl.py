import gzip
import re
import sqlite3
from contextlib import closing

import pytest

from tests.support.client import eventually, over_stdio, run_command
from tests.support.programs import need_path
from tests.support.site import PROSE, article
from web_fetch_mcp.crawl import crawler, frontier
from web_fetch_mcp.tools import call_tool
from web_fetch_mcp.tools.base import Call


def page(title, *links):
    return article(title, f"<p>{PROSE} About {title}.</p>" + "".join(f'<a href="{link}">{link}</a> ' for link in links))


def any_page(visit):
    visit.answer(page(visit.path))


def read_paths(reply, site):
    assert not reply.is_error, reply.text
    listed = reply.text.partition("Read:\n")[2].partition("\n\n")[0]
    return re.findall(rf"\({re.escape(site.url)}(\S+)\)", listed)


def sitemap(kind, *urls):
    return f"<{kind}>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</{kind}>"


def test_pages_come_from_every_source_and_stay_in_scope(server, site, new_site):
    other, site.fallback = new_site(), any_page
    links = (
        "/docs/linked",
        "/docs/linked#top",
        "/docs/closed",
        "/blog/",
        "/docs/logo.png",
        "/docs/moved",
        "/docs/gone",
        f"{other.url}/docs/",
    )
    site.add("/docs", page("Start", *links))
    site.add("/robots.txt", f"User-agent: *\nDisallow: /docs/closed\nSitemap: {site.url}/index.xml\n", "text/plain")
    site.add("/index.xml", sitemap("sitemapindex", f"{site.url}/part.xml.gz", f"{site.url}/index.xml"), "text/xml")
    site.add(
        "/part.xml.gz",
        gzip.compress(sitemap("urlset", f"{site.url}/docs/mapped?a=1&amp;b=2", f"{site.url}/shop").encode()),
        "application/gzip",
    )
    site.add("/llms.txt", "# Site\n\n- [Listed](/docs/listed.md)\n- [Again](/docs/linked.md)\n", "text/plain")
    site.redirect("/docs/moved", "/blog/moved")
    site.add("/docs/gone", "", status=404)
    progress = []
    reply = server.call("web_crawl", url=f"{site.url}/docs", progress=progress)
    assert sorted(read_paths(reply, site)) == ["/docs", "/docs/linked", "/docs/listed.md", "/docs/mapped?a=1&b=2"]
    assert all(
        part in reply.text for part in ("Nothing remains.", "robots.txt disallows 1.", "HTTP 404", "redirects out of")
    )
    assert PROSE not in reply.text
    assert not {visit.path for visit in site.visits} & {
        "/docs/closed",
        "/blog/",
        "/blog/moved",
        "/shop",
        "/docs/logo.png",
    }
    assert other.connections == 0
    assert progress[-1][0] == 4
    assert server.call("web_recall", query="mapped", site=site.url).pages


def test_a_crawl_lists_ranks_and_carries_on_in_another_process(store, site):
    names = [f"topic-{letter}" for letter in "abcdefgh"] + ["priming-the-pump"]
    site.fallback, url = any_page, site.add("/", page("Start", *names))
    with over_stdio(store) as server:
        listed = server.call("web_crawl", url=url, maxPages=0)
        assert (read_paths(listed, site), listed.text.count("\n- ")) == ([], 10)
        best = server.call("web_crawl", url=url, maxPages=1, query="how to prime")
        assert read_paths(best, site) == ["/priming-the-pump"]
        assert "9 remain" in best.text
    done = run_command(store, "crawl", url, "--max-pages", "1000")
    assert "Read 9 pages" in done.stdout
    assert "10 in all. Nothing remains." in done.stdout
    assert " pages" in done.stderr
    assert all(site.count(f"/{name}") == 1 for name in names)


def test_a_redirect_into_the_folder_does_not_narrow_the_crawl(server, site):
    site.fallback = any_page
    site.add("/docs/start/intro/", page("Intro", "/docs/api/", "/blog/"))
    reply = server.call("web_crawl", url=site.redirect("/docs/", "/docs/start/intro/"))
    assert sorted(read_paths(reply, site)) == ["/docs/api/", "/docs/start/intro/"]


def test_a_cancelled_crawl_carries_on(server, site):
    site.route("/hangs", lambda visit: visit.hang())
    url, progress = site.add("/", page("Start", "/hangs")), []
    call = server.start("web_crawl", url=url, progress=progress)
    eventually(lambda: progress)
    call.cancel()
    assert "1 in all. 1 remain" in server.call("web_crawl", url=url, maxPages=0).text


def test_pages_do_not_time_out_while_they_wait_for_the_crawl_delay(start, site):
    site.add("/robots.txt", "User-agent: *\nCrawl-delay: 0.7\n", "text/plain")
    url = site.add("/", page("Start", *(site.add(f"/{name}", page(name)) for name in "abcde")))
    assert "Read 6 pages" in start(FETCH_TIMEOUT=2000).call("web_crawl", url=url).text


def test_endless_sites_end(server, site):
    def calendar(visit):
        year, month = map(int, visit.path.split("/")[2:4])
        visit.answer(page(visit.path, f"/calendar/{year + month // 12}/{month % 12 + 1:02}"))

    site.fallback = lambda visit: (
        calendar(visit) if "calendar/2" in visit.path else visit.answer(page(visit.path, "deeper/"))
    )
    site.route("/shop", lambda visit: visit.answer(page(visit.path, f"{visit.path}&x=1", f"{visit.path}&y=2")))
    reply = server.call(
        "web_crawl", url=site.add("/", page("Start", "/calendar/2026/01", "/shop?a=1", "/about")), maxPages=500
    )
    assert "Nothing remains" in reply.text
    assert "endless" in reply.text
    assert "/about" in read_paths(reply, site)
    assert len(site.visits) < 35


def test_an_unreachable_robots_txt_closes_the_site(server, site):
    site.add("/robots.txt", "", status=500)
    assert "robots.txt" in server.call("web_crawl", url=site.add("/", page("Start"))).error
    assert site.count("/") == 0


@pytest.mark.anyio
async def test_crawl_delay_is_kept_and_the_call_still_returns(services, site):
    site.add("/robots.txt", "User-agent: *\nCrawl-delay: 600\n", "text/plain")
    url = site.add("/", page("Start", "/a", "/b"))
    reply = await call_tool(Call(services, seconds=14), "web_crawl", {"url": url})
    assert "Read 1 page" in reply.text
    assert "asks for 600 s between pages. 2 remain" in reply.text
    assert [visit.path for visit in site.visits] == ["/robots.txt", "/"]


def test_all_of_the_python_manual(store, start, site):
    folder = need_path("/usr/share/doc/python3.11/html", "python3.11-doc")
    site.serve_folder(folder)
    assert "Nothing remains" in run_command(store, "crawl", f"{site.url}/index.html", "--max-pages", "1000").stdout
    assert {f"/library/{file.name}" for file in folder.glob("library/*.html")} <= {visit.path for visit in site.visits}
    server = start()
    for question, answer in (("cancel a coroutine after a timeout", "asyncio"), ("read a TOML file", "tomllib")):
        assert any(answer in page.header["url"] for page in server.call("web_recall", query=question).pages[:3])


def test_every_sitemap_is_read_whatever_its_type(server, site):
    parts = [
        site.add(f"/s{number}.xml", sitemap("urlset", f"{site.url}/p{number}?a=1&b=2"), "text/html")
        for number in range(40)
    ]
    index = sitemap("sitemapindex", *parts, f"{site.url}/lost.xml", "https://cdn.test/more.xml")
    site.add("/sitemap.xml", index.replace("<url>", f"<!-- <loc>{site.url}/old.xml</loc> --><url>", 1), "text/xml")
    reply = server.call("web_crawl", url=site.add("/", '<a href="/logo"><img src="logo.png"></a>'), maxPages=0).text
    assert all(part in reply for part in ("42 remain", "/p39?a=1&b=2", "lost.xml lists may be missing", "cdn.test"))
    assert site.count("/old.xml") == 0


def test_a_sitemap_as_long_as_the_protocol_allows(start, site):
    site.add("/sitemap.xml", sitemap("urlset", *(f"{site.url}/item/{number}" for number in range(50_000))), "text/xml")
    reply = start(MAX_RESPONSE_SIZE=10_000).call("web_crawl", url=site.add("/", page("Start")), maxPages=0)
    assert "50001 remain" in reply.text


@pytest.mark.anyio
async def test_links_that_do_not_fit_are_reported(services, site, monkeypatch):
    monkeypatch.setattr(frontier, "MAX_KNOWN", 3)
    site.fallback, url = any_page, site.add("/", page("Start", *"abcde"))
    reply = await call_tool(Call(services), "web_crawl", {"url": url})
    assert ("past the first 3 were left out" in reply.text, "Nothing remains" in reply.text) == (True, False)


@pytest.mark.anyio
async def test_sitemaps_that_never_end_are_reported(services, site, monkeypatch):
    monkeypatch.setattr(crawler, "_MAX_SITEMAPS", 8)
    site.fallback = lambda visit: visit.answer(sitemap("sitemapindex", f"{site.url}{visit.path}1"), "text/xml")
    reply = await call_tool(Call(services), "web_crawl", {"url": site.add("/", page("Start"))})
    assert "Only 8 sitemaps are read" in reply.text


def test_neither_a_secret_nor_a_forgotten_page_stays_in_a_crawls_state(store, site):
    site.fallback = any_page
    secret_links = f"<a href=/c?token=hunter2>C</a><a href=/magic-link/{'hunter2' * 3}>D</a>"
    url = site.add("/", page("Start", "/zqxjkv/index.html", "/b") + secret_links)
    assert "2 remain" in run_command(store, "crawl", url, "--max-pages", "2").stdout
    with closing(sqlite3.connect(store["STORE_DIR"] / "library.sqlite3")) as database:
        assert [
            "zqxjkv" in state and "hunter2" not in state for (state,) in database.execute("SELECT state FROM crawls")
        ] == [True]
        run_command(store, "forget", f"{site.url}/zqxjkv/index.html")
        assert database.execute("SELECT state FROM crawls").fetchall() == []


def test_links_lose_a_session_id_and_a_shell_is_named(server, site):
    site.fallback = any_page
    site.add("/app", '<nav><a href="/">Home</a></nav><div id="root"></div><script src="/app.js"></script>')
    reply = server.call("web_crawl", url=site.add("/", page("Start", "/app", f"/topic?t=1&sid={'0a' * 16}")))
    assert (sorted(read_paths(reply, site)), "useBrowser" in reply.text) == (["/", "/topic?t=1"], True)
