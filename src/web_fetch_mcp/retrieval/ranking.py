"""Ranking: the formulas of BM25, and the best passages of a page for a query."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ..document import Document
from .passages import Passage

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .page_index import PageIndex

Item = TypeVar("Item")
Count = TypeVar("Count", float, "NDArray[Any]")
_K1, _B = 1.2, 0.6
_MAX_KEPT_LENGTH = 2_000_000
# The pool gives the next job to the same worker, and that is often another query on the same page.
_latest_index: dict[Hashable, "PageIndex"] = {}


class Ranking(NamedTuple):
    best: list[tuple[float, Passage]]  # that match at all, with their scores
    opening: list[Passage]  # the first ones, in page order
    complete: list[Passage]  # the best of those that have every term
    complete_count: int  # how many have every term
    absent: frozenset[str]  # the query's terms that the text lacks


def idf(document_frequency: int, total: int) -> float:
    return math.log(1 + (max(total, document_frequency) - document_frequency + 0.5) / (document_frequency + 0.5))


def saturation(count: Count, relative_length: Count) -> Count:
    saturated: Count = count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * relative_length))
    return saturated


def rank(document: Document, query: str, start: int, end: int, key: Hashable = None) -> Ranking:
    """Of the passages between the offsets. Runs in a worker, and imports there. `key` is for `rank_again`."""
    from .page_index import PageIndex

    _latest_index.clear()
    index = PageIndex(document)
    if len(document.markdown) <= _MAX_KEPT_LENGTH:
        _latest_index[key] = index
    return index.rank(query, start, end)


def rank_again(key: Hashable, query: str, start: int, end: int) -> Ranking | None:
    """Saves sending the document and indexing it again. None unless this worker ranked that document last."""
    return index.rank(query, start, end) if (index := _latest_index.get(key)) else None


def fused(rankings: Iterable[Iterable[Item]]) -> list[Item]:
    """Reciprocal rank fusion: what several rankings agree on comes first."""
    scores: defaultdict[Item, float] = defaultdict(float)
    for ranking in rankings:
        for position, item in enumerate(ranking):
            scores[item] += 1 / (10 + position)
    return sorted(scores, key=lambda item: -scores[item])
