"""A warm browser: started on first use, closed when idle, replaced after a crash."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import psutil
from playwright.async_api import Browser, CDPSession, async_playwright

from ..errors import Unreachable
from ..runtime.tasks import BackgroundTasks
from ..text.wording import one_line
from .finder import find_browser

CLOSE_AFTER_IDLE_SECONDS = 120
_MAX_CONCURRENT_PAGES = 4
_HUNG_SECONDS = 10
_CLOSE_SECONDS = 3
_MAX_RENDERER_MEMORY = 1024 * 2**20
_FLAGS = (
    # WebRTC would send UDP around the proxy. Full Chromium reads one flag, and the headless shell the other.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # the guard resolves every name
    "--disable-quic",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
)
# Refusing each image and font through the protocol would slow every render.
_TEXT_ONLY_FLAGS = ("--blink-settings=imagesEnabled=false", "--disable-remote-fonts")


class Chromium:
    def __init__(self, path: Path | None, *, loads_images: bool = False) -> None:
        self.user_agent = ""  # its own, known once it runs
        self._flags = _FLAGS if loads_images else _FLAGS + _TEXT_ONLY_FLAGS
        self._path = path
        self._slots = asyncio.Semaphore(_MAX_CONCURRENT_PAGES)
        self._users = 0
        self._last_used = 0.0
        self._ready: asyncio.Future[Browser] | None = None
        self._closing = asyncio.Event()
        self._supervisors = BackgroundTasks()

    @asynccontextmanager
    async def borrow(self) -> AsyncIterator[Browser]:
        async with self._slots:
            self._users += 1
            try:
                yield await asyncio.shield(self._running())
            finally:
                self._users -= 1
                self._last_used = asyncio.get_running_loop().time()

    def abandon(self, browser: Browser) -> None:
        """The next page gets a new browser; this one closes when its pages are done."""
        ready = self._ready
        if ready and ready.done() and not ready.exception() and ready.result() is browser:
            self._ready = None

    async def close(self) -> None:
        self._closing.set()
        await self._supervisors.wait(3)  # if it takes longer, it still ends with this process

    def _running(self) -> asyncio.Future[Browser]:
        ready = self._ready
        if not ready or (ready.done() and (ready.exception() or not ready.result().is_connected())):
            path = find_browser(self._path)
            ready = self._ready = asyncio.get_running_loop().create_future()
            self._supervisors.start(self._supervise(path, ready))
        return ready

    async def _supervise(self, path: str, ready: asyncio.Future[Browser]) -> None:
        """Starts one browser, watches it, and ends it. If this process dies, closed pipes end the browser too."""
        async with AsyncExitStack() as parts:
            try:
                # Whatever the browser sends on its own account, outside any page, goes to a proxy that hangs up.
                dead_end = await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1")
                parts.callback(dead_end.close)
                playwright = await parts.enter_async_context(async_playwright())
                browser = await playwright.chromium.launch(
                    executable_path=path,
                    args=self._flags,
                    proxy={"server": f"socks5://127.0.0.1:{dead_end.sockets[0].getsockname()[1]}"},
                    chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),  # it cannot start as root
                )
                session = await browser.new_browser_cdp_session()
                self.user_agent = (await session.send("Browser.getVersion"))["userAgent"]
            except Exception as error:  # a driver that dies as it starts raises a bare one
                ready.set_exception(_launch_failure(path, str(error)))
                return
            ready.set_result(browser)
            processes: set[psutil.Process] = set()
            with suppress(Exception):  # when its driver has died, Playwright raises a bare Exception
                await self._watch(browser, session, ready, processes)
            if self._ready is ready:
                self._ready = None
            with suppress(Exception):
                await asyncio.wait_for(browser.close(), _CLOSE_SECONDS)
            for process in processes:  # a hung browser does not obey
                with suppress(psutil.Error):
                    for part in [*process.children(recursive=True), process]:
                        part.kill()

    async def _watch(
        self, browser: Browser, session: CDPSession, ready: asyncio.Future[Browser], main: set[psutil.Process]
    ) -> None:
        """Returns when the browser is no longer wanted, or hangs. Until then, ends any renderer that eats memory."""
        loop = asyncio.get_running_loop()
        while browser.is_connected() and not self._closing.is_set():
            if self._users or not main:
                answer = await asyncio.wait_for(session.send("SystemInfo.getProcessInfo"), _HUNG_SECONDS)
                for process in answer["processInfo"]:
                    with suppress(psutil.Error):
                        running = psutil.Process(process["id"])
                        if process["type"] == "browser":
                            main.add(running)
                        elif process["type"] == "renderer" and running.memory_info().rss > _MAX_RENDERER_MEMORY:
                            running.kill()
            elif self._ready is not ready or loop.time() - self._last_used > CLOSE_AFTER_IDLE_SECONDS:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), 0.25)


def _launch_failure(path: str, log: str) -> Unreachable:
    if any(sign in log.lower() for sign in ("no usable sandbox", "sandboxing failed", "new namespace", "suid sandbox")):
        return Unreachable(
            f"{path} cannot start its sandbox.",
            "Install the system's own Chrome or Chromium (on Debian, with chromium-sandbox) and set "
            "BROWSER_PATH to it; in a container, allow user namespaces.",
        )
    reason = one_line(log.partition("\n")[0].removeprefix("BrowserType.launch: "), 120).rstrip(".")
    return Unreachable(
        f"The browser at {path} did not start: {reason}.", "Set BROWSER_PATH to a working Chrome or Edge."
    )
