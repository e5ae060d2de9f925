"""A low threshold keeps a listing whole, but would let long runs of teasers in beside an article. This finds them."""

import re

import numpy as np
from numpy.typing import NDArray

from .blocks import Blocks
from .features import Features
from .regions import Floats

SURE = 0.6  # a chance
MAX_GROWTH = 2  # doubtful blocks may make the reply this many times as long as the sure blocks alone
SPARE_WORDS = 10
MIN_TEASERS = 4
MAX_TEASER_SIZE = 200  # words
NEAR_HEADLINE = 4  # blocks within which an article has its date, and a teaser its link

_ARTICLE = re.compile(r"article|posting|news")
_OTHER_KIND = re.compile(r"collection|categor|itemlist|product")
_DATE_AND_TIME = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日? ?\d\d?:\d\d")


def beside_the_article(blocks: Blocks, features: Features, chances: Floats, threshold: float) -> NDArray[np.bool_]:
    """For each block, whether it is doubtful text that the page's article does not need."""
    sizes, is_sure = features.sizes, chances > SURE
    is_beside = np.zeros(len(chances), bool)
    has_doubt = ((chances >= threshold) & ~is_sure).any()
    if not has_doubt or not is_sure.any() or not _is_article(blocks, features):
        return is_beside
    order = np.argsort(-chances)
    is_beside[order[sizes[order].cumsum() > MAX_GROWTH * sizes[is_sure].sum() + SPARE_WORDS]] = True
    is_beside &= chances < 0.5
    for start, end in _teaser_runs(blocks, features):
        if start > is_sure.argmax() and np.average(chances[start:end], weights=sizes[start:end]) < 0.5:
            is_beside[start:end] = True
    return is_beside


def _is_article(blocks: Blocks, features: Features) -> bool:
    """It says so, or it has a date and a time under its headline, as Chinese news pages do."""
    stated = " ".join(features.page_words)
    dateline = " ".join(text[:100] for text in blocks.texts[features.headline :][:NEAR_HEADLINE])
    return bool(_ARTICLE.search(stated) or _DATE_AND_TIME.search(dateline)) and not _OTHER_KIND.search(stated)


def _teaser_runs(blocks: Blocks, features: Features) -> list[tuple[int, int]]:
    """Regions after the headline that consist of short items, each of which opens with a linked title."""
    regions = features.regions
    is_title = (np.array(blocks.linked) > 0.7 * np.fromiter(map(len, blocks.texts), int)) & (features.sizes > 3)
    titles, words = (np.concatenate([[0], values.cumsum()]) for values in (is_title, features.sizes))
    sizes = words[regions.end] - words[regions.start]
    opens_with_title = titles[np.minimum(regions.start + NEAR_HEADLINE, regions.end)] > titles[regions.start]
    is_teaser = opens_with_title & (sizes < MAX_TEASER_SIZE)
    count, size = (np.bincount(regions.parent, values, len(sizes)) for values in (is_teaser, is_teaser * sizes))
    is_run = (count >= MIN_TEASERS) & (size > 0.7 * sizes) & (regions.start > features.headline)
    return list(zip(regions.start[is_run].tolist(), regions.end[is_run].tolist(), strict=True))
