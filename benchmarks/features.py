"""Every feature through every interface: median milliseconds, and times the floor's for the same I/O."""

import itertools
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from tests.support import pdfs
from tests.support.client import run_command
from tests.support.programs import free_port, http_server, listening

from .bench import Bench, come_to_rest, median_ms
from .clients import FLOOR, Failed, Http, Stdio
from .samples import FORMATS, sections
from .stand_ins import comments, issue_url, start_stand_ins

Feature = tuple[str, str, Callable[[], dict], list[str]]  # a name, a tool, its arguments, and what it downloads
_SIZES = {"small": 5, "large": 500}
_BARE_COMMAND = "import sys, httpx2\nwith httpx2.Client() as client: [client.get(url) for url in sys.argv[1:]]"


def features(bench: Bench) -> Iterator[Feature]:
    def uncached(url: str, **more: object) -> Callable[[], dict]:
        return lambda: {"url": bench.unseen(url)} | more

    for name, make in FORMATS.items():
        for size, count in _SIZES.items():
            url = bench.add(f"{size}.{name}", make(count))
            yield f"{name}, {size}", "web_fetch", uncached(url), [url]
    for size in ("small", "large"):
        url = f"{bench.url}/{size}.html"
        yield f"query, {size}", "web_fetch", uncached(url, query="part 3"), [url]
        yield f"query, {size}, cached", "web_fetch", partial(dict, url=url, query="part 3"), []
        yield f"section, {size}, cached", "web_fetch", partial(dict, url=url, section="part 3"), []
    pdf, data, small = (f"{bench.url}/{name}" for name in ("large.pdf", "large.json", "small.html"))

    def one_page() -> dict:
        time.sleep(2)  # the rest of the last file is still being converted
        return {"url": f"{bench.unseen(pdf)}#page=250"}

    yield "one page of 500, pdf", "web_fetch", one_page, [pdf]
    yield (
        "screenshot of a pdf page",
        "web_fetch",
        uncached(f"{bench.url}/small.pdf", mode="screenshot"),
        [f"{bench.url}/small.pdf"],
    )
    yield "one value, json, large", "web_fetch", uncached(data, section=sections(500)[-1][0]), [data]
    yield (
        "ten urls",
        "web_fetch",
        lambda: {"url": bench.unseen(small), "moreUrls": [bench.unseen(small) for _ in range(9)]},
        [small] * 10,
    )
    numbers = itertools.count()
    pages = [bench.add(f"result{number}.html", FORMATS["html"](10 + 10 * number)) for number in range(10)]

    def new_search() -> dict:
        results = [{"url": bench.unseen(url), "title": "Result", "content": "A snippet. " * 15} for url in pages]
        bench.add("search", json.dumps({"results": results}))
        return {"query": f"part {next(numbers) % 9} {next(numbers)}"}

    yield "search", "web_search", new_search, [f"{bench.url}/search"]
    yield "search-and-fetch", "web_search_and_fetch", new_search, [f"{bench.url}/search", *pages[:3]]
    manual = "share/doc/postgresql-doc-15/html"

    def new_site() -> dict:
        return {"url": f"{bench.url}/copy{next(numbers)}/{manual}/index.html"}

    yield "crawl, 30 pages", "web_crawl", new_site, [f"{bench.url}/{manual}/sql.html"] * 30
    yield "recall", "web_recall", partial(dict, query="how to install from source"), []
    yield "browser, small", "web_fetch", uncached(small, useBrowser=True), [small]
    yield "screenshot, small", "web_fetch", uncached(small, mode="screenshot"), [small]
    button = bench.add("button.html", FORMATS["html"](5) + "<button onclick='this.remove()'>More</button>")
    yield "click, small", "web_fetch", uncached(button, click="more"), [button]

    def new_scan() -> dict:  # recognised text is kept by the file's checksum
        picture = pdfs.scan([f"Pump {(number := next(numbers))} runs dry."] * 10)
        return {"url": bench.add(f"scan{number}.pdf", pdfs.encoded(picture, "PDF"))}

    yield "scan, one page", "web_fetch", new_scan, [f"{bench.url}/small.pdf"]


def features_on_stand_ins(bench: Bench) -> Iterator[Feature]:
    for size, count in _SIZES.items():
        downloads = [bench.add(f"comments{count}.json", json.dumps(comments(count)))]
        yield f"GitHub issue, {size}", "web_fetch", partial(dict, url=issue_url(count), fresh=True), downloads
    numbers = itertools.count()

    def new_query() -> dict:
        time.sleep(1)  # each engine is asked at most once a second
        return {"query": f"pump {next(numbers)}"}

    yield "embedded search", "web_search", new_query, [bench.add("results", "")] * 3


def on_the_command_line(settings: dict, tool: str, arguments: dict) -> str:
    words = [tool.removeprefix("web_"), arguments.pop("url", None) or arguments.pop("query")]
    for name, value in arguments.items():
        flag = "--use-browser" if name == "useBrowser" else f"--{name}"
        words += value if name == "moreUrls" else [flag] if value is True else [flag, value]
    words += ["--output", os.devnull] if "screenshot" in words else []
    if (done := run_command(settings, *words)).returncode:
        raise Failed(done.stderr)
    return done.stdout


def bare_command(_: str, arguments: dict) -> str:
    return subprocess.check_output([sys.executable, "-c", _BARE_COMMAND, *arguments["urls"]], text=True)


def run(bench: Bench) -> None:
    print(f"{'':24}{'stdio':>16}{'HTTP':>16}{'command line':>16}")
    time_features(bench, features(bench), {"SEARXNG_URL": bench.url})
    time_features(bench, features_on_stand_ins(bench), start_stand_ins(bench, *_SIZES.values()))


def time_features(bench: Bench, timed: Iterator[Feature], settings: dict[str, object]) -> None:
    enter, floor_port = bench.enter_context, free_port()
    enter(listening([*FLOOR, floor_port], floor_port))
    served = enter(http_server(bench.settings(**settings), stderr=subprocess.DEVNULL))
    stdio = enter(bench.server(**settings))
    interfaces = [
        (stdio.call, enter(Stdio(FLOOR)).call, 15),
        (Http(served.port).call, Http(floor_port).call, 15),
        (partial(on_the_command_line, bench.settings(**settings)), bare_command, 3),
    ]
    for name, tool, arguments, downloads in timed:
        row = f"{name:24}"
        for ours, floor, repeats in interfaces[: 2 if tool == "web_search_and_fetch" else 3]:
            same = {"size": len(ours(tool, arguments()).encode()), "urls": downloads}
            come_to_rest(stdio)
            taken = median_ms(ours, tool, (arguments() for _ in range(repeats)))
            row += f"{taken:9.1f} {taken / median_ms(floor, 'reply', [same] * repeats):5.1f}×"
        print(row, flush=True)
