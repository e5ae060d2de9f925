"""One visit to a page: load it, click, wait for it to rest, and take its HTML and perhaps its picture."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error, Page

from ..document import Source
from ..errors import Remedy, Unreadable
from ..net.body import cut_between_characters
from ..net.download import Download
from ..net.trail import Trail
from ..text.wording import byte_count
from ..web.secrets import blank_secrets
from ..web.urls import web_url
from .activity import Activity
from .clicking import click
from .navigation import Navigation
from .problems import Problems
from .read_only import ReadOnlyGate
from .screenshot import Place, Screenshot, take_screenshot
from .scripts import script
from .socks_server import SocksServer

_CONVERSION_SECONDS = 1.5


@dataclass(frozen=True, slots=True, kw_only=True)
class Rendering:
    snapshot: Download
    problems: str  # the page's own errors
    screenshot: Screenshot | None


class Visit:
    def __init__(
        self, trail: Trail, proxy: SocksServer, gate: ReadOnlyGate | None, clicks: tuple[str, ...], place: Place | None
    ) -> None:
        """With a `place`, a screenshot is taken there."""
        self._trail = trail
        self._settings = trail.network.settings
        self._proxy = proxy
        self._gate = gate
        self._clicks = clicks
        self._place = place

    async def run(self, context: BrowserContext) -> Rendering:
        await context.add_init_script(script("watcher") + (script("click_guard") if self._gate else ""))
        page = await context.new_page()  # Playwright dismisses dialogs that nobody listens for
        session = await context.new_cdp_session(page)
        navigation = Navigation(self._trail, session, self._gate, loads_images=bool(self._place))
        page.on("popup", _close_popup)
        crash = Unreadable("The page crashed the browser, or used too much memory.", Remedy.NO_BROWSER)
        page.on("crash", lambda _: navigation.fail(crash))
        page.on("close", lambda _: navigation.fail(crash))
        await navigation.watch()
        reading = asyncio.create_task(self._read(page, session, navigation))
        try:
            outcomes: list[asyncio.Future[Any]] = [reading, navigation.failure]
            await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)
        finally:
            if not reading.cancel():
                reading.exception()  # the navigation's reason, if it has one, is the better one
        if navigation.failure.done():
            raise navigation.failure.result()
        return reading.result()

    async def _read(self, page: Page, session: CDPSession, navigation: Navigation) -> Rendering:
        trail, activity, problems = self._trail, Activity(page), Problems(page, self._proxy.failures)
        await page.goto(trail.url.href, wait_until="commit", timeout=0)
        is_at_rest = await activity.settle(self._deadline(len(self._clicks)))
        for done, label in enumerate(self._clicks, 1):
            assert self._gate
            trail.reset_redirect_limit()
            activity.expect_repeats()
            await click(page, label, self._gate)
            is_at_rest = await activity.settle(self._deadline(len(self._clicks) - done))
        if self._clicks and (shown := web_url(page.url)) and shown.href != trail.url.href:
            trail.visited.append(shown)  # a script changed the address, and loaded no new page
        source = await self._snapshot(page)
        screenshot = self._place and await take_screenshot(page, session, self._place, trail.seconds_left / 3)
        freshness = activity.limited(navigation.freshness, trail.url)
        snapshot = Download(source=source, freshness=freshness, notes=self._notes(navigation, is_at_rest))
        return Rendering(snapshot=snapshot, problems=self._blanked(str(problems)).decode(), screenshot=screenshot)

    def _deadline(self, clicks_left: int) -> float:
        """For one wait. The waits share the time that is left."""
        seconds = self._trail.seconds_left
        return asyncio.get_running_loop().time() + (seconds - min(_CONVERSION_SECONDS, seconds / 3)) / (1 + clicks_left)

    async def _snapshot(self, page: Page) -> Source:
        limit = self._settings.max_response_size
        body = self._blanked(str(await page.evaluate(script("snapshot"), limit)))
        cut_at = limit if len(body) > limit else 0
        body = cut_between_characters(body, limit) if cut_at else body
        return Source(self._trail.url.href, "text/html; charset=utf-8", body, "html", cut_at, rendered=True)

    def _blanked(self, text: str) -> bytes:
        data = text.encode(errors="replace")
        return blank_secrets(data, self._settings.secrets) if self._trail.sent_site_headers else data

    def _notes(self, navigation: Navigation, is_at_rest: bool) -> tuple[str, ...]:
        notes = ["Rendered in the browser."]
        if self._proxy.bytes_left <= 0:
            notes.append(f"Loading stopped at {byte_count(self._settings.max_document_size)}, so parts may be missing.")
        elif not is_at_rest:
            notes.append("The page was still adding content, so there may be more.")
        if self._gate and self._gate.note:
            notes.append(self._gate.note)
        if self._clicks and navigation.file_url:
            notes.append(f"A click led to a file, which web_fetch can read: {navigation.file_url[:500]}")
        return tuple(notes)


async def _close_popup(popup: Page) -> None:
    with suppress(Error):
        await popup.close()
