"""Spans to fragments, and fragments to lines."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from operator import attrgetter

from ....text.cjk import UNSPACED
from ....text.markdown import scripted
from ..model import Span, is_right_to_left

_CELL_GAP = 0.8  # in ems: a wider gap may part two cells or two columns
BULLETS = "•◦▪▫■●○‣⁃∙·➢❖◆◇►▶\uf0b7"
_MARKER = rf"[{BULLETS}*∗–—-]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{1,4}})[.)]|\[\d{{1,3}}\]|\[[x ]\]|[☐☑☒✓✗]"
LIST_MARKER = re.compile(rf"(?:{_MARKER})(?: |$)|[{BULLETS}]|[（(]?[\d一二三四五六七八九十]{{1,3}}[、）]")
_NUMBER = re.compile(r"[^\w]*\d[\d\W]*(?:[a-zA-Z]{1,2}|[万元])?")
_FIRST_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]*")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_ORDINAL = re.compile("st|nd|rd|th|[®™©°′]")


class Fragment:
    """Spans that are drawn one after another on a line, with no wide gap: a line of a paragraph, or of a cell."""

    __slots__ = ("index", "left", "main", "right", "size", "spans", "text", "y")

    def __init__(self, spans: list[Span], index: int) -> None:
        self.spans = spans
        self.index = index  # in the order of drawing
        main = spans[0]
        self.left, self.right, self.text = main.left, main.right, main.text
        if len(spans) > 1:
            main = _main_span(spans)
            self.left = min([span.left for span in spans])
            self.right = max([span.right for span in spans])
            self.text = _joined_leftwards(spans) if is_right_to_left(main.text) else _joined(spans)
        self.main, self.y, self.size = main, main.y, main.size

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.fullmatch(self.text))

    @property
    def first_word_width(self) -> float:
        """With the space before it: the room that it would have needed on the line above."""
        span = self.spans[0]
        word = _FIRST_WORD.match(self.text)
        length = word.end() if word else 0
        if _UNSPACED.match(self.text):
            return length * self.size
        return length * min((span.right - span.left) / len(span.text), 0.65 * span.size) + 0.3 * self.size


class Line:
    """The fragments of one column that share a baseline, from left to right."""

    __slots__ = ("fragments", "left", "right", "size", "spans", "text", "y")

    def __init__(self, fragments: list[Fragment]) -> None:
        main = fragments[0]
        self.spans, self.text, self.right = main.spans, main.text, main.right
        if len(fragments) > 1:
            main = max(fragments, key=lambda fragment: len(fragment.text))
            self.spans = [span for fragment in fragments for span in fragment.spans]
            self.right = max([fragment.right for fragment in fragments])
            texts = [fragment.text for fragment in fragments]
            self.text = "  ".join(reversed(texts) if is_right_to_left(main.text) else texts)
        self.fragments, self.left, self.y, self.size = fragments, fragments[0].left, main.y, main.size

    @property
    def is_bold(self) -> bool:
        """Fonts for code and for Chinese often have no bold form, and do not count against it."""
        for span in self.spans:
            if not (span.font.is_bold or span.font.is_monospaced or _UNSPACED.match(span.text) or len(span.text) < 2):
                return False
        return 3 * sum(len(span.text) for span in self.spans if span.font.is_bold) >= len(self.text)


def fragments_of(spans: Iterable[Span]) -> list[Fragment]:
    groups: list[list[Span]] = []
    last = None
    for span in spans:
        if last and _is_drop_capital(last, span):
            last.y, last.size, span.follows_space = span.y, span.size, False
        if last and _continues(last, span):
            groups[-1].append(span)
        else:
            groups.append([span])
        last = span
    return [Fragment(group, index) for index, group in enumerate(groups)]


def lines_of(fragments: Iterable[Fragment], *, merge: bool = True) -> list[Line]:
    """`merge` is false where near fragments are known to be in different cells."""
    rows: list[list[Fragment]] = []
    y = size = 0.0
    for fragment in sorted(fragments, key=attrgetter("y")):
        if rows and fragment.y - y < min(0.45 * max(size, fragment.size), 0.7 * min(size, fragment.size)):
            rows[-1].append(fragment)
            if fragment.size <= size:
                continue
        else:
            rows.append([fragment])
        y, size = fragment.y, fragment.size
    for row in rows:
        row.sort(key=attrgetter("left"))
    return [Line(_merged(row) if merge and len(row) > 1 else row) for row in rows]


def _continues(last: Span, span: Span) -> bool:
    em = last.size if last.size > span.size else span.size
    shift, gap = abs(span.y - last.y), span.left - last.right
    if shift < 0.2 * em:
        if -0.9 * em < gap < _CELL_GAP * em:
            return True
        return -em < last.left - span.right < em and (is_right_to_left(last.text) or is_right_to_left(span.text))
    # A subscript may start again under a superscript, and is then further from it than from the baseline.
    is_same_size = abs(span.size - last.size) <= 0.1 * em
    is_stacked = is_same_size and abs(span.left - last.left) < 0.3 * em and max(len(span.text), len(last.text)) < 4
    reach = 0.15 if is_same_size and len(last.text) > 2 else _CELL_GAP
    return (shift < 0.62 * em and -0.5 * em < gap < reach * em) or (is_stacked and shift < 0.98 * em)


def _is_drop_capital(last: Span, span: Span) -> bool:
    if last.size < 1.9 * span.size or len(last.text) > 1:
        return False
    is_beside_top = span.size < last.y - span.y < last.size and abs(span.left - last.right) < span.size
    return last.text.isupper() and is_beside_top


def _main_span(spans: list[Span]) -> Span:
    """The longest of those that are not small."""
    min_size = 0.82 * max([span.size for span in spans])
    return max([span for span in spans if span.size >= min_size], key=lambda span: len(span.text))


def _merged(fragments: list[Fragment]) -> list[Fragment]:
    """Joins neighbours that were drawn at different times, and a list's marker with its item."""
    merged = fragments[:1]
    for fragment in fragments[1:]:
        last = merged[-1]
        gap = (fragment.left - last.right) / fragment.size
        is_item = len(fragments) == 2 and gap < 3 and LIST_MARKER.fullmatch(last.text)
        if is_item or gap < 0.5:
            fragment.spans[0].follows_space = not -0.3 < gap < 0.15
            merged[-1] = Fragment(last.spans + fragment.spans, fragment.index)
        else:
            merged.append(fragment)
    return merged


@dataclass(slots=True)
class _Run:
    """Text at one height: on the line, raised or lowered."""

    sign: str  # empty, `^` or `_`
    space: str  # before it
    text: str


def _joined(spans: list[Span]) -> str:
    """Raised and lowered text is written as in TeX: `10^6`, `H_{2}O`."""
    runs = _runs(spans)
    pieces = []
    for run, after in zip_longest(runs, runs[1:]):
        text = run.text
        if run.sign and not _ORDINAL.fullmatch(text):
            touches_next = after and not after.sign and not after.space
            text = scripted(run.sign, text, after.text if touches_next else "")
        pieces.append(run.space + text)
    return "".join(pieces).replace("L^{A}T", "LAT")  # the LaTeX logo


def _runs(spans: list[Span]) -> list[_Run]:
    runs: list[_Run] = []
    base = last = spans[0]
    if spans[0].size < 0.9 * spans[1].size:  # a footnote's number
        base = _main_span(spans)
    for span in spans:
        sign = "" if span.y == base.y else _script_sign(span, base)
        if not sign and span.size >= 0.82 * base.size:
            base = span
        gap = (span.left - last.right) / span.size
        is_spaced = span.follows_space or (gap > 0.2 and not _UNSPACED.match(span.text) and last.text[-1].isascii())
        space = " " if runs and is_spaced else ""
        if runs and runs[-1].sign == sign:
            runs[-1].text += space + span.text
        else:
            is_punctuation_after_script = runs and runs[-1].sign and span.text[0] in ".,;:)"
            is_close = gap < 0.25 and (sign or is_punctuation_after_script)
            runs.append(_Run(sign, "" if is_close else space, span.text))
        last = span
    return runs


def _joined_leftwards(spans: list[Span]) -> str:
    ordered = sorted(spans, key=attrgetter("right"), reverse=True)
    text = ordered[0].text
    for last, span in pairwise(ordered):
        min_gap = 0.15 if last.follows_space and span.follows_space else 0.24
        text += " " * (last.left - span.right > min_gap * span.size) + span.text
    return text


def _script_sign(span: Span, base: Span) -> str:
    rise = (base.y - span.y) / base.size
    is_small = span.size < 0.9 * base.size
    if (rise > 0.15 and is_small) or (rise > 0.25 and span.text[-1].isdigit() and span.size <= base.size):
        return "^"
    return "_" if (rise < -0.08 and is_small) or (rise < -0.2 and span.text.isdigit()) else ""
