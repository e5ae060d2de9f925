"""What a crawl has seen and has yet to read. It is saved between calls."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count

from ..retrieval.ranking import idf
from ..retrieval.terms import query_terms
from .links import Link

MAX_KNOWN = 100_000
_MAX_GAPS = 5
# Limits for URLs of one shape, which is the path without its digits. They put an end to calendars and filters.
_MAX_GENERATED = 10  # with a date or a query, and found on another such page
_MAX_NUMBERED = 200  # found on a page of the same shape, or with a date or a query
_MAX_DEPTH = 12  # folders
_MAX_REPEATS = 2  # of one folder's name in a path
_DATE = re.compile(r"(?<!\d)(?:19|2\d)\d\d(?:[-/_.]?[01]\d|[-/][1-9])(?:[-/_.]?[0-3]?\d)?(?!\d)|/(?:19|2\d)\d\d/?$")
_CONTENTS = re.compile(r"^(?:(?:general |complete )?(?:index|(?:table of )?contents)|site ?map|目录|索引)$", re.I)
_DOWNLOAD = re.compile(r"\.(?:pdf|epub|docx?|xlsx?|pptx?|txt|json|xml|csv|py)$")


@dataclass
class Frontier:
    scope: str
    start: str
    sitemaps: list[str] = field(default_factory=list)  # llms.txt files and sitemaps yet to read
    sitemaps_read: list[str] = field(default_factory=list)
    pending: dict[str, Link] = field(default_factory=dict)  # by identity, in the order found
    done: set[str] = field(default_factory=set)
    retried: set[str] = field(default_factory=set)
    shapes: dict[str, int] = field(default_factory=dict)
    read_count: int = 0
    disallowed: int = 0
    endless: int = 0
    gaps: list[str] = field(default_factory=list)  # why pages may be missing, a sentence each

    def add(
        self, links: Mapping[str, Link], found_on: str | None, is_allowed: Callable[[str], bool]
    ) -> dict[str, Link]:
        """Returns those that are new or newly described. `found_on` is None for a sitemap, which is finite."""
        added = {}
        for key, link in links.items():
            if key in self.done:
                continue
            if known := self.pending.get(key):
                if (fuller := known.also_called(link.terms)) is not known:
                    self.pending[key] = added[key] = fuller
            elif len(self.pending) + len(self.done) >= MAX_KNOWN:
                self.note_gap(f"Links past the first {MAX_KNOWN:,} were left out: crawl one folder at a time.")
            elif not is_allowed(link.url):
                self.disallowed += 1
                self.done.add(key)
            elif found_on and self._looks_endless(link.url, found_on):
                self.endless += 1
            else:
                self.pending[key] = added[key] = link
        return added

    def note_gap(self, sentence: str) -> None:
        if sentence not in self.gaps and len(self.gaps) <= _MAX_GAPS:
            self.gaps.append(sentence if len(self.gaps) < _MAX_GAPS else "There were more such gaps.")

    def finish(self, *keys: str) -> None:
        for key in keys:
            self.pending.pop(key, None)
            self.done.add(key)

    def _looks_endless(self, url: str, found_on: str) -> bool:
        segments = url[len(self.scope) :].partition("?")[0].split("/")
        if len(segments) > _MAX_DEPTH or max(Counter(segments).values()) > _MAX_REPEATS:
            return True
        shape = _shape(url)
        # If the start page has this shape, as `index.php?page=Home` does, the site's real pages have it too.
        if is_generated(url) and is_generated(found_on) and shape != _shape(self.start):
            budget = _MAX_GENERATED
        elif shape == _shape(found_on) or is_generated(url):
            budget = _MAX_NUMBERED
        else:
            return False
        counter = f"{budget} {shape}"
        self.shapes[counter] = self.shapes.get(counter, 0) + 1
        return self.shapes[counter] > budget


class Queue:
    """The order in which one call reads: the most relevant first, then plain pages before generated ones and files."""

    def __init__(self, pending: Mapping[str, Link], query: str | None) -> None:
        self._weights = query_terms(query or "")
        document_frequency = Counter(term for link in pending.values() for term in self._matches(link))
        for term in self._weights:
            self._weights[term] *= idf(document_frequency[term], len(pending) + 10)
        self._heap: list[tuple[float, bool, int, str]] = []
        self._order = count()
        self._taken: set[str] = set()
        self.push(pending)

    def __bool__(self) -> bool:
        while self._heap and self._heap[0][-1] in self._taken:  # it was pushed again, with a better description
            heapq.heappop(self._heap)
        return bool(self._heap)

    @property
    def has_relevant(self) -> bool:
        return bool(self) and self._heap[0][0] < 0

    def push(self, links: Mapping[str, Link], inherited: float = 0) -> None:
        """`inherited` is the relevance of the page that has these links."""
        for key, link in links.items():
            relevance = sum(self._weights[term] for term in self._matches(link)) + inherited / 3
            if self._weights and _CONTENTS.search(link.label):
                relevance += 0.01  # if no link matches, a table of contents is the best place to find one
            is_minor = is_generated(link.url) or bool(_DOWNLOAD.search(link.url))
            heapq.heappush(self._heap, (-relevance, is_minor, next(self._order), key))

    def pop(self) -> tuple[str, float]:
        relevance, _, _, key = heapq.heappop(self._heap)
        self._taken.add(key)
        return key, -relevance

    def _matches(self, link: Link) -> set[str]:
        return self._weights.keys() & link.terms.split() if self._weights else set()


def is_generated(url: str) -> bool:
    return "?" in url or bool(_DATE.search(url))


def _shape(url: str) -> str:
    path, mark, _ = url.split("/", 3)[3].partition("?")
    return re.sub(r"\d+", "#", path) + mark
