"""Chooses the passages that fit a reply, and quotes them in page order."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..document import Document
from ..text.lookalikes import escape_lookalikes
from ..text.wording import one_line
from .data.paths import SEPARATOR
from .lines import line_label
from .passages import Passage
from .ranking import Ranking
from .terms import query_terms

_MIN_RELEVANT_SHARE, _MAX_RELEVANT_SHARE = 0.35, 0.85  # of the best passage's score
_ENOUGH_BYTES = 2000
_MAX_PASSAGES = 12
_MAX_RECORD_PASSAGES = 30
_MAX_KEYWORDS = 3  # a longer query is a question, which has words that its answer lacks


class Quote(NamedTuple):
    passage: Passage
    text: str  # from its start to its end, with the white space that follows it on the page

    @property
    def end(self) -> int:
        return self.passage.start + len(self.text)


class Matches(NamedTuple):
    best: list[Quote]
    further: Sequence[Quote] = ()  # others that have every word, for a caller that reads on
    notes: tuple[str, ...] = ()


def quote_of(passage: Passage, markdown: str) -> Quote:
    after = markdown[passage.end : passage.end + 40]
    return Quote(passage, markdown[passage.start : passage.end + len(after) - len(after.lstrip())])


def spans_of(quotes: Sequence[Quote]) -> list[tuple[int, int]]:
    return [(quote.passage.start, quote.passage.end) for quote in quotes]


def relevant_quotes(ranking: Ranking, document: Document) -> list[Quote]:
    """Best first, until the scores fall too far below the best one."""
    ranked = ranking.best[:_MAX_PASSAGES]
    quotes: list[Quote] = []
    size = 0
    for score, passage in ranked:
        # The more there is to read already, the better another passage has to be.
        needed_share = min(_MAX_RELEVANT_SHARE, _MIN_RELEVANT_SHARE * max(1, size / _ENOUGH_BYTES))
        if score < needed_share * ranked[0][0]:
            break
        quotes.append(quote_of(passage, document.markdown))
        size += len(quotes[-1].text.encode())
    return quotes


def matches_of(ranking: Ranking, document: Document, query: str) -> Matches:
    """The relevant quotes, with notes on further matches and on words that the text lacks."""
    best = relevant_quotes(ranking, document)
    quoted_already = {quote.passage for quote in best}
    further = [quote_of(passage, document.markdown) for passage in ranking.complete if passage not in quoted_already]
    # In data, code and tables each match is a separate fact, so all are given.
    are_records = not document.is_prose or all(quote.passage.lead for quote in further)
    if are_records and ranking.complete_count <= _MAX_RECORD_PASSAGES:
        best, further = best + further, []
    notes = []
    if further:
        reach = "the rest" if ranking.complete_count == len(ranking.complete) else f"{len(further)} more"
        notes.append(
            f"{ranking.complete_count} passages have all the words. The best come first; `next` leads to {reach}."
        )
    words = query.split()
    absent = [word for word in words if word.isascii() and _is_absent(word, ranking)]
    if best and absent and len(words) <= _MAX_KEYWORDS:
        notes.append(f"Not in this text: {one_line(', '.join(absent), 100)}.")
    return Matches(best, further, tuple(notes))


def _is_absent(word: str, ranking: Ranking) -> bool:
    word_terms = query_terms(word)
    return bool(word_terms) and ranking.absent.issuperset(word_terms)


def pack(best_first: Sequence[Quote], room: int, title: str) -> tuple[list[Quote], list[Quote]]:
    """The best quotes that fit in `room` bytes, and the others. The very best is chosen even if too long."""
    chosen: list[Quote] = []
    others: list[Quote] = []
    for quote in best_first:
        fits = not chosen or len(quoted([*chosen, quote], title).encode()) <= room
        (chosen if fits else others).append(quote)
    return chosen, others


def quoted(quotes: Sequence[Quote], title: str) -> str:
    """Each run of neighbouring passages stands under one label: its offset and its headings."""
    runs: list[list[Quote]] = []
    for quote in sorted(quotes):
        if runs and _continues(runs[-1][-1], quote):
            runs[-1].append(quote)
        else:
            runs.append([quote])
    return "".join(_run_text(run, title) for run in runs)


def _continues(last: Quote, quote: Quote) -> bool:
    is_under_same_headings = quote.passage.headings[: len(last.passage.headings)] == last.passage.headings
    return last.end >= quote.passage.start and is_under_same_headings


def _run_text(run: list[Quote], title: str) -> str:
    first, last = run[0].passage, run[-1].passage
    path = first.path[1:] if len(first.path) > 1 and first.path[0] in title else first.path
    if first.lines and last.lines:
        path = (line_label(first.lines[0], last.lines[1]),)
    label = f"[offset {first.start}{': ' if path else ''}{escape_lookalikes(' > '.join(_shortened(path)))}]"
    # One quote's last white space may be the indentation of the next, and must not come twice.
    rest = (quote.text[max(0, before.end - quote.passage.start) :] for before, quote in pairwise(run))
    text = run[0].text + "".join(rest)
    return f"{label}\n{escape_lookalikes(first.lead + text.rstrip())}{last.tail}\n\n"


def _shortened(path: tuple[str, ...]) -> list[str]:
    if len(path) == 1 and SEPARATOR in path[0]:  # a key path, which is of use as `section` only when whole
        return [one_line(path[0], 400)]
    kept = path if len(path) <= 4 else (path[0], "…", *path[-2:])
    return [one_line(title, 60) for title in kept]
