"""Builds each part of a running server when it is first needed, and shuts down those that were built."""

from __future__ import annotations

from contextlib import AsyncExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from .errors import BadInput
from .runtime.installation import install_hint
from .runtime.workers.pool import Pool
from .settings import Settings

if TYPE_CHECKING:
    from .browser.renderer import Renderer
    from .cache.base import Cache
    from .library.library import Library
    from .net.guard import Guard
    from .net.network import Network
    from .net.robots import Robots
    from .read.derived import DerivedValues
    from .read.reader import Reader
    from .read.scans import Scans
    from .runtime.redis import RedisConnection
    from .search.searcher import Searcher

_CONVERTERS = ("web_fetch_mcp.convert.formats", "web_fetch_mcp.convert.html", "w3lib.encoding")


class Services:
    """Imports wait until here, because start-up has to be quick."""

    def __init__(self, settings: Settings, workers: int = 2) -> None:
        self.settings = settings
        self._closing = AsyncExitStack()
        self.pool = Pool(workers, preload=_CONVERTERS)
        self._closing.push_async_callback(self.pool.close)

    def warm_up(self) -> Reader:
        self.pool.warm_up()
        return self.reader

    async def close(self) -> None:
        await self._closing.aclose()

    @cached_property
    def guard(self) -> Guard:
        from .net.guard import Guard
        from .net.policy import Policy
        from .net.proxies import Proxies

        settings = self.settings
        policy = Policy(settings.allowed_domains, settings.blocked_domains, settings.allowed_private_hosts)
        return Guard(policy, Proxies(settings))

    @cached_property
    def network(self) -> Network:
        from .net.network import Network
        from .net.pacing import Pacer
        from .net.transport import Transport

        transport = Transport(self.settings, self.guard)
        self._closing.push_async_callback(transport.close)
        return Network(self.settings, self.guard, transport, Pacer(self.settings.rate_limit_interval, self.redis))

    @cached_property
    def robots(self) -> Robots:
        from .net.robots import Robots

        return Robots(self.network)

    @cached_property
    def redis(self) -> RedisConnection | None:
        if not self.settings.cache_redis_url:
            return None
        from .runtime.redis import RedisConnection

        connection = RedisConnection(self.settings.cache_redis_url)
        self._closing.push_async_callback(connection.close)
        return connection

    @cached_property
    def cache(self) -> Cache | None:
        if not self.settings.cache_enabled:
            return None
        if self.redis:
            from .cache.redis import RedisCache

            return RedisCache(self.redis, self.settings.cache_max_size)
        from .cache.sqlite import SqliteCache

        cache = SqliteCache(self.settings.cache_file, self.settings.cache_max_size)
        self._closing.push_async_callback(cache.close)
        return cache

    @cached_property
    def library(self) -> Library | None:
        if not self.settings.has_library:
            return None
        from .library.library import Library

        library = Library(self.settings, self.pool)
        self._closing.push_async_callback(library.close)
        return library

    @property
    def has_browser(self) -> bool:
        from .browser.finder import find_browser

        try:
            return bool(self.renderer and find_browser(self.settings.browser_path))
        except BadInput:
            return False

    @cached_property
    def renderer(self) -> Renderer:
        self.settings.require("browser_path")
        try:
            from .browser.renderer import Renderer
        except ImportError:
            raise BadInput("The browser extra is not installed.", install_hint("browser")) from None

        renderer = Renderer(self.network)
        self._closing.push_async_callback(renderer.close)
        return renderer

    @cached_property
    def reader(self) -> Reader:
        from .read.fetcher import Fetcher
        from .read.page_cache import PageCache
        from .read.reader import Reader

        fetcher = Fetcher(self.network, self.robots, self.pool, lambda: self.renderer)
        pages = PageCache(self.cache, self.settings.cache_max_size)
        reader = Reader(self.network, self.robots, fetcher, pages, self.library, self.pool)
        self._closing.push_async_callback(reader.completions.wait)
        return reader

    @cached_property
    def derived(self) -> DerivedValues:
        from .read.derived import DerivedValues

        return DerivedValues(self.pool, self.settings.fetch_seconds)

    @cached_property
    def scans(self) -> Scans:
        from .read.scans import Scans

        scans = Scans(self.pool, self.cache)
        self._closing.push_async_callback(scans.close)
        return scans

    @cached_property
    def searcher(self) -> Searcher:
        from .search.searcher import build_searcher

        searcher = build_searcher(self.settings, self.network.transport, self.guard, self.cache)
        self._closing.push_async_callback(searcher.close)
        return searcher
