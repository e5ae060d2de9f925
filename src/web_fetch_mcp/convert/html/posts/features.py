"""What the post model sees of each text: first the text by itself, then its place among the likely authors."""

import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..content.regions import Floats, Indices
from ..dom import Dom
from . import cues
from .dates import has_date
from .layout import Layout

MAX_NAME_LENGTH = 70  # characters; a name may share its text with "Posted by" and a date
LIKELY_AUTHOR = 0.3  # a chance
MIN_PROSE_SIZE = 60  # bytes
FAR = 255  # texts; greater distances count as this

Columns = dict[str, NDArray[Any]]

_NOT_A_LETTER = re.compile(r"\W+")


def own_features(dom: Dom, layout: Layout) -> Columns:
    texts = layout.texts
    lowered = [text[:MAX_NAME_LENGTH].lower() for text in texts]
    sizes, block_sizes = layout.sizes, np.bincount(layout.block_of, layout.sizes)[layout.block_of]
    is_date = np.array([len(text) <= MAX_NAME_LENGTH and has_date(text) for text in texts])
    is_prose = block_sizes > MIN_PROSE_SIZE
    words = cues.IN_TEXTS.found_in(lowered)
    before = cues.IN_TEXT_BEFORE.found_in(["", *(text[-30:] for text in lowered[:-1])])
    repeats = Counter(texts)
    columns: Columns = {
        **_name_features(layout),
        **dict(zip(cues.IN_TEXTS.names, words.T, strict=True)),
        **dict(zip(cues.IN_TEXT_BEFORE.names, before.T, strict=True)),
        **_link_features(dom, layout, lowered),
        "like a handle": np.array([bool(re.fullmatch(r"\S*[a-z][A-Z\d_]\S*", text[:40])) for text in texts]),
        "one letter": np.array([len(text) == 1 for text in texts]),
        "date": is_date,
        "size": _scaled(sizes),
        "block size": _scaled(block_sizes),
        "share of its block": sizes / np.maximum(block_sizes, 1),
        "opens its block": np.diff(layout.block_of, prepend=-1) > 0,
        "repeats": _scaled(np.array([repeats[text] - 1 for text in texts])),
        "before the headline": layout.block_of < layout.headline,
        "headline": layout.block_of == layout.headline,
        "blocks after the headline": _scaled((layout.block_of - layout.headline).clip(0, FAR)),
        **_distances("date", is_date),
        **_distances("prose", is_prose),
    }
    is_distinct = np.zeros(len(texts))
    places = {pair: place for place, pair in enumerate(zip(layout.slots.tolist(), texts, strict=True))}
    is_distinct[list(places.values())] = 1
    counts = np.bincount(layout.slots)[layout.slots]
    columns |= {"slot size": _scaled(counts), "slot variety": mean_by(layout.slots, is_distinct) * (counts > 1)}
    for name in ("size", "stop", "link", "date", "texts to date", "texts to prose"):
        columns[f"slot's {name}"] = mean_by(layout.slots, columns[name])
    return columns


def is_marked_as_author(own: Columns) -> NDArray[np.bool_]:
    """A link to a person, or the text after "By" or "From", that differs from post to post and has a date beside it."""
    is_named = (own["link"] > 0) & (own["own name: author"] + own["profile link"] * own["own name: user"] > 0)
    is_dated = np.minimum(own["texts to date"], own["texts from date"]) < _scaled(np.array(2.5))
    is_other = own["date"] + own["number"] + own["after edited"] + own["after a reference"] + own["many words"] > 0
    is_in_a_quote = own["own name: quote"] + own["near name: quote"] + own["far name: quote"] > 0
    is_short = own["block size"] < _scaled(np.array(150))
    is_byline = (is_named | (own["after by"] > 0)) & is_dated & is_short & (own["slot variety"] > 0.3)
    is_marked: NDArray[np.bool_] = is_byline & ~is_other & ~is_in_a_quote
    return is_marked


def _name_features(layout: Layout) -> Columns:
    """The cues in the names of a text's own element, of the two above it, and of the three above those."""
    found = cues.IN_NAMES.found_in(layout.names)
    found[-1] = 0  # the names of the body are about the page
    chain = [layout.holder_numbers]
    for _ in range(5):
        chain.append(layout.parent_numbers[chain[-1]])
    levels = {"own": found[chain[0]], "near": found[chain[1:3],].max(axis=0), "far": found[chain[3:],].max(axis=0)}
    return {
        f"{level} name: {name}": column
        for level, rows in levels.items()
        for name, column in zip(cues.IN_NAMES.names, rows.T, strict=True)
    }


def _link_features(dom: Dom, layout: Layout, lowered: list[str]) -> Columns:
    pictures = dom.select("img")
    pictured = {link.attr("href") for picture in pictures if (link := picture.closest("a[href]"))}
    described = {word for picture in pictures for word in (picture.attr("alt") or "").lower().replace("'", " ").split()}
    stated = set(re.findall(r"'name': '([^']+)'", str(dom.json_ld).lower()))
    rows = np.zeros((len(lowered), 5), np.float32)
    for link in layout.elements:
        if link.tag == "a" and (reference := link.attr("href")):
            address, start = reference.lower(), layout.start[link]
            letters = _NOT_A_LETTER.sub("", lowered[start])
            is_in_address = len(letters) > 2 and letters in _NOT_A_LETTER.sub("", address[-60:])
            is_profile, is_here = bool(cues.PROFILE_ADDRESS.search(address)), address.startswith(("#", "javascript"))
            rows[start : layout.end[link]] = (True, is_profile, is_here, is_in_address, reference in pictured)
    names = ("link", "profile link", "link within the page", "text in its address", "same address as a picture")
    return dict(zip(names, rows.T, strict=True)) | {
        "names a picture": np.array([text in described for text in lowered]),
        "stated in JSON-LD": np.array([text in stated for text in lowered]),
    }


def context_features(layout: Layout, author: Floats, body: Floats) -> Columns:
    """From the chances that each text is an author's name and in a post's body, as the first round gave them."""
    places = np.arange(len(author))
    is_author = mean_by(layout.slots, author) / 2 + author / 2 > LIKELY_AUTHOR
    gap = is_author.cumsum()  # equal for the texts from one author to the next
    weight = body * np.sqrt(layout.sizes)
    best_in_gap = np.zeros(gap[-1] + 1)
    np.maximum.at(best_in_gap, gap, weight)
    gaps_of_slot = np.bincount(np.unique(layout.slots * (gap[-1] + 1) + gap) // (gap[-1] + 1))[layout.slots]
    columns: Columns = {
        "author": author,
        "body": body,
        "share of the best in its gap": weight / (best_in_gap[gap] + 0.1),
        "gaps of its slot": _scaled(gaps_of_slot),
        "share of gaps with its slot": gaps_of_slot / (gap[-1] + 1),
        "gaps for each text of its slot": gaps_of_slot / np.bincount(layout.slots)[layout.slots],
        "before all authors": gap == 0,
        "after all authors": gap == gap[-1],
        **_distances("author", is_author),
        **_distances("body", body > 0.5),
    }
    for shift in (-2, -1, 1, 2):
        beside = (places + shift).clip(0, len(places) - 1)
        columns |= {f"author at {shift}": author[beside], f"body at {shift}": body[beside]}
    sums = {name: np.concatenate([[0], values.cumsum()]) for name, values in (("author", is_author), ("body", body))}
    starts, ends, holders = layout.start_numbers, layout.end_numbers, layout.holder_numbers
    authors_inside = sums["author"][ends] - sums["author"][starts]
    body_share = (sums["body"][ends] - sums["body"][starts]) / (ends - starts)
    frame = holders  # the innermost element that also holds an author
    for level in range(10):
        if level in (1, 2, 3):
            columns[f"body share {level} up"] = body_share[holders] * (authors_inside[holders] == 0)
        holders = layout.parent_numbers[holders]
        frame = np.where(authors_inside[frame] > 0, frame, holders)
    columns |= {
        "authors in its frame": _scaled(authors_inside[frame]),
        "one author in its frame": authors_inside[frame] == 1,
        "body share of its frame": body_share[frame],
        "page share of its frame": (ends - starts)[frame] / len(places),
    }
    for name in ("author", "body", "share of the best in its gap", "texts from author", "texts to body"):
        columns[f"slot's {name}"] = mean_by(layout.slots, columns[name])
    return columns | {"block's body": mean_by(layout.block_of, body)}


def _distances(label: str, is_marked: NDArray[np.bool_]) -> Columns:
    places = np.arange(len(is_marked))
    marked = np.concatenate([[-FAR], np.flatnonzero(is_marked), [len(places) + FAR]])
    return {
        f"texts to {label}": _scaled((marked[marked.searchsorted(places, "right")] - places).clip(max=FAR)),
        f"texts from {label}": _scaled((places - marked[marked.searchsorted(places) - 1]).clip(max=FAR)),
    }


def mean_by(groups: Indices, values: NDArray[Any]) -> NDArray[Any]:
    means: NDArray[Any] = np.bincount(groups, values) / np.bincount(groups).clip(min=1)
    return means[groups]


def _scaled(counts: NDArray[Any]) -> NDArray[Any]:
    scaled: NDArray[Any] = np.log1p(counts) / 3
    return scaled


def as_rows(columns: Columns) -> Floats:
    return np.array(list(columns.values()), np.float32).T
