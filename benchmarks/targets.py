"""Start-up, idle memory, reading from the cache, and a site that hangs."""

import time
from statistics import median

from tests.support.client import COMMAND, environment
from tests.support.search import searxng_listing
from tests.support.site import Site

from .bench import Bench, come_to_rest, median_ms, seconds
from .clients import FLOOR, Stdio
from .peers import real_pages
from .samples import html


def run(bench: Bench) -> None:
    starts = {"ours": [], "bare": []}
    for _ in range(15):
        for name, command in (("ours", COMMAND), ("bare", FLOOR)):
            with Stdio(command, environment(bench.settings())) as server:
                starts[name].append(server.start_seconds * 1000)
    ours, bare = (median(times) for times in starts.values())
    print(f"start-up to tools/list: {ours:.0f} ms, {ours / bare:.2f}× a bare SDK server's")

    site = bench.enter_context(Site())
    server = bench.enter_context(bench.server(SEARXNG_URL=site.url))
    before = server.megabytes()
    server.call_many("web_fetch", ({"url": url} for url in real_pages(bench)), 4)
    come_to_rest(server)
    time.sleep(20)
    print(f"idle, summed PSS: {before:.0f} MB after one page, {server.megabytes():.0f} MB after 200")

    floor = bench.enter_context(Stdio(FLOOR))
    stdtypes = f"{bench.url}/share/doc/python3.11/html/library/stdtypes.html"
    server.call("web_fetch", {"url": stdtypes})
    for name, arguments in (("paging", {"offset": 60_000}), ("a section", {"section": "str.split"})):
        come_to_rest(server)
        call = {"url": stdtypes} | arguments
        same = {"size": len(server.call("web_fetch", call).encode())}
        taken = median_ms(server.call, "web_fetch", [call] * 300)
        print(
            f"{name} from the cache: {taken:.2f} ms, "
            f"{taken / median_ms(floor.call, 'reply', [same] * 300):.2f}× a bare reply"
        )

    page, first, second = bench.add("megabyte.html", html(900)), [], []
    for _ in range(7):
        come_to_rest(server)
        url = bench.unseen(page)
        first.append(seconds(server.call, "web_fetch", {"url": url}))
        server.call("web_fetch", {"url": url, "query": "part 17"})
        second.append(seconds(server.call, "web_fetch", {"url": url, "query": "pump key of part 800"}))
    print(
        f"second query on a 1 MB page: {median(second) * 1000:.1f} ms, "
        f"{median(second) / median(first):.2f}× its first fetch"
    )

    results = [bench.add(f"result{number}.html", html(3**number)) for number in range(1, 5)]
    searxng_listing(site, [site.route("/hangs", lambda visit: visit.hang(20)), *results])
    started = time.perf_counter()
    pages = server.call("web_search_and_fetch", {"query": "part 2"}).count("</page-")
    print(f"search-and-fetch with one result hanging: {pages} pages in {time.perf_counter() - started:.1f} s")
