"""Renders pages, each in a context and behind a proxy of its own."""

import asyncio
import re
from functools import cached_property

from playwright.async_api import Browser, BrowserContext, Error

from ..errors import Refused, Remedy, Unreachable, Unreadable
from ..net.failures import Dropped
from ..net.network import Network
from ..net.trail import Trail, has_site_headers
from ..runtime.tasks import BackgroundTasks
from ..text.wording import byte_count, one_line
from .chromium import Chromium
from .finder import find_browser
from .navigation import NotAPage
from .read_only import ReadOnlyGate
from .screenshot import Place, draws_chinese
from .socks_server import SocksServer
from .tls_bridge import TlsBridge
from .visit import Rendering, Visit

_CLOSE_SECONDS = 5
_WIDTH = 1280
_READING_HEIGHT = 1600  # tall, so that less scrolling brings in lazy content
_SCREEN_HEIGHT = 900  # with the width, about the most pixels that models take without reducing them


class _BrowserGone(Exception):
    """It died between two pages, and that has not been noticed yet."""


class Renderer:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._settings = settings = network.settings
        self._for_text = Chromium(settings.browser_path)
        self._for_screenshots = Chromium(settings.browser_path, loads_images=True)
        self._closing = BackgroundTasks()

    async def render(self, trail: Trail, clicks: tuple[str, ...] = (), place: Place | None = None) -> Rendering | None:
        """None if the trail leads to a file and not a page. With a `place`, a screenshot is taken there."""
        network, url = self._network, trail.url
        network.policy.check_domain(url.host, url.port)
        if clicks and has_site_headers(network, url):
            raise Refused(f"SITE_HEADERS has {url.host}, and a click there could act in the user's name.")
        trail.stage = "waiting for the browser"
        gate = ReadOnlyGate() if clicks else None
        tls = self._tls_bridge if gate or self._settings.ssl_cert_file else None
        proxy = SocksServer(network.guard, network.transport, tls, self._settings.max_document_size, gate)
        visit = Visit(trail, proxy, gate, clicks, place)
        try:
            async with proxy.serving() as address:
                try:
                    return await self._run(visit, address, is_bridged=bool(tls), for_screenshot=bool(place))
                except _BrowserGone:
                    return await self._run(visit, address, is_bridged=bool(tls), for_screenshot=bool(place))
        except NotAPage:
            return None
        except (Error, ConnectionError, _BrowserGone) as error:
            if "Download is starting" in str(error):  # a file that came with no type
                return None
            raise self._failure(error, trail, proxy) from error
        finally:
            trail.peers += proxy.private_peers

    async def describe(self) -> str:
        """Starts the browser, and says which it is."""
        async with self._for_text.borrow() as browser:
            return f"{find_browser(self._settings.browser_path)}, version {browser.version}"

    async def has_chinese_font(self) -> bool:
        async with self._for_text.borrow() as browser, await browser.new_page() as page:
            return await draws_chinese(page)

    async def close(self) -> None:
        await self._closing.cancel()
        await asyncio.gather(self._for_text.close(), self._for_screenshots.close())

    @cached_property
    def _tls_bridge(self) -> TlsBridge:
        return TlsBridge(self._network)

    async def _run(self, visit: Visit, proxy_address: str, *, is_bridged: bool, for_screenshot: bool) -> Rendering:
        chromium = self._for_screenshots if for_screenshot else self._for_text
        async with chromium.borrow() as browser:
            new_context = browser.new_context(
                # Without this rule, Chromium would dial loopback itself.
                proxy={"server": proxy_address, "bypass": "<-loopback>"},
                user_agent=f"{chromium.user_agent} {self._settings.user_agent}",
                viewport={"width": _WIDTH, "height": _SCREEN_HEIGHT if for_screenshot else _READING_HEIGHT},
                accept_downloads=False,
                service_workers="block",
                reduced_motion="reduce",
                ignore_https_errors=is_bridged,
            )
            opening = asyncio.ensure_future(new_context)
            try:
                await asyncio.wait([opening])  # a call that is cancelled leaves it to open, and then to be closed
                if error := opening.exception():
                    chromium.abandon(browser)
                    raise _BrowserGone(error)
                return await visit.run(opening.result())
            finally:
                self._closing.start(_close(opening, chromium, browser))

    def _failure(self, error: Exception, trail: Trail, proxy: SocksServer) -> Exception:
        """The browser knows only that its proxy hung up; the proxy knows why."""
        url = trail.url
        if (reason := proxy.failures.get((url.host, url.port))) and not isinstance(reason, Dropped):
            return reason
        if proxy.bytes_left <= 0:
            return Unreadable(
                f"The page loads more than {byte_count(self._settings.max_document_size)}.", Remedy.NO_BROWSER
            )
        code = re.search(r"net::ERR_\w+", str(error))
        if code and "CERT" in code[0]:
            return Unreachable(
                f"The TLS certificate of {url.host} is not trusted ({code[0]}).", "For a company CA, set SSL_CERT_FILE."
            )
        detail = code[0] if code else one_line(str(error).partition("\n")[0], 100).rstrip(".")
        return Unreachable(f"The browser could not load {url.host} ({detail}).", Remedy.RETRY_LATER, Remedy.NO_BROWSER)


async def _close(opening: asyncio.Future[BrowserContext], chromium: Chromium, browser: Browser) -> None:
    """Behind the reply. A browser that cannot close a page is not given another."""
    try:
        async with asyncio.timeout(_CLOSE_SECONDS):
            await (await opening).close()
    except Exception:
        chromium.abandon(browser)
