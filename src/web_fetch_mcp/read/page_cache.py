"""Pages in the cache, one entry for each text of a URL, with the last few also in memory."""

import time
from dataclasses import replace
from itertools import product

from ..cache.base import Cache, Entry, cache_key
from ..page import Page
from ..runtime.lru import LruCache
from ..web.variants import Variant

_ANY_OFFSET = 0
_MAX_BYTES_IN_MEMORY = 4 * 2**20
_MAX_FILE_SHARE = 8  # a PDF's own bytes may take up to this part of the cache
# A newer copy in one of these forms may show a change. This goes one way only, or two forms would expire each other.
_OUTDATED_BY = {Variant.MARKDOWN: (Variant.SOURCE, Variant.RENDERED), Variant.SOURCE: (Variant.RENDERED,)}


class PageCache:
    def __init__(self, cache: Cache | None, max_bytes: int) -> None:
        self._cache = cache
        self._max_file_size = max_bytes // _MAX_FILE_SHARE
        self._in_memory: LruCache[str, Page] = LruCache(_MAX_BYTES_IN_MEMORY)

    async def get(self, address: str, variant: Variant) -> Page | None:
        """The stored page, of any age."""
        key = _key(address, variant)
        if not self._cache or (stamp := await self._cache.stamp(key)) is None:
            return None
        # The stamp shows whether another process has replaced the page since it was put in memory.
        if (page := self._in_memory.get(key)) and page.fetched == stamp:
            return page
        value = await self._cache.value(key)
        if page := Page.from_bytes(value) if isinstance(value, bytes) else None:
            self._in_memory.put(key, page, page.weight)
        return page

    async def is_latest(self, page: Page) -> bool:
        """False once the page has been read again: at the address that it redirects to, or in a fuller form."""
        if not (cache := self._cache):
            return True
        if len(page.addresses) > 1 and await cache.stamp(_key(page.addresses[-1], page.variant)) != page.fetched:
            return False
        for address, variant in product(page.addresses, _OUTDATED_BY.get(page.variant, ())):
            if (await cache.stamp(_key(address, variant)) or 0) > page.fetched:
                return False
        return True

    async def put(self, page: Page) -> None:
        """A page that may not be kept still puts an end to the copies that it outdates."""
        cache = self._cache
        for address in page.addresses:
            if cache and page.may_be_cached(in_shared_cache=cache.is_shared):
                copy = page if address == page.addresses[0] else replace(page, addresses=(address,), hops=(address,))
                self._in_memory.put(key := _key(address, page.variant), copy, copy.weight)
                if copy.kind in ("pdf", "office") and len(copy.source.body) > self._max_file_size:
                    copy = replace(copy, source=replace(copy.source, body=b""))
                await cache.put(key, Entry(page.fetched, copy.to_bytes, page.hops))
            else:
                outdated = (variant for variant, newer in _OUTDATED_BY.items() if page.variant in newer)
                await self.delete(address, page.variant, *outdated)

    async def delete(self, address: str, *variants: Variant) -> None:
        for variant in variants:
            self._in_memory.discard(key := _key(address, variant))
            if self._cache:
                await self._cache.delete(key)

    async def note_origin(self, page: Page, following: int) -> None:
        """Records which text a reply's offsets count in, for the next command or another replica."""
        if self._cache and page.may_be_cached(in_shared_cache=self._cache.is_shared):
            entry = Entry(time.time(), f"{page.variant.name} {page.text_version}".encode, page.hops)
            for address in page.addresses:
                for offset in {_ANY_OFFSET, following}:
                    await self._cache.put(_origin_key(address, offset), entry)

    async def origin_of(self, address: str, offset: int) -> tuple[Variant | None, str]:
        """The variant and the version of the text that gave this `next`, or else of the last that gave offsets."""
        for key in (_origin_key(address, offset), _origin_key(address, _ANY_OFFSET)):
            if self._cache and (value := await self._cache.value(key)):
                name, _, version = value.decode(errors="replace").partition(" ")
                return Variant.__members__.get(name), version
        return None, ""


def _key(address: str, variant: Variant) -> str:
    return cache_key(variant.name.lower(), address)


def _origin_key(address: str, offset: int) -> str:
    return cache_key("origin", f"{offset}:{address.partition('#')[0]}")
