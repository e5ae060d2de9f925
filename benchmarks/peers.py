"""An uncached fetch of real pages, beside mcp-searxng and the floor."""

import json
import lzma
import os
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from statistics import median, quantiles

from tests.support.site import PROSE, article

from .bench import DOCS, Bench, come_to_rest, median_ms, seconds
from .clients import FLOOR, Stdio

_PAGES, _ROUNDS, _CALLERS = 200, 3, 32


def real_pages(bench: Bench) -> list[str]:
    if bench.corpus:
        pages = []
        for path in sorted(bench.corpus.glob("pages/*.xz")):
            with lzma.open(path, "rb") as lines:
                pages += lines
        texts = [json.loads(line)["html"] for line in random.Random(8).sample(pages, _PAGES)]
    else:
        texts = [path.read_bytes() for path in sorted(DOCS.glob("python3.11/html/library/*.html"))[:_PAGES]]
    return [bench.add(f"real/{number}.html", text) for number, text in enumerate(texts)]


def run(bench: Bench) -> None:
    urls = real_pages(bench)
    ours = bench.enter_context(bench.server())
    servers = {
        "ours": (ours, "web_fetch", lambda url: {"url": url}),
        "floor": (bench.enter_context(Stdio(FLOOR)), "reply", lambda url: {"urls": [url], "size": 8000}),
    }
    if bench.peer:
        settings = {"MCP_HTTP_ALLOW_PRIVATE_URLS": "true", "SEARXNG_URL": bench.url}
        settings |= {"MCP_TOOL_RATE_MAX": "10000", "MCP_TOOL_MAX_IN_FLIGHT": "64"}  # or it refuses most calls
        peer = bench.enter_context(Stdio(bench.peer, os.environ | settings))
        servers["mcp-searxng"] = (peer, "web_url_read", lambda url: {"url": url})
    times, rates = defaultdict(list), defaultdict(list)
    for server, tool, arguments in servers.values():
        server.call(tool, arguments(bench.unseen(urls[0])))
        server.call_many(tool, (arguments(bench.unseen(url)) for url in urls[:50]), 1)
    for _ in range(_ROUNDS):
        # In turns of a whole round, so that our background work falls on us and not on the peer.
        for name, (server, tool, arguments) in servers.items():
            come_to_rest(ours)
            times[name] += [seconds(server.call, tool, arguments(bench.unseen(url))) * 1000 for url in urls]
            come_to_rest(ours)
            calls = [arguments(bench.unseen(url)) for url in urls * 2]
            rates[name].append(len(calls) / seconds(server.call_many, tool, calls, _CALLERS))
    figures = {name: (median(times[name]), quantiles(times[name], n=20)[-1], median(rates[name])) for name in servers}
    our_middle, our_tail, our_rate = figures["ours"]
    for name, (middle, tail, rate) in figures.items():
        print(
            f"{name:12} median {middle:5.1f} ms ({middle / our_middle:.2f}× ours), p95 {tail:5.1f} ms "
            f"({tail / our_tail:.2f}× ours), {rate:4.0f} pages/s "
            f"with {_CALLERS} callers (ours is {our_rate / rate:.2f}×), "
            f"{servers[name][0].errors} errors"
        )
    small = bench.add("small.html", article("Small", f"<p>{PROSE}</p>" * 3))
    for name, (server, tool, arguments) in servers.items():
        come_to_rest(ours)
        print(f"{name:12} three paragraphs {median_ms(server.call, tool, map(arguments, _paced(bench, small))):.1f} ms")


def _paced(bench: Bench, url: str) -> Iterator[str]:
    """With a pause before each call, as in real use, where the processor's caches are cold."""
    for _ in range(_PAGES):
        time.sleep(0.01)
        yield bench.unseen(url)
