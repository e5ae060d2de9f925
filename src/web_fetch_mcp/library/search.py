"""Finds pages in the library. FTS5 proposes passages; each page is then scored as a whole. Runs in a worker."""

import json
import re
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from functools import cache
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ..net.policy import Peer, Policy
from ..retrieval.excerpts import Quote
from ..retrieval.passages import Passage
from ..retrieval.ranking import fused, idf, saturation
from ..retrieval.terms import query_terms, terms
from ..runtime.sqlite import transaction, without_waiting
from ..web.hosts import HostList
from ..web.urls import parse_url
from .file import PAGE_SHIFT, opened

# Only the rarest terms propose passages, so that the work does not grow with the library. All terms score them.
_POSTINGS_BUDGET = 6000
_PROPOSED_PASSAGES = 400
_SCORED_PAGES = 50
_SCORED_PASSAGES = 30  # of one page
_RELEVANT_SHARE = 0.15  # of the best page's score
_QUOTED_PASSAGES = 4
_QUOTED_SHARE = 0.6  # of the score of the page's best passage
_TOPIC_WEIGHT, _TITLE_LENGTH = 0.3, 6


class Question(NamedTuple):
    text: str
    max_pages: int
    policy: Policy
    site: HostList
    path: str  # that a page's path must start with


class Recalled(NamedTuple):
    url: str
    title: str
    published: str
    fetched: float
    quotes: list[Quote]  # best first
    variant: int
    gone: float | None
    cut_at: int | None


class _PageRow(NamedTuple):
    url: str
    peers: str
    title: str
    published: str
    digest: str
    fetched: float
    passages: int
    variant: int
    gone: float | None
    cut_at: int | None


def recall(path: Path, question: Question, nearest: Sequence[int] = ()) -> tuple[list[Recalled], int]:
    """The best pages, and how many the library holds. `nearest` are passages ranked by their vectors."""
    with opened(path) as database:
        with transaction(database, "DEFERRED"):
            search = _Search(database, question)
            by_keyword = search.by_keyword()
            rankings = [by_keyword, _by_page(islice(filter(search.is_visible, nearest), 40))]
            best = search.distinct(fused(rankings))
            found = [search.recalled(page, fused(ranking.get(page, ()) for ranking in rankings)) for page in best]
        # A lock or a full disk must not cost the answer.
        with suppress(sqlite3.OperationalError), without_waiting(database):
            database.executemany("UPDATE pages SET used = ? WHERE id = ?", [(time.time(), page) for page in best])
        return found, search.page_count


class _Search:
    def __init__(self, database: sqlite3.Connection, question: Question) -> None:
        self._database = database
        self._question = question
        self._page = cache(self._visible_page)
        self.page_count, passages, term_count = database.execute("SELECT pages, passages, terms FROM total").fetchone()
        self._passage_length = term_count / (passages or 1) or 1
        self._page_length = term_count / (self.page_count or 1) or 1
        self._document_frequency: dict[str, int] = {}
        self._weights: dict[str, float] = {}
        for term, weight in query_terms(question.text).items():
            if row := database.execute("SELECT doc FROM vocabulary WHERE term = ?", (term,)).fetchone():
                self._document_frequency[term], self._weights[term] = row[0], weight * idf(row[0], passages)
        neighbours = pairwise(self._weights.items())
        self._pairs = {f" {one} {two} ": min(first, second) / 2 for (one, first), (two, second) in neighbours}

    def by_keyword(self) -> dict[int, list[int]]:
        """Pages, best first, each with its best passages."""
        by_frequency = sorted(self._document_frequency, key=self._document_frequency.__getitem__)
        totals = accumulate(self._document_frequency[term] for term in by_frequency)
        rare = by_frequency[: max(1, sum(total <= _POSTINGS_BUDGET for total in totals))]
        proposed = self._proposed(rare)
        if len(proposed) < self._question.max_pages and len(rare) < len(by_frequency):
            proposed = self._proposed(by_frequency[: len(rare) + 1] if proposed else by_frequency)
        scored = {page: self._score(page, passages) for page, passages in islice(proposed.items(), _SCORED_PAGES)}
        ranked = sorted(scored.items(), key=lambda item: -item[1][0])
        return {page: passages for page, (score, passages) in ranked if score >= ranked[0][1][0] * _RELEVANT_SHARE}

    def is_visible(self, passage: int) -> bool:
        return self._page(passage >> PAGE_SHIFT) is not None

    def distinct(self, pages: Iterable[int]) -> list[int]:
        """One of each text: the same page is often read under several URLs."""
        by_digest: dict[str, int] = {}
        for page in pages:
            by_digest.setdefault(self._row(page).digest, page)
        return list(by_digest.values())[: self._question.max_pages]

    def recalled(self, page: int, passages: Sequence[int]) -> Recalled:
        quotes = []
        for passage in passages[:_QUOTED_PASSAGES]:
            query = "SELECT start, end, path, lead, tail, text FROM passages WHERE id = ?"
            start, end, path, lead, tail, text = self._database.execute(query, (passage,)).fetchone()
            quotes.append(Quote(Passage(start, end, tuple(json.loads(path)), lead, tail), text))
        row = self._row(page)
        return Recalled(row.url, row.title, row.published, row.fetched, quotes, row.variant, row.gone, row.cut_at)

    def _proposed(self, wanted: Sequence[str]) -> dict[int, list[int]]:
        if not wanted:
            return {}
        # Each term is a quoted string, so nothing in the query is FTS syntax. No term holds a quote.
        match = " OR ".join(f'"{term}"' for term in wanted)
        query = "SELECT rowid FROM passage_terms WHERE passage_terms MATCH ? ORDER BY bm25(passage_terms)"
        proposed: defaultdict[int, list[int]] = defaultdict(list)
        with closing(self._database.execute(query, (match,))) as rows:
            for count, passage in enumerate(filter(self.is_visible, (row[0] for row in rows))):
                proposed[passage >> PAGE_SHIFT].append(passage)
                if count >= _PROPOSED_PASSAGES and len(proposed) >= 2 * self._question.max_pages:
                    break
        return proposed

    def _score(self, page: int, proposed: list[int]) -> tuple[float, list[int]]:
        """The score of its best passage, with a bonus if its whole text and its title match too."""
        row = self._row(page)
        first = page << PAGE_SHIFT
        passages = (
            range(first, first + row.passages) if row.passages <= _SCORED_PASSAGES else proposed[:_SCORED_PASSAGES]
        )
        query = f"SELECT rowid, heading, body FROM passage_terms WHERE rowid IN ({','.join(map(str, passages))})"
        address = terms(re.sub(r"[\W_]", " ", unquote(row.url).partition("://")[2][:300]))
        scores, bodies = {}, []
        for passage, heading, body in self._database.execute(query):
            scores[passage] = self._passage_score(f" {heading} {body} {address} ")
            bodies.append(body)
        best = sorted(scores, key=lambda passage: -scores[passage])
        whole_text, _ = self._bm25(" ".join(bodies), self._page_length)
        title, _ = self._bm25(terms(row.title[:300]), _TITLE_LENGTH)
        quotable = [passage for passage in best if scores[passage] >= scores[best[0]] * _QUOTED_SHARE]
        return scores[best[0]] + _TOPIC_WEIGHT * (whole_text + title), quotable

    def _passage_score(self, text: str) -> float:
        """Favours a passage that has all of the query's terms, and has them side by side as the query does."""
        score, coverage = self._bm25(text, self._passage_length)
        return score * coverage + sum(weight for pair, weight in self._pairs.items() if pair in text)

    def _bm25(self, text: str, usual_length: float) -> tuple[float, float]:
        """The score, and the share of the query's weight that the text has."""
        found = text.split()
        counts = Counter(filter(self._weights.__contains__, found))
        score = sum(
            self._weights[term] * saturation(count, len(found) / usual_length) for term, count in counts.items()
        )
        return score, sum(map(self._weights.__getitem__, counts)) / sum(self._weights.values())

    def _row(self, page: int) -> _PageRow:
        row = self._page(page)
        assert row
        return row

    def _visible_page(self, page: int) -> _PageRow | None:
        found = self._database.execute(
            f"SELECT {', '.join(_PageRow._fields)} FROM pages WHERE id = ?", (page,)
        ).fetchone()
        if not found:
            return None
        row, question = _PageRow(*found), self._question
        if question.site:
            url = parse_url(row.url)
            if not (question.site.covers(url.host, url.port) and url.path.startswith(question.path)):
                return None
        return row if question.policy.admits(Peer(*peer) for peer in json.loads(row.peers)) else None


def _by_page(passages: Iterable[int]) -> dict[int, list[int]]:
    pages: defaultdict[int, list[int]] = defaultdict(list)
    for passage in passages:
        pages[passage >> PAGE_SHIFT].append(passage)
    return pages
