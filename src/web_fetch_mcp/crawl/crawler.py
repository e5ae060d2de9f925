"""One call's share of a crawl."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from weakref import WeakValueDictionary

import anyio
from pydantic import TypeAdapter, ValidationError

from ..errors import HttpError, Refused, Remedy, ScriptShell, StoreError, Unreachable, WebFetchError
from ..net.download import download
from ..net.trail import Trail, has_site_headers
from ..page import NEEDS_BROWSER, Page
from ..read.reader import is_transient
from ..read.request import Request
from ..services import Services
from ..text.wording import one_line
from ..web.secrets import secrets_in
from ..web.urls import Url, is_same_site, page_identity, parse_url, web_url
from .frontier import Frontier, Queue
from .links import Link, links_in_scope
from .sitemaps import MAX_SITEMAP_SIZE, read_sitemap

_SOME_NEED_BROWSER = "Some pages need JavaScript: a crawl with `useBrowser: true` reads them."
_MAX_CONCURRENT_PAGES = 4
_MAX_SITEMAPS = 5000
_MAX_EXTRA_FAILURES = 20  # more than the pages that were asked for
_UNFINISHED_LIFE_SECONDS = 7 * 86_400
_SAVE_SECONDS = 6
_STATE = TypeAdapter(Frontier)
_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


@dataclass
class Outcome:
    frontier: Frontier
    read: list[tuple[str, str]] = field(default_factory=list)  # titles and URLs
    failed: list[tuple[str, str]] = field(default_factory=list)  # URLs and reasons
    remaining: list[Link] = field(default_factory=list)  # in the order in which they would be read
    interruption: str = ""


class Crawler:
    def __init__(
        self,
        services: Services,
        deadline: float,
        progress: Callable[[int, int, str], Awaitable[None]],
        *,
        use_browser: bool,
    ) -> None:
        assert services.library
        self._services = services
        self._library = services.library
        self._deadline = deadline
        self._progress = progress
        self._use_browser = use_browser
        self._delay = 0.0
        self._first_page: Page | None = None
        self._is_allowed: Callable[[str], bool] = lambda _: False

    async def crawl(self, start: Url, max_pages: int, query: str | None) -> Outcome:
        if has_site_headers(self._services.network, start):
            raise Refused(
                f"SITE_HEADERS has {start.host}, and pages that are read with it are never stored.", Remedy.USE_FETCH
            )
        if secrets_in(start.href):
            raise Refused("This URL holds a secret, and such pages are never stored.", Remedy.USE_FETCH)
        # Two calls on one crawl would read the same pages, and each save its state over the other's.
        async with _locks.setdefault(start.href, asyncio.Lock()):
            return await self._continue(start, max_pages, query)

    async def _continue(self, start: Url, max_pages: int, query: str | None) -> Outcome:
        try:
            async with asyncio.timeout_at(self._deadline):
                frontier = await self._resume(start) or await self._begin(start)
        except TimeoutError:
            raise Unreachable(f"Time ran out before the crawl of {start.host} could start.", "Call again.") from None
        outcome = Outcome(frontier)
        try:
            now = asyncio.get_running_loop().time()
            seconds_for_sitemaps = (self._deadline - now) / 3 if max_pages else self._deadline - now
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds_for_sitemaps):
                    await self._read_sitemaps(frontier)
            async with asyncio.timeout_at(self._deadline):
                await self._read_pages(outcome, max_pages, Queue(frontier.pending, query))
        except TimeoutError:
            reason = f"; the site asks for {self._delay:g} s between pages" if self._delay else ""
            outcome.interruption = f"Time ran out{reason}."
        finally:
            with anyio.move_on_after(_SAVE_SECONDS, shield=True):  # a cancelled crawl carries on too
                await self._save(start, frontier)
        if self._library.fault:
            raise StoreError(self._library.fault)
        queue = Queue(frontier.pending, query)
        outcome.remaining = [frontier.pending[queue.pop()[0]] for _ in frontier.pending]
        return outcome

    async def _save(self, start: Url, frontier: Frontier) -> None:
        # A finished crawl is remembered only for as long as its pages are fresh; after that it starts anew.
        life = _UNFINISHED_LIFE_SECONDS if frontier.pending or frontier.sitemaps else self._services.settings.cache_ttl
        await self._library.flush()
        if not self._library.fault:
            await self._library.save_crawl(self._name(start), _STATE.dump_json(frontier).decode(), life)

    async def _resume(self, start: Url) -> Frontier | None:
        try:
            frontier = _STATE.validate_json(await self._library.load_crawl(self._name(start)) or "")
        except ValidationError:
            return None
        await self._learn_rules(parse_url(frontier.start))  # this also checks the site against our own guard
        return frontier

    async def _begin(self, start: Url) -> Frontier:
        page = await self._services.reader.read(self._request(start))
        url = parse_url(page.url)
        links = await self._links(page, f"{url.origin}/")
        paths = (link.url.removeprefix(url.origin) for link in links.values())
        scope = url.origin + _folder(start.path, url.path, paths)
        sitemaps = await self._learn_rules(url)
        frontier = Frontier(scope, page.url, list(dict.fromkeys([*_usual_sitemaps(scope), *sitemaps])))
        frontier.pending[page_identity(url)] = Link(page.url, page.document.title, "")
        await self._add(frontier, {key: link for key, link in links.items() if link.url.startswith(scope)}, page.url)
        self._first_page = page
        return frontier

    def _request(self, url: Url, scope: str = "") -> Request:
        return Request(
            url=url, cross_domain=False, obey_robots=True, need="links", use_browser=self._use_browser, scope=scope
        )

    def _name(self, start: Url) -> str:
        """The key of its saved state. A crawl in the browser finds other links, so it has its own."""
        return f"{start.href} rendered" if self._use_browser else start.href

    async def _learn_rules(self, site: Url) -> list[str]:
        """Gives the sitemaps that robots.txt names."""
        robots = self._services.robots
        rules = await robots.rules(site)
        self._is_allowed, self._delay = partial(robots.allows, rules), robots.delay(rules)
        return list(rules.sitemaps)

    async def _add(self, frontier: Frontier, links: dict[str, Link], found_on: str | None) -> None:
        """A few at a time, since a sitemap may have tens of thousands and other calls are waiting."""
        remaining = iter(links.items())
        while some := dict(islice(remaining, 200)):
            frontier.add(some, found_on, self._is_allowed)
            await asyncio.sleep(0)

    async def _wait_out_a_long_delay(self) -> None:
        """The pacer would wait too, but that wait counts towards FETCH_TIMEOUT."""
        await asyncio.sleep(max(0, self._delay - self._services.settings.fetch_seconds / 2))

    async def _read_sitemaps(self, frontier: Frontier) -> None:
        site, seen = parse_url(frontier.start), set(frontier.sitemaps_read)
        while frontier.sitemaps:
            url = web_url(frontier.sitemaps[0], frontier.start)
            if len(seen) >= _MAX_SITEMAPS:
                frontier.note_gap(f"Only {_MAX_SITEMAPS} sitemaps are read, so pages may be missing.")
                frontier.sitemaps.clear()
                return
            if url and not is_same_site(url, site):
                frontier.note_gap(f"A sitemap on another site, {url.host}, was not read, so pages may be missing.")
            elif url and url.href not in seen:
                await self._read_sitemap(frontier, url)
                seen.add(url.href)
                frontier.sitemaps_read.append(url.href)
            del frontier.sitemaps[0]

    async def _read_sitemap(self, frontier: Frontier, url: Url) -> None:
        services, name = self._services, one_line(url.href, 150)
        await self._wait_out_a_long_delay()
        trail = Trail(services.network, url, cross_domain=False, permit=services.robots.permit)
        try:
            answer = await trail.in_time(download(trail, {"Accept": "*/*"}, MAX_SITEMAP_SIZE))
            sitemap = await services.pool.run(read_sitemap, answer.source, frontier.scope)
        except WebFetchError as error:
            if is_transient(error) or url.href not in _usual_sitemaps(frontier.scope):  # most sites have none
                frontier.note_gap(f"Pages that {name} lists may be missing: {error.cause}.")
            return
        if sitemap.is_cut or answer.ended_early:
            frontier.note_gap(f"{name} is too large or cut short, so pages that it lists are missing.")
        await self._add(frontier, sitemap.pages, None)
        top_folder = parse_url(frontier.scope).path.split("/")[1]  # sitemaps that name it are read first
        frontier.sitemaps += sorted(sitemap.sitemaps, key=lambda address: top_folder not in address)

    async def _read_pages(self, outcome: Outcome, max_pages: int, queue: Queue) -> None:
        frontier = outcome.frontier
        running: dict[asyncio.Task[None], float] = {}  # with each page's relevance
        max_running = 1 if self._delay else _MAX_CONCURRENT_PAGES
        try:
            while not outcome.interruption:
                while queue and len(running) < min(max_running, max_pages - len(outcome.read)):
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
                total = min(max_pages, len(outcome.read) + len(frontier.pending))
                await self._progress(len(outcome.read), total, f"{len(frontier.pending)} pages remain")
                if len(outcome.failed) > max_pages + _MAX_EXTRA_FAILURES:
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
            outcome.failed.append((link.url, error.cause))
            if isinstance(error, ScriptShell) and not self._use_browser:
                frontier.note_gap(_SOME_NEED_BROWSER)
            if isinstance(error, HttpError) and error.status == 429:
                outcome.interruption = "The site asks for fewer requests; wait before calling again."
            elif key not in frontier.retried and is_transient(error):
                frontier.retried.add(key)  # it stays pending, for the next call
            else:
                frontier.finish(key)
            return
        is_new = (arrived := page_identity(parse_url(page.url))) not in frontier.done
        frontier.finish(key, arrived)
        queue.push(frontier.add(links, page.url, self._is_allowed), relevance)
        if page.unstorable_because == NEEDS_BROWSER and not self._use_browser:
            frontier.note_gap(_SOME_NEED_BROWSER)
        if page.unstorable_because:
            outcome.failed.append((page.url, page.unstorable_because))
        elif is_new:
            outcome.read.append((page.document.title or link.label, page.url))
            frontier.read_count += 1

    async def _page(self, url: str, frontier: Frontier) -> Page:
        if self._first_page and url == self._first_page.url:
            return self._first_page
        await self._wait_out_a_long_delay()
        scope = "" if url == frontier.start else frontier.scope
        return await self._services.reader.read(self._request(parse_url(url), scope))

    async def _links(self, page: Page, scope: str) -> dict[str, Link]:
        return await self._services.pool.run(links_in_scope, page.source, page.document, scope)


def _folder(asked: str, arrived: str, linked: Iterable[str]) -> str:
    """The folder of the path that was asked for, unless a redirect has left it."""
    # `/docs` may be a folder without its slash; the redirect or the page's links tell.
    if any(path.startswith(f"{asked}/") for path in (arrived, *linked)):
        return f"{asked}/"
    folder = f"{asked.rpartition('/')[0]}/"
    return folder if arrived.startswith(folder) else f"{arrived.rpartition('/')[0]}/"


def _usual_sitemaps(scope: str) -> list[str]:
    root = f"{parse_url(scope).origin}/"
    return [f"{folder}{name}" for name in ("llms.txt", "sitemap.xml") for folder in (scope, root)]
