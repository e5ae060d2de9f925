"""Keyword recall as the library grows."""

import random
import sqlite3
from contextlib import closing

from .bench import Bench, come_to_rest, median_ms
from .samples import markdown, sentence


def run(bench: Bench) -> None:
    server = bench.enter_context(bench.server(STORE_DIR=bench.folder / "growing"))
    draw = random.Random(1)
    questions = [{"query": sentence(draw, draw.randint(2, 6))} for _ in range(200)]
    # A page of 20 sections has about 55 passages.
    pages, times = 0, []
    for wanted in (10_000, 100_000):
        urls = [bench.add(f"{seed}.md", markdown(20, seed)) for seed in range(pages, wanted // 55)]
        pages += len(urls)
        server.call_many("web_fetch", ({"url": url} for url in urls), 4)
        come_to_rest(server)
        with closing(sqlite3.connect(bench.folder / "growing/library.sqlite3")) as database:
            (passages,) = database.execute("SELECT count(*) FROM passages").fetchone()
        times.append(median_ms(server.call, "web_recall", questions))
        print(f"{passages} passages: median {times[-1]:.1f} ms, {times[-1] / times[0]:.1f}× the first")
