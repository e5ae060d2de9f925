"""A search as the tools see it: sent to each provider in turn, paged, filtered and de-duplicated."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from ..cache.base import Cache
from ..errors import BadInput, Remedy, SearchFailed
from ..net.guard import Guard
from ..net.policy import Policy
from ..net.transport import Transport
from ..settings import ProviderName, Settings
from ..text.invisible import strip_invisible
from ..text.wording import counted, one_line
from ..web.urls import Url, canonical, web_url, without_trackers
from .caching import CachedProvider
from .provider import DEFAULT_COUNT, Findings, Hit, Query, Search, SearchProvider
from .providers.bocha import Bocha
from .providers.brave import Brave
from .providers.embedded import Embedded
from .providers.exa import Exa
from .providers.keyed import KeyedProvider
from .providers.searxng import Searxng
from .providers.serper import Serper
from .providers.tavily import Tavily

LAST_PROVIDER_SECONDS = 17
_EARLIER_PROVIDER_SECONDS = 8  # when there is another to try
_TOTAL_SECONDS = 30
_MAX_PAGES = 6
_SNIPPET_CHARACTERS = 320
_KEYED: dict[str, type[KeyedProvider]] = {kind.name.lower(): kind for kind in (Brave, Tavily, Exa, Serper, Bocha)}


class Searcher:
    def __init__(self, providers: Sequence[SearchProvider], policy: Policy) -> None:
        """Each provider is tried when the one before it fails."""
        self.providers = providers
        self._policy = policy

    async def search(self, search: Search) -> Findings:
        clock = asyncio.get_running_loop().time
        end = clock() + _TOTAL_SECONDS
        failures: list[str] = []
        for position, provider in enumerate(self.providers):
            remaining = len(self.providers) - position
            limit = LAST_PROVIDER_SECONDS if remaining == 1 else _EARLIER_PROVIDER_SECONDS
            try:
                findings = await self._collect(provider, search, clock() + min(limit, (end - clock()) / remaining))
            except SearchFailed as error:
                failures.append(str(error))
                continue
            if failures:
                instead = f"These results are from {provider.name} instead of {self.providers[0].name}."
                findings.notes[:0] = [instead, *failures]
            return findings
        raise SearchFailed(" ".join(failures))

    async def close(self) -> None:
        for provider in self.providers:
            if isinstance(provider, Embedded):  # the others use the shared transport
                await provider.close()

    async def _collect(self, provider: SearchProvider, search: Search, deadline: float) -> Findings:
        query = _query_for(search)
        collected, seen, filtered = Findings(), set[str](), 0
        for number in range(1, _MAX_PAGES + 1):
            try:
                found = await page_by(deadline, provider, query, number)
            except SearchFailed:
                if number == 1:
                    raise
                collected.notes.append(f"Page {number} of the results failed, so there may be more.")
                break
            if number == 1:
                collected.notes += found.notes
                collected.answers = [_cleaned(answer, 600) for answer in found.answers[:3]]
            collected.is_cut |= found.is_cut
            known = len(seen)
            for hit in found.hits:
                if (url := web_url(hit.url)) and (key := canonical(url)) not in seen:
                    seen.add(key)
                    if search.wants(url) and self._policy.allows_domain(url.host, url.port):
                        collected.hits.append(_tidied(hit, url))
                    else:
                        filtered += 1
            is_last_page = len(seen) == known or not found.has_next_page
            if is_last_page or len(collected.hits) >= search.wanted:
                break
        else:
            collected.notes.append(f"Only {_MAX_PAGES} pages of results are read, so there may be more.")
        if len(collected.hits) < search.wanted:
            collected.notes += _why_few(collected, filtered, provider)
        del collected.hits[search.wanted :]
        return collected


async def page_by(deadline: float, provider: SearchProvider, query: Query, number: int) -> Findings:
    try:
        async with asyncio.timeout_at(deadline):
            return await provider.search(query, number)
    except TimeoutError:
        raise SearchFailed(f"The search timed out: {provider.name} did not answer.", Remedy.RETRY_LATER) from None


def _query_for(search: Search) -> Query:
    return replace(
        search.query,
        count=max(search.wanted, DEFAULT_COUNT),  # fewer cost no less, and would be cached apart
        sites=() if search.included.networks else tuple(dict(search.included.names)),
        excluded_sites=tuple(name for name, port in search.excluded.names if port is None),
    )


def _why_few(collected: Findings, filtered: int, provider: SearchProvider) -> list[str]:
    notes = []
    if filtered:
        notes.append(f"Domain filters removed {counted(filtered, 'result')}.")
    elif not collected.hits and not collected.answers:
        notes.append("No results. Try fewer or other words.")
    if collected.is_cut:
        notes.append(f"There may be more results than {provider.name} gives for one query.")
    return notes


def _tidied(hit: Hit, url: Url) -> Hit:
    fragment = hit.url.partition("#")[2]
    href = without_trackers(url) + (f"#{quote(fragment, safe='%/=:!?&')}" if 0 < len(fragment) < 100 else "")
    title, snippet = _cleaned(hit.title, 200) or url.host, _cleaned(hit.snippet, _SNIPPET_CHARACTERS)
    return Hit(title, href, snippet, _cleaned(hit.engine, 40), hit.published)


def _cleaned(text: str, max_length: int) -> str:
    return one_line(strip_invisible(text), max_length)


@dataclass(slots=True)
class _Misconfigured:
    """Stands for a provider whose setting is missing or wrong. It fails, so the reply says why another was used."""

    name: str
    fault: str
    max_count: int = 0

    async def search(self, query: Query, page: int) -> Findings:
        raise SearchFailed(self.fault)


def build_searcher(settings: Settings, transport: Transport, guard: Guard, cache: Cache | None) -> Searcher:
    settings.require("search_providers", "search_fallback")
    names = settings.search_providers
    if not names and (settings.searxng_url or "searxng_url" in settings.faults):
        names = ("searxng",)
    providers: list[SearchProvider] = [
        CachedProvider(_provider(name, settings, transport), cache, settings.cache_ttl) for name in names
    ]
    if settings.search_fallback or not providers:
        try:
            providers.append(Embedded(settings, guard, cache))
        except BadInput as error:
            providers.append(_Misconfigured(Embedded.name, str(error)))
    return Searcher(providers, guard.policy)


def _provider(name: ProviderName, settings: Settings, transport: Transport) -> SearchProvider:
    setting = "searxng_url" if name == "searxng" else f"{name}_api_key"
    if value := getattr(settings, setting):
        return Searxng(value, transport) if name == "searxng" else _KEYED[name](value, transport)
    fault = settings.faults.get(setting, f"SEARCH_PROVIDERS names {name}, but {setting.upper()} is not set.")
    return _Misconfigured(name, f"{fault} The user must correct that setting, and restart the server.")
