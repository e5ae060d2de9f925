"""20,000 mixed calls with faults and cancellations: memory, descriptors and processes along the way."""

import random
import time

from tests.support.search import searxng_listing
from tests.support.site import Site

from .bench import Bench, come_to_rest
from .samples import FORMATS, sentence
from .stand_ins import ENDLESS, issue_url, start_stand_ins

_CALLS, _AT_ONCE, _REPORTS = 20_000, 8, 5


def run(bench: Bench) -> None:
    site, draw = bench.enter_context(Site()), random.Random(2)
    good = [bench.add(f"{count}.{name}", make(count)) for name, make in FORMATS.items() for count in (3, 40)]
    faults = [
        site.route("/hangs", lambda visit: visit.hang(2)),
        site.route("/drops", lambda visit: visit.hang(0)),
        site.redirect("/loop", "/loop"),
        site.redirect("/private", "http://127.0.0.2/"),
        site.add("/busy", "", status=503),
        site.add("/damaged", b"%PDF-1.7 and no more"),
    ]
    searxng_listing(site, [*faults[1:3], *good])
    limits = {"FETCH_TIMEOUT": 1000, "CACHE_MAX_SIZE": 10**7, "LIBRARY_MAX_SIZE": 3 * 10**7}
    good += map(issue_url, (3, 40))
    faults += map(issue_url, (ENDLESS, 404))
    stand_ins = start_stand_ins(bench, 3, 40, ENDLESS)
    server = bench.enter_context(bench.server(SEARXNG_URL=site.url, **limits, **stand_ins))
    kinds = {
        lambda: ("web_fetch", {"url": bench.unseen(draw.choice(good))}): 400,
        lambda: ("web_fetch", {"url": draw.choice(good), "query": sentence(draw, 3)}): 200,
        lambda: ("web_fetch", {"url": draw.choice(good), "mode": draw.choice(["full", "outline", "links"])}): 100,
        lambda: ("web_fetch", {"url": bench.unseen(draw.choice(faults))}): 100,
        lambda: ("web_fetch", {"url": draw.choice(good), "moreUrls": draw.sample([*good, *faults], 3)}): 40,
        lambda: ("web_fetch", {"url": draw.choice(good), "section": "part 2", "offset": draw.randrange(2) * 50}): 60,
        lambda: ("web_fetch", {"url": bench.unseen(f"{bench.url}/40.pdf"), "mode": "screenshot"}): 10,
        lambda: ("web_fetch", {"url": bench.unseen(f"{bench.url}/3.html"), "mode": "screenshot"}): 1,
        lambda: ("web_fetch", {"url": bench.unseen(f"{bench.url}/3.html"), "click": "20 #1"}): 1,
        lambda: ("web_search", {"query": sentence(draw, 3)}): 80,
        lambda: ("web_search_and_fetch", {"query": sentence(draw, 3)}): 50,
        lambda: ("web_recall", {"query": sentence(draw, 3)}): 30,
        lambda: ("web_crawl", {"url": bench.unseen(good[0]), "maxPages": 3}): 5,
    }
    waiting, internal_errors = set(), 0
    for number in range(1, _CALLS + 1):
        waiting.add(server.start(*draw.choices(list(kinds), list(kinds.values()))[0]()))
        if draw.random() < 0.05:
            server.notify("notifications/cancelled", {"requestId": (cancelled := draw.choice(sorted(waiting)))})
            waiting.remove(cancelled)
        is_report = number % (_CALLS // _REPORTS) == 0
        while len(waiting) > (0 if is_report else _AT_ONCE):
            waiting.discard((message := server.receive())["id"])
            internal_errors += "internal error" in str(message)[:400]
        if is_report:
            come_to_rest(server)
            time.sleep(20)
            family = server.family()
            descriptors = sum(process.num_fds() for process in family)
            print(
                f"{number} calls: {server.megabytes():.0f} MB, {descriptors} descriptors, {len(family)} processes, "
                f"{internal_errors} internal errors",
                flush=True,
            )
