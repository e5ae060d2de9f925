"""`forget`: erases pages from the library and the cache, whether or not those are turned on now."""

import sys
from dataclasses import dataclass

from ..cache.base import Cache
from ..cache.sqlite import SqliteCache
from ..errors import BadInput, StoreError
from ..library.file import erase
from ..services import Services
from ..text.wording import counted
from ..web.hosts import HostList
from ..web.secrets import without_secrets
from ..web.urls import Url, canonical, page_identity, parse_typed_url, web_url


@dataclass(frozen=True)
class ForgetFilter:
    """One page, a site with its subdomains, or with neither, everything."""

    page: Url | None = None
    site: HostList | None = None

    def __call__(self, text: str) -> bool:
        """`text` is a URL, or the identity by which a crawl knows a page."""
        if not self.page and not self.site:
            return True
        is_url = text.startswith(("http://", "https://"))
        if self.page and not is_url and text == page_identity(self.page):
            return True
        for spelling in (text, without_secrets(text)):  # so that nobody has to type a secret to erase it
            if url := web_url(spelling if is_url else f"https://{spelling}"):
                if self.page and canonical(url) == canonical(self.page):
                    return True
                if self.site and self.site.covers(url.host, url.port):
                    return True
        return False


async def forget(services: Services, target: str | None) -> int:
    """A store that fails does not stop the others from being erased."""
    settings, is_forgotten = services.settings, _meant_by(target)
    caches: list[Cache] = []
    if settings.cache_file.exists():
        caches.append(SqliteCache(settings.cache_file, settings.cache_max_size))
    if services.redis:
        from ..cache.redis import RedisCache  # it needs the redis extra

        caches.append(RedisCache(services.redis, settings.cache_max_size))
    pages, entries, failures = 0, 0, []
    for cache in caches:
        try:
            entries += await cache.erase(is_forgotten)
        except StoreError as error:
            failures.append(error)
        await cache.close()
    try:
        pages = erase(settings.library_file, is_forgotten) if settings.library_file.exists() else 0
    except StoreError as error:
        failures.append(error)
    print(f"Erased {counted(pages, 'page')} from the library, and {counted(entries, 'item')} from the cache.")
    for failure in failures:
        print(failure, file=sys.stderr)
    return int(bool(failures))


def _meant_by(target: str | None) -> ForgetFilter:
    if target is None:
        return ForgetFilter()
    if "/" in target:
        return ForgetFilter(page=parse_typed_url(target))
    try:
        return ForgetFilter(site=HostList.parse([target]))
    except ValueError:
        raise BadInput("Give a page's URL, a domain such as example.org, or --all.") from None
