"""Scores the passages of one page with BM25. It runs in workers, since it loads numpy.

Tokenizing a whole page is slow. So a term is looked for as text, and only the words around it are tokenized.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache
from itertools import accumulate, groupby
from operator import attrgetter, itemgetter

import numpy as np
from numpy.typing import NDArray

from ..document import Document
from ..text.cjk import CJK_LETTERS
from .index import searched_headings, searched_text
from .passages import Passage, split_passages
from .ranking import Ranking, idf, saturation
from .terms import normalised, query_terms, terms

Numbers = NDArray[np.float64]  # one for each passage
Flags = NDArray[np.bool_]  # likewise
_NEIGHBOUR_WEIGHT = 0.3
_GUESS_WEIGHT, _MAX_GUESSES = 0.7, 4
_MAX_RANKED = 100
_LETTERS_PER_TERM = 5
_CJK_TERM = re.compile(f"[{CJK_LETTERS}]")
# How a word may spell the last letter of its stem: `city` gives `citi`, `hoping` `hope`, and `possibility` `possibl`.
_STEM_ENDINGS = {"i": "[iy]", "y": "[iy]", "e": "", "l": "[il]"}
_CONTENTS_WEIGHT = 0.3
# A title with a row of dots and its page, or a link within the page.
_CONTENTS_ENTRY = re.compile(r".*(?:\. ?\. ?\.|…) ?\d+|[-\d. ]*\[.*\]\(#[^)]*\)")


class PageIndex:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.passages = passages = split_passages(document)
        self._starts = np.array([passage.start for passage in passages])
        self._ends = np.array([passage.end for passage in passages])
        # Passages with the same path share one text of headings. The lines of a text file are all one group.
        path_of = attrgetter("path") if document.is_prose or document.is_data else attrgetter("headings")
        groups = [list(group) for _, group in groupby(passages, path_of)]
        self._group_of = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        self._headings = _Texts(searched_headings(group[0], document.syntax) for group in groups)
        self._bodies = _Texts(searched_text(passage, document.markdown, document.syntax) for passage in passages)

    def rank(self, query: str, start: int, end: int) -> Ranking:
        """Of the passages between the offsets."""
        scores, has_term = self._scores(query)
        in_scope = np.flatnonzero((self._starts < end) & (start < self._ends))
        matching = in_scope[scores[in_scope] > 0]
        ranked = matching[np.argsort(-scores[matching], kind="stable")]
        complete = ranked
        for flags in has_term.values():
            complete = complete[flags[complete]]
        top = zip(scores[ranked[:_MAX_RANKED]].tolist(), self._first(ranked), strict=True)
        best = [(score * self._usefulness(passage), passage) for score, passage in top]
        best.sort(key=itemgetter(0), reverse=True)
        return Ranking(
            best=best,
            opening=self._first(in_scope),
            complete=self._first(complete),
            complete_count=len(complete),
            absent=frozenset(term for term, flags in has_term.items() if not flags.any()),
        )

    def counts(self, term: str) -> Numbers:
        """How often each passage has the term."""
        if _CJK_TERM.match(term):
            return self._bodies.count_text(term) + self._headings.count_text(term)[self._group_of]
        piece = max(re.findall(r"[^\W_]+", term), key=len, default=term)
        if piece.isdecimal():  # 12 is a part of many other numbers
            pattern = rf"{piece}(?!\d)(?<!\d{piece})"
        elif len(piece) > 2 and piece[-1] in _STEM_ENDINGS:
            pattern = re.escape(piece[:-1]) + _STEM_ENDINGS[piece[-1]]
        else:
            pattern = re.escape(piece)
        return self._count_terms(pattern, term.__eq__)

    def _counts_of_other_forms(self, term: str) -> Numbers:
        """For a word that the page lacks, the forms that stemming does not join: `config`, `configuration`."""
        if len(term) < 5 or not term.isalpha():
            return np.zeros(len(self.passages))
        stem = term[: max(5, len(term) - 2)]
        return self._count_terms(
            term[:4], lambda known: known.startswith(stem) or (len(known) >= 5 and term.startswith(known))
        )

    def _count_terms(self, pattern: str, is_wanted: Callable[[str], bool]) -> Numbers:
        """`pattern` is found in every word that can give a wanted term."""
        rest_of_word = re.compile(rf"{pattern}[^ ]*+")
        wanted_in = cache(lambda word: sum(map(is_wanted, terms(word).split())))
        in_headings = self._headings.count_in_words(rest_of_word, wanted_in)
        return self._bodies.count_in_words(rest_of_word, wanted_in) + in_headings[self._group_of]

    def _scores(self, query: str) -> tuple[Numbers, dict[str, Flags]]:
        """The scores, and which passages have each term."""
        total = len(self.passages)
        lengths = self._bodies.lengths + self._headings.lengths[self._group_of]
        relative_lengths = lengths / (lengths.mean() if lengths.any() else 1)
        scores, bonuses = np.zeros(total), np.zeros(total)
        has_term, guesses = {}, 0
        for term, weight in query_terms(query).items():
            counts = self.counts(term)
            if not counts.any() and (guesses := guesses + 1) <= _MAX_GUESSES:
                counts, weight = self._counts_of_other_forms(term), weight * _GUESS_WEIGHT
            has_term[term] = flags = counts > 0
            weight *= idf(int(flags.sum()), total)
            scores += weight * saturation(counts, relative_lengths)
            # Give a small bonus for terms in adjacent passages of the same section.
            bonuses += weight * _NEIGHBOUR_WEIGHT * (self._neighbours(flags) & ~flags)
        return scores + bonuses * (scores > 0), has_term

    def _neighbours(self, chosen: Flags) -> Flags:
        continues_group = self._group_of[1:] == self._group_of[:-1]
        beside = np.zeros_like(chosen)
        beside[1:] |= chosen[:-1] & continues_group
        beside[:-1] |= chosen[1:] & continues_group
        return beside

    def _first(self, numbers: NDArray[np.intp]) -> list[Passage]:
        return [self.passages[number] for number in numbers[:_MAX_RANKED].tolist()]

    def _usefulness(self, passage: Passage) -> float:
        """A table of contents has the query's words, but no answer."""
        if not self._document.is_prose:
            return 1
        lines = [line for line in self._document.markdown[passage.start : passage.end].splitlines() if line]
        entries = [line for line in lines if line[-1] in "0123456789)" and _CONTENTS_ENTRY.fullmatch(line[:300])]
        return _CONTENTS_WEIGHT if len(entries) >= max(3, 0.7 * len(lines)) else 1


class _Texts:
    """Many texts, joined so that a single search covers them all. Each count has a number for each text."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [normalised(text).replace("\n", " ") + " " for text in texts]
        self.lengths = np.array(list(map(_length_in_terms, self._texts)))
        self._starts = [0, *accumulate(map(len, self._texts))]
        # One by one, since `lower` needs much memory for a long text. In lower case, `İ` would be two characters.
        self._joined = "".join([text.replace("İ", "I").lower() for text in self._texts])

    def count_text(self, wanted: str) -> Numbers:
        places = np.fromiter(map(re.Match.start, re.finditer(re.escape(wanted), self._joined)), np.intp)
        return np.diff(np.searchsorted(places, self._starts)).astype(float)

    def count_in_words(self, rest_of_word: re.Pattern[str], count_in: Callable[[str], int]) -> Numbers:
        counts = [0] * len(self._texts)
        text, number, text_start, text_end = "", 0, 0, 0
        for start, end in map(re.Match.span, rest_of_word.finditer(self._joined)):
            if start >= text_end:
                number = bisect_right(self._starts, start, number) - 1
                text, text_start, text_end = self._texts[number], self._starts[number], self._starts[number + 1]
            counts[number] += count_in(text[text.rfind(" ", 0, start - text_start) + 1 : end - text_start])
        return np.array(counts, float)


def _length_in_terms(text: str) -> float:
    """Roughly. A Chinese character gives two terms, and has two more bytes than a letter."""
    extra_bytes = 0 if text.isascii() else len(text.encode()) - len(text)
    return (len(text) - text.count(" ")) / _LETTERS_PER_TERM + extra_bytes
