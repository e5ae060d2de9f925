"""web_crawl: reads a site into the library, and lists what was read and what remains."""

import asyncio
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from ..text.markdown import link
from ..text.wording import counted, one_line
from ..web.urls import parse_typed_url
from .arguments import Arguments, UseBrowser, Words
from .base import Call, Reply, Tool

if TYPE_CHECKING:
    from ..crawl.crawler import Outcome

_MAX_PAGES = 500  # in a call that has a time limit
_SECONDS_TO_FINISH = 8


class CrawlArguments(Arguments):
    url: str = Field(description="The crawl stays on this host, under this folder.")
    max_pages: int = Field(30, ge=0, description="At most 500. 0 only lists the pages.")
    query: Words | None = Field(None, description="Read the most relevant pages first.")
    use_browser: UseBrowser = False


async def crawl(call: Call, arguments: CrawlArguments) -> Reply:
    from ..crawl.crawler import Crawler

    max_pages = arguments.max_pages if math.isinf(call.seconds) else min(arguments.max_pages, _MAX_PAGES)
    deadline = asyncio.get_running_loop().time() + min(call.seconds, 10**8) - _SECONDS_TO_FINISH
    crawler = Crawler(call.services, deadline, call.progress, use_browser=arguments.use_browser)
    outcome = await crawler.crawl(parse_typed_url(arguments.url), max_pages, arguments.query)
    room = call.services.settings.reply_size(None) - len(_summary(outcome).encode()) - 200
    failures = [f"{url}: {reason}" for url, reason in outcome.failed]
    upcoming = [_entry(page.label, page.url) for page in outcome.remaining]
    parts = (
        _summary(outcome),
        _listed("Read", [_entry(*page) for page in outcome.read], room // 2),
        _listed("Not stored", failures, room // 8),
        _listed("Remaining", upcoming, room // 16 if max_pages else room),
    )
    return Reply("\n".join(filter(None, parts)))


def _summary(outcome: "Outcome") -> str:
    frontier = outcome.frontier
    sentences = [
        f"Read {counted(len(outcome.read), 'page')} of {frontier.scope} into the library"
        + (f", {frontier.read_count} in all." if frontier.read_count > len(outcome.read) else "."),
        outcome.interruption,
        _what_remains(outcome),
        *frontier.gaps,
        f"robots.txt disallows {frontier.disallowed}." if frontier.disallowed else "",
        f"Skipped {counted(frontier.endless, 'link')} into what looks endless." if frontier.endless else "",
        "Search them with web_recall." if frontier.read_count else "",
    ]
    return " ".join(filter(None, sentences)) + "\n"


def _what_remains(outcome: "Outcome") -> str:
    frontier = outcome.frontier
    if frontier.pending or frontier.sitemaps:
        return f"{len(frontier.pending)} remain{', and sitemaps' if frontier.sitemaps else ''}: call again to carry on."
    return "Nothing else is known." if frontier.gaps else "Nothing remains."


def _entry(title: str, url: str) -> str:
    return link(one_line(title, 80), url) if title else url


def _listed(heading: str, entries: Sequence[str], room: int) -> str:
    lines: list[str] = []
    for entry in entries:
        room -= len(entry.encode()) + 3
        if room < 0:
            lines.append(f"- … and {len(entries) - len(lines)} more\n")
            break
        lines.append(f"- {entry}\n")
    return f"{heading}:\n{''.join(lines)}" if lines else ""


TOOL = Tool(
    "web_crawl",
    "Read a site or a manual into the local library, to search it with web_recall afterwards. Returns a list of "
    "pages, not their text. Takes up to 45 s; call again to carry on.",
    CrawlArguments,
    crawl,
    is_offered=lambda settings: settings.has_library,
)
