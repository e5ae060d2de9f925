"""The numbers that describe each region. They are sums over its blocks, so a running sum gives them all at once."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dom import HEADINGS, Dom, collapse_spaces
from .blocks import Blocks
from .regions import Floats, Indices, Regions

MIN_PROSE_SIZE = 12  # words
MAX_STATED_LENGTH = 300  # characters of the title and of the description

# Each value has a line for each name in its key. They stay in groups, since stacking single lines is slow.
Measures = dict[tuple[str, ...], NDArray[Any]]

# The rows of the table of amounts, which has a column for each block. Sizes are roughly in words.
AMOUNTS = (
    "size", "prose", "blocks", "linked", "repeated", "in sentences", "link blocks", "cut short",
    "capitals", "digits", "stops", "commas", "ideographs", "symbols", "letters",
    "links", "paragraphs", "items", "code", "cells", "times", "headlines", "subheadings", "other elements",
    "images", "controls", "like title", "like description", "linked headings", "dates", "prices",
)  # fmt: skip
SIZE, PROSE, BLOCKS, LINKED, REPEATED, IN_SENTENCES, LINK_BLOCKS, CUT_SHORT = range(8)
_CHARACTERS = CAPITALS, DIGITS, STOPS, COMMAS, IDEOGRAPHS, SYMBOLS, LETTERS = range(8, 15)
LINKS, PARAGRAPHS, ITEMS, CODE, CELLS, TIMES, HEADLINES, SUBHEADINGS, OTHERS = range(15, 24)
IMAGES, CONTROLS, LIKE_TITLE, LIKE_DESCRIPTION, LINKED_HEADINGS, DATES, PRICES = range(24, 31)

_DATE = re.compile(r"\d(?::\d\d|\d[-/.年]\d\d?[-/.月]\d|,? 20\d\d| \w+ (?:ago|20\d\d)| ?(?:天|小时|分钟)前)")
_PRICE = re.compile(r"[$€£¥₹]")
_ROW_OF_TAG = {"a": LINKS, "p": PARAGRAPHS, "li": ITEMS, "pre": CODE, "td": CELLS, "time": TIMES, "h1": HEADLINES}
_ROW_OF_TAG |= dict.fromkeys(HEADINGS[1:], SUBHEADINGS)
_EXTENT = slice(SIZE, BLOCKS + 1)
_PER_WORD = (PROSE, LINKED, REPEATED, IN_SENTENCES, *_CHARACTERS[:-1])
_PER_BLOCK = (LINK_BLOCKS, CUT_SHORT, PARAGRAPHS, ITEMS, OTHERS, IMAGES, LINKED_HEADINGS, DATES, PRICES)


def _character_rows() -> Indices:
    by_category = {"Lu": CAPITALS, "Nd": DIGITS} | dict.fromkeys(("Ll", "Lo", "Lm", "Mn", "Mc", "Zs"), LETTERS)
    categories = map(unicodedata.category, map(chr, range(0x10000)))
    rows = np.fromiter(map(by_category.get, categories, repeat(SYMBOLS)), np.uint8)
    rows[0x3040:0xA000] = IDEOGRAPHS
    rows[[*map(ord, ".!?。！？।؟")]] = STOPS
    rows[[*map(ord, ",;，、；،")]] = COMMAS
    return rows  # type: ignore[return-value]


_ROW_OF_CHARACTER = _character_rows()


def block_amounts(dom: Dom, blocks: Blocks, tags: list[str]) -> Floats:
    texts, count = blocks.texts, len(blocks.texts)
    lengths = np.fromiter(map(len, texts), np.intp, count)
    ends = lengths.cumsum()
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    characters = _ROW_OF_CHARACTER.take(codes, mode="clip")
    counted = np.flatnonzero(characters != LETTERS)  # most are letters, whose number is then the rest
    rows = np.concatenate(
        [
            characters[counted],
            np.fromiter(map(_ROW_OF_TAG.get, tags, repeat(OTHERS)), np.intp, len(tags)),
            np.repeat([IMAGES, CONTROLS], [len(blocks.images), len(blocks.controls)]),
        ]
    )
    places = np.minimum([*blocks.starts, *[place for _, place in blocks.images], *blocks.controls], count - 1)
    columns = np.concatenate([ends.searchsorted(counted, "right"), places])
    amounts = np.bincount(rows * count + columns, minlength=len(AMOUNTS) * count).reshape(-1, count).astype(np.float32)
    amounts[LETTERS] = lengths - amounts[CAPITALS:LETTERS].sum(axis=0)
    size = amounts[SIZE] = (lengths + 3 * amounts[IDEOGRAPHS]) / 6
    linked = np.minimum(np.array(blocks.linked) / lengths, 1)
    seen = Counter(texts)
    amounts[PROSE] = size * (1 - linked) * (size > MIN_PROSE_SIZE)
    amounts[BLOCKS] = 1
    amounts[LINKED] = size * linked
    amounts[REPEATED] = size * [seen[text] > 1 for text in texts]
    amounts[IN_SENTENCES] = size * (characters[ends - 1] == STOPS)
    amounts[LINK_BLOCKS] = linked > 0.8
    amounts[CUT_SHORT] = [text.endswith(("...", "…", "…]", "»", "→", "›")) for text in texts]
    amounts[LINKED_HEADINGS] = amounts[LINK_BLOCKS] * (amounts[SUBHEADINGS] > 0)
    short = np.flatnonzero((amounts[DIGITS] > 0) & (size <= MIN_PROSE_SIZE)).tolist()
    for row, pattern in ((DATES, _DATE), (PRICES, _PRICE)):
        amounts[row, short] = [pattern.search(texts[block]) is not None for block in short]
    title, description = _stated(dom)
    amounts[LIKE_TITLE], amounts[LIKE_DESCRIPTION] = _likeness(title, texts), _likeness(description, texts)
    return amounts


def _stated(dom: Dom) -> tuple[str, str]:
    title = dom.tree.select_one("title")
    summary = dom.tree.select_one("meta[name=description], meta[property='og:description']")
    title_text = title.text if title else ""
    description = (summary and summary.attr("content")) or ""
    return collapse_spaces(title_text[:MAX_STATED_LENGTH]), collapse_spaces(description[:MAX_STATED_LENGTH])


def _likeness(stated: str, texts: list[str]) -> list[float]:
    """How much of the title or the description each block repeats, judged by how they begin."""
    opening = stated[:24]
    if len(opening) < 4:
        return [0.0] * len(texts)
    return [min(len(text) / len(stated), 1) if opening in text or text[:24] in stated else 0.0 for text in texts]


def region_measures(regions: Regions, amounts: Floats, element_names: Indices, headline: int) -> Measures:
    """By name, with a value of about one for each region. `element_names` is equal for elements named alike."""
    count = len(regions.start)
    running = np.zeros((len(amounts), amounts.shape[1] + 1), np.float32)
    amounts.cumsum(axis=1, out=running[:, 1:])
    before = running.take(regions.start, axis=1)
    within = np.maximum(running.take(regions.end, axis=1) - before, 0)
    before, extent, total = before[_EXTENT], within[_EXTENT], running[_EXTENT, -1:] + 1

    def placed_against(label: str, first: int, last: int) -> Measures:
        """How far before or after those blocks each region is, and how much lies in the region that holds both."""
        distance = np.maximum(before - running[_EXTENT, last, None], 0)
        distance += np.minimum(before + extent - running[_EXTENT, first, None], 0)
        holds = (regions.start <= first) & (last <= regions.end)
        holders = np.flatnonzero(holds)  # outermost first
        starts_before = regions.start[holders].searchsorted(regions.start, "right")
        ends_after = (-regions.end[holders]).searchsorted(-regions.end, "right")
        shared = np.minimum(starts_before, ends_after) - 1
        return {
            **_named(f"distance from {label}", np.arcsinh(distance) / 4),
            (f"holds {label}",): holds,
            **_named(f"page share of what holds it and {label}", extent.take(holders[shared], axis=1) / total),
            (f"levels from {label}",): (len(holders) - 1 - shared) / 3,
        }

    # The core is the region with the most prose in its children and grandchildren, as Readability would have it.
    own = np.bincount(regions.parent[regions.of_block], amounts[PROSE], count)
    density = own + np.bincount(regions.parent, own, count) / 2
    core = density.argmax()
    density /= density[core] + 1
    opening = headline + int((amounts[PROSE, headline:] > 0).argmax())  # the first prose after the headline
    name = np.zeros(count, np.intp)
    name[regions.of_element] = element_names  # the last assignment wins, and that is the outermost element
    index = np.arange(count)
    return {
        **_named("amount", np.log1p(within) / 2),
        **_named("for each word", within.take(_PER_WORD, axis=0) / (within[SIZE] + 0.5), _PER_WORD),
        **_named("for each block", within.take(_PER_BLOCK, axis=0) / within[BLOCKS], _PER_BLOCK),
        ("words in a block",): within[SIZE] / within[BLOCKS] / 30,
        **_named("page share", extent / total),
        **_named("parent share", extent / (extent.take(regions.parent, axis=1) + 1)),
        **_named("page share before it", before / total),
        **_named("page", np.repeat(np.log(total) / 6, count, axis=1)),
        **placed_against("headline", headline, headline + 1),
        **placed_against("opening", opening, opening + 1),
        **placed_against("core", regions.start[core], regions.end[core]),
        ("inside core",): (regions.start[core] <= regions.start) & (regions.end <= regions.end[core]),
        ("density",): density,
        ("parent's density",): density[regions.parent],
        ("children",): np.log1p(np.bincount(regions.parent, minlength=count)) / 2,
        ("regions named alike",): np.log1p(np.bincount(name))[name] / 3,
        ("prose share of regions named alike",): np.minimum(np.bincount(name, within[PROSE]) / total[PROSE], 2)[name],
        ("named like previous",): (name[regions.previous] == name) & (regions.previous != index),
        ("named like following",): (name[regions.following] == name) & (regions.following != index),
    }


def _named(label: str, values: NDArray[Any], rows: Sequence[int] = range(len(AMOUNTS))) -> Measures:
    """`values` has a line for each of those rows of the table of amounts, or for its first rows."""
    return {_labels(label, rows[: len(values)]): values}


@cache
def _labels(label: str, rows: Sequence[int]) -> tuple[str, ...]:
    return tuple(f"{label}: {AMOUNTS[row]}" for row in rows)


def find_headline(amounts: Floats) -> int:
    """The block most like the title. Being a heading breaks the tie with a breadcrumb."""
    rank = 1 + amounts[HEADLINES] + amounts[SUBHEADINGS] / 2
    return int((amounts[LIKE_TITLE] * rank + 0.3 * amounts[HEADLINES] * (1 - amounts[LINK_BLOCKS])).argmax())
