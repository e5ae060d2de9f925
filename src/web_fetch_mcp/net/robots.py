"""robots.txt, as RFC 9309 has it, and its Crawl-delay."""

import asyncio
import re
import time

from protego import Protego

from ..errors import HttpError, Refused, Remedy, Wall
from ..runtime.lru import LruCache
from ..runtime.single_flight import SingleFlight
from ..web.urls import Url, parse_url
from .download import download
from .network import Network
from .trail import Trail

_TTL_SECONDS = 3600
_MAX_DELAY_SECONDS = 86_400
_MAX_FILE_SIZE = 512 * 1024  # RFC 9309 2.5 asks for at least 500 KiB


class Robots:
    def __init__(self, network: Network) -> None:
        self._network = network
        agent = network.settings.user_agent
        product = re.search(r"compatible; *([\w-]+)", agent) or re.search(r"([\w-]+)", agent)
        self._product = product[1] if product else "*"
        self._known: LruCache[str, tuple[float, Protego]] = LruCache(64)
        self._loading: SingleFlight[Protego] = SingleFlight()

    async def permit(self, url: Url) -> float:
        """Refuses a URL that the site disallows, and gives its crawl delay in seconds."""
        rules = await self.rules(url)
        if not self.allows(rules, url.href):
            raise Refused(f"The robots.txt of {url.host} disallows this page for programs.", Remedy.OTHER_SOURCE)
        return self.delay(rules)

    def allows(self, rules: Protego, href: str) -> bool:
        return rules.can_fetch(href, self._product)

    def delay(self, rules: Protego) -> float:
        return min(rules.crawl_delay(self._product) or 0, _MAX_DELAY_SECONDS)

    async def rules(self, url: Url) -> Protego:
        expires, rules = self._known.get(url.origin) or (0, None)
        if rules is None or expires < time.monotonic():
            rules = await self._loading.run(url.origin, lambda: self._load(url))
            self._known.put(url.origin, (time.monotonic() + _TTL_SECONDS, rules))
        return rules

    async def _load(self, url: Url) -> Protego:
        trail = Trail(self._network, parse_url(f"{url.origin}/robots.txt"), cross_domain=True)
        body = b""
        try:
            body = (await download(trail, {"Accept": "text/plain"})).source.body
        except Wall:
            pass  # like a 403: see below
        except HttpError as error:
            if error.status >= 500 or error.status == 429:  # 2.3.1.4: unreachable means disallowed
                raise Refused(
                    f"The robots.txt of {url.host} answers HTTP {error.status}, so the site counts as closed to "
                    "programs.",
                    Remedy.RETRY_LATER,
                ) from None
            # 2.3.1.3: unavailable means allowed
        except Refused:
            if not trail.peers:  # 2.3.1.2: so does a redirect that cannot be followed
                raise
        text = body[:_MAX_FILE_SIZE].decode("utf-8-sig", "replace")
        return await asyncio.to_thread(Protego.parse, text)
