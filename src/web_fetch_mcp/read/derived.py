"""What is worked out from a page on demand: its other modes, its values, and its passages on a query."""

from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from ..convert.formats import Derived, derive
from ..document import Document
from ..net.deadline import in_time
from ..page import Page
from ..reply.scope import Scope, scope_of, selects_value, value_scope
from ..retrieval.ranking import Ranking, rank, rank_again
from ..runtime.lru import LruCache
from ..runtime.workers.pool import Pool

Result = TypeVar("Result")
_MAX_BYTES = 24 * 2**20


class DerivedValues:
    def __init__(self, pool: Pool, seconds: float) -> None:
        self._pool = pool
        self._seconds = seconds
        self._kept: LruCache[Hashable, Any] = LruCache(_MAX_BYTES)
        self._last_ranked: Hashable = None

    async def document(self, page: Page, mode: Derived) -> Document:
        """The page's text in a mode other than `content`."""
        key = (mode, page.digest, page.variant, hash(page.document.markdown))
        work = partial(self._pool.run, derive, page.source, mode, page.document)
        return await self._get(page, key, _document_weight, work)

    async def scope(self, page: Page, document: Document, name: str | None, fragment: str) -> Scope:
        if not selects_value(document, name, fragment):
            return scope_of(document, name, fragment)
        work = partial(self._pool.run, value_scope, document, name, fragment)
        return await self._get(page, ("scope", page.digest, name, fragment), _scope_weight, work)

    async def ranking(self, page: Page, document: Document, query: str, scope: Scope | None = None) -> Ranking:
        start, end = (scope.start, scope.end) if scope else (0, len(document.markdown))
        # `mode: raw` can have the same text as the content, with no sections.
        text_key = (page.digest, hash(document.markdown), len(document.sections), document.syntax)

        async def work() -> Ranking:
            if text_key == self._last_ranked and (
                again := await self._pool.run(rank_again, text_key, query, start, end)
            ):
                return again
            self._last_ranked = text_key
            return await self._pool.run(rank, document, query, start, end, text_key)

        return await self._get(page, ("ranking", text_key, query, start, end), _ranking_weight, work)

    async def _get(
        self, page: Page, key: Hashable, weigh: Callable[[Result], int], work: Callable[[], Awaitable[Result]]
    ) -> Result:
        value: Result | None = self._kept.get(key)
        if value is None:
            value = await in_time(self._seconds, page.peers[0].host, lambda: "converting", work())
            self._kept.put(key, value, weigh(value))
        return value


def _document_weight(document: Document) -> int:
    return 2 * len(document.markdown) + 300 * len(document.sections) + 500


def _scope_weight(scope: Scope) -> int:
    return 2 * len(scope.text) + 300 * len(scope.sections) + 500


def _ranking_weight(ranking: Ranking) -> int:
    return 500 * (1 + len(ranking.best) + len(ranking.opening) + len(ranking.complete))
