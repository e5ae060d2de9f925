"""What the model sees of a page: a tree of regions, each with some measures and some words.

A region is a block, or a run of blocks that one element holds. Wrappers around the same blocks are one region.
"""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from web_fetch_mcp.convert.html.blocks import Blocks
from web_fetch_mcp.convert.html.page import HEADINGS, Page

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

SEPARATOR = "\n"  # ends each name and each opening in the lists of words
OPENING = 48  # characters of a block whose words the model reads
LONGEST_NAME = 100

_NAME_WORD = re.compile(r"<\w+|[A-Z]?[a-z]{2,}|\n")
_TEXT_WORD = re.compile(r"[a-z\xdf-\u052f]+|[0-9]+|[^ ]")
_TITLE_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w")
_KINDS = _SPACE, _LETTER, _CAPITAL, _DIGIT, _STOP, _COMMA, _IDEOGRAPH, _SYMBOL = range(8)
_COUNTED_TAGS = {"a": 0, "p": 1, "li": 2, "pre": 3, "td": 4, "time": 5, "h1": 6} | dict.fromkeys(HEADINGS[1:], 7)


class Tree(NamedTuple):
    """Regions in page order, outer before inner. Every field has one entry for each, unless it says otherwise."""

    start: Indices  # its first block
    end: Indices  # one past its last block
    parent: Indices  # the root is its own parent
    after: Indices  # the first region that is not inside it
    previous: Indices  # its siblings; itself where there is none
    following: Indices
    leaves: Indices  # the region of each block


class Features(NamedTuple):
    tree: Tree
    measures: Floats  # a row for each region
    sizes: Floats  # for each block, roughly in words
    name_words: list[str]  # of each distinct name (tag, class, id and role)
    element_names: Indices  # for each element, in the order of their regions, which name it has
    element_regions: Indices
    text_words: list[str]  # of each block's opening


def _kind(character: str) -> int:
    if character in ".!?。！？।؟":
        return _STOP
    if character in ",;，、；،":
        return _COMMA
    if "\u3040" <= character <= "\u9fff":
        return _IDEOGRAPH
    category = unicodedata.category(character)
    return {"Zs": _SPACE, "Lu": _CAPITAL, "Nd": _DIGIT}.get(category, _LETTER if category[0] in "LM" else _SYMBOL)


_KIND_OF = np.array([_kind(chr(code)) for code in range(0x10000)], np.uint8)


def describe(page: Page, blocks: Blocks) -> Features:
    """`blocks` must not be empty."""
    tree, regions = _tree(blocks)
    tags = [element.tag for element in blocks.elements]
    names: dict[str, int] = {}
    element_names = np.array([names.setdefault(name, len(names)) for name in _names(page, blocks, tags)])
    order = regions.argsort(kind="stable")
    amounts = _amounts(page, blocks, tags)
    measures = _measures(tree, amounts, regions, element_names)
    openings = SEPARATOR.join([text[:OPENING] for text in blocks.texts]).lower()
    return Features(
        tree,
        measures,
        amounts[0],
        _NAME_WORD.findall(SEPARATOR.join([name[:LONGEST_NAME] for name in names]) + SEPARATOR),
        element_names[order],
        regions[order],
        _TEXT_WORD.findall(openings + SEPARATOR),
    )


def _names(page: Page, blocks: Blocks, tags: list[str]) -> list[str]:
    roles = {
        element: f"{element.attr('role', '')} {element.attr('itemprop', '')}"
        for element in page.body.select("[role], [itemprop]")
    }
    if kind := page.tree.select_one("meta[property='og:type']"):
        roles[page.body] = f"<og_{kind.attr('content')}"
    return [
        f"<{tag} {roles.get(element, '')} {element.attr('id', '')} {element.attr('class', '')}".replace(SEPARATOR, " ")
        for tag, element in zip(tags, blocks.elements, strict=True)
    ]


def _tree(blocks: Blocks) -> tuple[Tree, Indices]:
    """Also gives the region of each element."""
    count = len(blocks.texts)
    each = np.arange(count)
    starts, ends = np.concatenate([each, blocks.starts]), np.concatenate([each + 1, blocks.ends])
    keys, regions = np.unique(starts * count + (count - ends), return_inverse=True)
    start, end = keys // count, count - keys % count
    index = np.arange(len(keys))
    after = start.searchsorted(end)
    depth = index - np.sort(after).searchsorted(index, side="right")
    by_level = np.sort(depth * len(keys) + index)
    parent = by_level[np.maximum(by_level.searchsorted((depth - 1) * len(keys) + index) - 1, 0)] % len(keys)
    has_following = after < after[parent]
    previous = index.copy()
    previous[after[has_following]] = index[has_following]
    following = np.where(has_following, after, index)
    return Tree(start, end, parent, after, previous, following, regions[:count]), regions[count:]


def _amounts(page: Page, blocks: Blocks, tags: list[str]) -> Floats:
    """Quantities that add up over a region: a row for each, a column for each block."""
    texts, count = blocks.texts, len(blocks.texts)
    lengths = np.fromiter(map(len, texts), np.intp, count)
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    slots = np.repeat(np.arange(count) * len(_KINDS), lengths) + _KIND_OF.take(codes, mode="clip")
    kinds = np.bincount(slots, minlength=count * len(_KINDS)).reshape(count, -1).T
    size = (lengths + 3 * kinds[_IDEOGRAPH]) / 6
    linked = np.minimum(np.array(blocks.linked) / lengths, 1)
    seen = Counter(texts)
    is_repeated = np.array([seen[text] > 1 for text in texts])
    ends_sentence = _KIND_OF.take(codes[lengths.cumsum() - 1], mode="clip") == _STOP
    counted = np.array([_COUNTED_TAGS.get(tag, 8) for tag in tags]) * count + blocks.starts
    tag_counts = np.bincount(counted, minlength=9 * count).reshape(9, count)
    title, description = (_likeness(stated, texts) for stated in _stated(page))
    places = ([place for _, place in blocks.images], blocks.controls)
    return np.vstack(
        [
            size,
            size * (1 - linked) * (size > 12),  # prose
            np.ones(count),
            size * linked,
            size * is_repeated,
            size * ends_sentence,
            linked > 0.8,
            kinds[_CAPITAL:],
            tag_counts,
            *(np.bincount(np.array(place, np.intp), minlength=count + 1)[:count] for place in places),
            description,
            title,
        ],
        dtype=np.float32,
    )


def _stated(page: Page) -> tuple[str, str]:
    title = page.tree.select_one("title")
    summary = page.tree.select_one("meta[name=description], meta[property='og:description']")
    return title.text if title else "", (summary.attr("content") or "") if summary else ""


def _likeness(stated: str, texts: list[str]) -> list[float]:
    """How much of the title or the description each block repeats, judged by where they begin."""
    stated = " ".join(stated[:300].split())
    if len(stated) < 4:
        return [0.0] * len(texts)
    opening = stated[:24]
    return [min(len(text) / len(stated), 1) if opening in text or text[:24] in stated else 0.0 for text in texts]


def _measures(tree: Tree, amounts: Floats, regions: Indices, element_names: Indices) -> Floats:
    count = len(tree.start)
    running = np.zeros((len(amounts), amounts.shape[1] + 1), np.float32)
    amounts.cumsum(axis=1, out=running[:, 1:])
    before, total = running.take(tree.start, axis=1), running[:, -1:] + 1
    within = np.maximum(running.take(tree.end, axis=1) - before, 0)
    logs = np.log1p(within)
    # The headline is the block most like the title; an <h1> breaks ties with breadcrumbs.
    headline = int(
        (amounts[-1] * (1 + amounts[19] + 0.5 * amounts[20]) + 0.3 * amounts[19] * (amounts[6] == 0)).argmax()
    )
    distance = before[:3] - running[:3, headline : headline + 1]
    outer_name = np.zeros(count, np.intp)
    outer_name[regions] = element_names  # the last assignment wins, and that is the outermost element
    namesakes = np.bincount(outer_name)[outer_name]
    namesake_prose = np.bincount(outer_name, within[1])[outer_name]
    is_twin = [(outer_name[other] == outer_name) & (other != np.arange(count)) for other in tree[4:6]]
    # The core is the region with the most prose in its children and grandchildren, as Readability would have it.
    own = np.bincount(tree.parent[tree.leaves], amounts[1], count)
    density = own + np.bincount(tree.parent, own, count) / 2
    core = int(density.argmax())
    first, last = tree.start[core], tree.end[core]
    from_core = np.maximum(before[:3] - running[:3, last : last + 1], 0) + np.minimum(
        before[:3] + within[:3] - running[:3, first : first + 1], 0
    )
    rows = [
        density / (density[core] + 1),
        density[tree.parent] / (density[core] + 1),
        (first <= tree.start) & (tree.end <= last),
        (tree.start <= first) & (last <= tree.end),
        np.sign(from_core) * np.log1p(np.abs(from_core)) / 4,
        np.broadcast_to(np.log(total[:3]) / 6, (3, count)),
        logs / 2,
        within[[1, 3, 4, 5, 7, 8, 9, 10, 11, 12]] / (within[0] + 0.5),
        within[[0, 6, 14, 15, 21]] / within[2] / [[30], [1], [1], [1], [1]],
        within[:3] / total[:3],
        within[:3] / (within[:3].take(tree.parent, axis=1) + 1),
        before[:3] / total[:3],
        np.sign(distance) * np.log1p(np.abs(distance)) / 4,
        (tree.start <= headline) & (headline < tree.end),
        np.log1p(np.bincount(tree.parent, minlength=count)) / 2,
        np.log1p(namesakes) / 3,
        np.minimum(namesake_prose / total[1], 2),
        *is_twin,
    ]
    return np.minimum(np.vstack(rows, dtype=np.float32).T, 5, order="C")
