"""One call's share of a crawl."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from pydantic import TypeAdapter, ValidationError

from ..errors import HttpError, StoreError, Unreachable, WebFetchError
from ..net.chain import Chain
from ..net.urls import Url, is_same_site, parse_url, web_url
from ..page import Page
from ..request import Request
from ..services import Services
from .frontier import Frontier, Queue
from .links import Link, identity, listed_links, page_links

_AT_ONCE = 4
_MOST_LISTS = 30
_UNFINISHED_LIFE_SECONDS = 7 * 86_400
_STATE = TypeAdapter(Frontier)


@dataclass
class Outcome:
    frontier: Frontier
    read: list[tuple[str, str]] = field(default_factory=list)  # titles and URLs
    failed: list[tuple[str, str]] = field(default_factory=list)  # URLs and reasons
    remaining: list[Link] = field(default_factory=list)  # in the order in which they would be read
    interruption: str = ""


class Crawler:
    def __init__(
        self, services: Services, deadline: float, progress: Callable[[int, int, str], Awaitable[None]]
    ) -> None:
        assert services.library
        self._services = services
        self._library = services.library
        self._deadline = deadline
        self._progress = progress
        self._first_page: Page | None = None
        self._is_allowed: Callable[[str], bool] = lambda _: False

    async def crawl(self, start: Url, most_pages: int, query: str | None) -> Outcome:
        async with asyncio.timeout_at(self._deadline):
            frontier = await self._resume(start) or await self._begin(start)
            # This request also gives the guard its say on a crawl that another server began.
            rules = await self._services.robots.rules(parse_url(frontier.start))
        self._is_allowed = partial(self._services.robots.allows, rules)
        outcome = Outcome(frontier)
        try:
            now = asyncio.get_running_loop().time()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(now + (self._deadline - now) / (3 if most_pages else 1)):
                    await self._read_lists(frontier)
            async with asyncio.timeout_at(self._deadline):
                await self._read_pages(outcome, most_pages, Queue(frontier.pending, query))
        except TimeoutError:
            delay = self._services.robots.delay(rules)
            outcome.interruption = "Time ran out" + (
                f"; the site asks for {delay:g} s between pages." if delay else "."
            )
        finally:
            # A finished crawl is remembered only for as long as its pages are fresh; after that it starts anew.
            life = _UNFINISHED_LIFE_SECONDS if frontier.pending or frontier.lists else self._services.settings.cache_ttl
            await self._library.flush()
            if not self._library.fault:
                await self._library.save_crawl(start.href, _STATE.dump_json(frontier).decode(), life)
        if self._library.fault:
            raise StoreError(self._library.fault)
        queue = Queue(frontier.pending, query)
        outcome.remaining = [frontier.pending[queue.pop()[0]] for _ in frontier.pending]
        return outcome

    async def _resume(self, start: Url) -> Frontier | None:
        try:
            return _STATE.validate_json(await self._library.load_crawl(start.href) or "")
        except ValidationError:
            return None

    async def _begin(self, start: Url) -> Frontier:
        page = await self._services.reader.read(Request(start, cross_domain=False, obey_robots=True, needs_html=True))
        url = parse_url(page.url)
        # `/docs` may be a folder without its slash; the links of the page tell.
        scope = f"{url.origin}{url.path.rpartition('/')[0]}/"
        links = await self._links(page, scope)
        if any(link.url.startswith(f"{url.origin}{url.path}/") for link in links.values()):
            scope = f"{url.origin}{url.path}/"
            links = {key: link for key, link in links.items() if link.url.startswith(scope)}
        rules = await self._services.robots.rules(url)
        lists = [f"{folder}{name}" for name in ("llms.txt", "sitemap.xml") for folder in (scope, f"{url.origin}/")]
        frontier = Frontier(scope, page.url, list(dict.fromkeys([*lists, *rules.sitemaps])))
        frontier.pending[identity(url)] = Link(page.url, page.document.title, "")
        frontier.add(links, page.url, partial(self._services.robots.allows, rules))
        self._first_page = page
        return frontier

    async def _read_lists(self, frontier: Frontier) -> None:
        services, site = self._services, parse_url(frontier.start)
        while frontier.lists:
            url = web_url(frontier.lists[0], frontier.start)
            is_new = url and url.href not in frontier.lists_read and len(frontier.lists_read) < _MOST_LISTS
            if url and is_new and is_same_site(url, site):
                chain = Chain(services.network, url, self._deadline, {"Accept": "*/*"}, False, services.robots.permit)
                with suppress(WebFetchError):  # most sites lack most of these
                    download = await services.fetcher.in_time(url.host, lambda: "", chain.download())
                    assert download.source
                    links, further = await services.pool.run(listed_links, download.source, frontier.scope)
                    frontier.add(links, None, self._is_allowed)
                    folder = frontier.scope.removeprefix(site.origin).strip("/").partition("/")[0]
                    frontier.lists += sorted(further, key=lambda sitemap: folder not in sitemap)[:_MOST_LISTS]
                frontier.lists_read.append(url.href)
            del frontier.lists[0]

    async def _read_pages(self, outcome: Outcome, most_pages: int, queue: Queue) -> None:
        frontier = outcome.frontier
        running: dict[asyncio.Task[None], float] = {}  # with each page's relevance
        try:
            while not outcome.interruption:
                while queue and len(running) < min(_AT_ONCE, most_pages - len(outcome.read)):
                    if not queue.has_relevant and any(running.values()):
                        break  # a relevant page is on its way, and its links may be better than any here
                    key, relevance = queue.pop()
                    running[asyncio.create_task(self._read_page(outcome, queue, key, relevance))] = relevance
                if not running:
                    break
                finished, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in finished:
                    del running[task]
                    task.result()
                total = min(most_pages, len(outcome.read) + len(frontier.pending))
                await self._progress(len(outcome.read), total, f"{len(frontier.pending)} pages remain")
                if len(outcome.failed) > most_pages + 20:
                    outcome.interruption = "Too many pages failed."
        finally:
            for task in running:
                task.cancel()

    async def _read_page(self, outcome: Outcome, queue: Queue, key: str, relevance: float) -> None:
        frontier = outcome.frontier
        if not (link := frontier.pending.get(key)):
            return  # another page redirected to it
        try:
            page = await self._page(link.url, frontier)
            links = await self._links(page, frontier.scope)
        except WebFetchError as error:
            status = error.status if isinstance(error, HttpError) else 0
            outcome.failed.append((link.url, str(error).partition(". ")[0].removesuffix(".")))
            if status == 429:
                outcome.interruption = "The site asks for fewer requests; wait before calling again."
            elif key not in frontier.retried and (status >= 500 or isinstance(error, Unreachable)):
                frontier.retried.add(key)  # it stays pending, for the next call
            else:
                frontier.finish(key)
            return
        is_new = (arrived := identity(parse_url(page.url))) not in frontier.done
        frontier.finish(key, arrived)
        queue.push(frontier.add(links, page.url, self._is_allowed), relevance)
        if page.no_store or not page.document.markdown:
            outcome.failed.append(
                (page.url, "The site forbids storing it (no-store)" if page.no_store else "It has no text")
            )
        elif is_new:
            outcome.read.append((page.document.title or link.label, page.url))
            frontier.read_count += 1

    async def _page(self, url: str, frontier: Frontier) -> Page:
        if self._first_page and url == self._first_page.url:
            return self._first_page
        request = Request(
            parse_url(url), False, True, needs_html=True, scope="" if url == frontier.start else frontier.scope
        )
        return await self._services.reader.read(request)

    async def _links(self, page: Page, scope: str) -> dict[str, Link]:
        return await self._services.pool.run(page_links, page.source, page.document, scope)
