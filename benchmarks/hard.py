"""Hostile input: how long each takes, the slowest small fetch beside it, and the peak of summed PSS."""

import json
import re
import time

from tests.support.pdfs import Sheet
from tests.support.site import PROSE, article

from .bench import Bench, come_to_rest
from .stand_ins import ENDLESS, issue_url, start_stand_ins

_MEGABYTES_5 = 5 * 2**20 - 200


def _crowded_pdf() -> bytes:
    """One page of 500,000 glyphs."""
    sheet = Sheet()
    sheet.setFont("Helvetica", 1)
    for row in range(500):
        sheet.drawString(10, 20 + 1.5 * row, "tiny pump " * 100)
    return sheet.body()


PAGES = {
    "nested.html": lambda: article("Nested", f"{'<div>' * 50_000}{PROSE}"),
    "spans.html": lambda: article("Spans", "<table>" + "<tr><td rowspan=65534 colspan=1000>x<td>y" * 5000),
    "unclosed.html": lambda: article("Unclosed", "".join(f"<p><b id={n}><i class={n}>x" for n in range(5000))),
    "paragraphs.html": lambda: "<p>tiny</p>" * (_MEGABYTES_5 // 11),
    "styles.html": lambda: article(
        "Styles",
        f"<style>{''.join(f'div .c{n} p{{display:none}}' for n in range(50_000))}</style>"
        + "".join(f"<div><div class=c{n * 9}><p>{PROSE}</div><p>{PROSE}</div>" for n in range(5000)),
    ),
    "headings.md": lambda: "# tiny\n\n" * (_MEGABYTES_5 // 8),
    "fences.md": lambda: "```\n" * (_MEGABYTES_5 // 4),
    "brackets.md": lambda: "[a](" * (_MEGABYTES_5 // 4),
    "posts.html": lambda: article(
        "Thread",
        "".join(
            f"<div class=comment><a class=author href=/u/{n}>user{n}</a> 2026-01-02<p>{PROSE}</p>" for n in range(5000)
        ),
    ),
    "nested.json": lambda: '{"a":' * 100_000 + "1" + "}" * 100_000,
    "aliases.yaml": lambda: "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(40)),
    "cycles.json": lambda: json.dumps(
        {
            "openapi": "3.1.0",
            "paths": {"/pumps": {"post": {"requestBody": {"$ref": "#/components/0"}}}},
            "components": {str(n): {"$ref": f"#/components/{(n + 1) % 20_000}"} for n in range(20_000)},
        }
    ),
    "glyphs.pdf": _crowded_pdf,
    "line.json": lambda: "[" * _MEGABYTES_5,
    "chinese.txt": lambda: "".join(chr(0x4E00 + n * n % 19_997) for n in range(_MEGABYTES_5 // 3)),
    "entries.rss": lambda: (
        f"<rss version='2.0'><channel>{'<item><description>x</description></item>' * 120_000}</channel></rss>"
    ),
}


def run(bench: Bench) -> None:
    small = bench.add("small.html", article("Small"))
    inputs = [(name, bench.add(name, make()), {}) for name, make in PAGES.items()]
    inputs.append(("endless API", issue_url(ENDLESS), start_stand_ins(bench, ENDLESS)))
    for name, url, settings in inputs:
        with bench.server(**settings) as server:
            for more in ({}, {"query": "tiny pump"}, *([{"section": "POST /pumps"}] if name == "cycles.json" else [])):
                started, slowest, memory, outcome = time.perf_counter(), 0, 0, None
                heavy = server.start("web_fetch", {"url": url} | more)
                while not outcome:
                    asked, light = time.perf_counter(), server.start("web_fetch", {"url": bench.unseen(small)})
                    while (message := server.receive())["id"] != light:
                        outcome = message["result"] if message["id"] == heavy else outcome
                    slowest = max(slowest, time.perf_counter() - asked)
                    memory = max(memory, server.megabytes())
                    time.sleep(0.02)
                verdict = (
                    outcome["content"][0]["text"][:60]
                    if outcome.get("isError")
                    else " ".join(["read", *re.findall(r"^note: (.{1,70})", outcome["content"][0]["text"], re.M)[:1]])
                )
                label = ", ".join([name, *more])
                print(
                    f"{label:23} {time.perf_counter() - started:4.1f} s, "
                    f"beside it {slowest * 1000:4.0f} ms, {memory:3.0f} MB: {verdict}",
                    flush=True,
                )
            come_to_rest(server)
