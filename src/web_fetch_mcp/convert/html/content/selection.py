"""Keeps the main content: the model's choice of blocks, mended so that structures stay whole."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from ..dom import BLOCK_TAGS, Dom
from ..elements.definitions import SIGNATURE, extent_end
from ..elements.maths import FORMULA
from ..elements.notes import CALLOUTS
from ..elements.tables import holds_data
from ..elements.tabs import RADIO_TABS, TAB_LABEL
from .blocks import Blocks, split_blocks
from .clutter import drop_menus_and_notices
from .features import Features, describe
from .model import ContentModel
from .regions import Floats
from .teasers import beside_the_article

MAX_ELEMENTS_FOR_MODEL = 100_000  # past this the model is too slow, and the landmarks decide
MAX_THRESHOLD = 0.4  # below a half, since losing content is worse than keeping clutter
MIN_SURE_F1 = 0.78  # expected of the choice; about one page in fifteen falls below it
SHORT_CONTENT = 250  # words; around so little, a doubtful block costs less to keep than to lose
FEW_WORDS = 40  # too few to be worth a choice, or a note
SURE_BUTTON = 0.7  # a chance; a button may be the question of an accordion
DOUBTFUL = 0.04  # a chance
MAX_BUTTON_SIZE = 6  # words
MOSTLY = 0.9  # of the text between the first and last content
NEAR_HEADLINE = 3  # blocks between a headline and the text under it

_LANDMARKS = "nav, body > header, body > footer, [role=navigation], [role=banner], [role=contentinfo]"
_CONTROLS = "nav, footer, form, div > button:only-child, [role=navigation], [role=tablist]"
_WIDGETS = (
    ".share-buttons, .social-share, .share-bar, .sharedaddy, .advertisement, .ad-container, .ad-slot, .adsbygoogle,"
    ".cookie-banner, .cookie-consent, .cookie-notice, .newsletter-signup"
)
_BUTTON = f"button:not([aria-expanded], [aria-controls], [{TAB_LABEL}] *, :is(h2, h3, h4, dt, td) *)"
_ADVERTISEMENT = re.compile(r"\W*(?:advertisement|anzeige|werbung|publicidad|publicité|广告)\W*", re.IGNORECASE)
_EXACT = f"pre, p[{FORMULA}], [{SIGNATURE}]"
_INSETS = f"ul, ol, dl, details, blockquote, [role=tabpanel], {CALLOUTS}"
_LABELS = f"h1, h2, h3, h4, h5, h6, dt, summary, caption, [{TAB_LABEL}], {RADIO_TABS}"

Span = tuple[int, int]


class Scored(NamedTuple):
    blocks: Blocks
    features: Features
    chances: Floats


def score_blocks(dom: Dom, model: ContentModel) -> Scored | None:
    """Removes menus from the tree. None if there is nothing more for the model to choose."""
    if dom.size > MAX_ELEMENTS_FOR_MODEL:
        dom.remove(_LANDMARKS)
        return None
    blocks = candidate_blocks(dom)
    if not blocks.texts:
        return None
    features = describe(dom, blocks)
    return Scored(blocks, features, model.chances(features))


def keep_main_content(dom: Dom, scored: Scored, footnotes: list[tuple[Element, Element]]) -> bool:
    """Removes the rest from the tree. Returns whether the choice was a clear one."""
    blocks, sizes, chances = scored.blocks, scored.features.sizes, scored.chances
    expected_f1 = _best_expected_f1(chances, sizes)
    # The threshold is far lower on a doubtful page, since those are the pages that lose their content.
    threshold = min(MAX_THRESHOLD, 0.5 * expected_f1**4, chances.max())
    is_beside = beside_the_article(blocks, scored.features, chances, threshold)
    choice = _Choice(dom, blocks, sizes, (chances >= threshold) & ~is_beside)
    choice.spare_short_content(chances > DOUBTFUL)
    choice.keep_structures_whole()
    choice.keep_manual_whole()
    choice.keep_what_explains(footnotes)
    choice.drop_widgets()
    choice.drop_buttons(chances < SURE_BUTTON)
    choice.prune()
    return expected_f1 >= MIN_SURE_F1 or sizes[~choice.keep].sum() < FEW_WORDS


def candidate_blocks(dom: Dom) -> Blocks:
    drop_menus_and_notices(dom)
    return split_blocks(dom.body)


def _best_expected_f1(chances: Floats, sizes: Floats) -> float:
    order = np.argsort(-chances)
    right = (chances * sizes)[order].cumsum()
    return float((2 * right / (sizes[order].cumsum() + right[-1])).max())


class _Choice:
    def __init__(self, dom: Dom, blocks: Blocks, sizes: Floats, keep: NDArray[np.bool_]) -> None:
        self._dom, self._blocks, self._sizes = dom, blocks, sizes
        self._span_of = dict(zip(blocks.elements, zip(blocks.starts, blocks.ends, strict=True), strict=True))
        self.keep = keep

    def _spans(self, selectors: str) -> list[Span]:
        return [self._span_of[element] for element in self._dom.select(selectors) if element in self._span_of]

    def _fill(self, first: int, last: int) -> None:
        is_between = np.zeros_like(self.keep)
        is_between[first:last] = True
        for start, end in self._spans(_CONTROLS):
            is_between[start:end] = False
        self.keep |= is_between

    def spare_short_content(self, is_plausible: NDArray[np.bool_]) -> None:
        first, last = np.flatnonzero(self.keep)[[0, -1]]
        if self._sizes.sum() < FEW_WORDS:
            self._fill(0, len(self.keep))
        elif self._sizes[first : last + 1] @ is_plausible[first : last + 1] < SHORT_CONTENT:
            self.keep[first:last] |= is_plausible[first:last]

    def keep_structures_whole(self) -> None:
        keep = self.keep
        sizes = [0.0, *self._sizes.cumsum().tolist()]
        kept = [0.0, *(keep * self._sizes).cumsum().tolist()]
        tables = [self._span_of[t] for t in self._dom.select("table") if t in self._span_of and holds_data(t)]
        insets = self._spans(_INSETS)
        for spans, enough in ((tables, 0.3), (insets, 0.6)):
            for start, end in spans:
                if kept[end] - kept[start] > enough * (sizes[end] - sizes[start]):
                    keep[start:end] = True
        exact = self._spans(_EXACT)
        for start, end in exact + exact[::-1]:  # both ways, to follow a run of them
            keep[start:end] = keep[max(start - 2, 0) : end + 2].any()
        reached = 0
        for signature in self._dom.select(f"[{SIGNATURE}]"):
            if (own := self._span_of.get(signature)) and own[0] >= reached and keep[own[0]]:
                reached = self._span_of.get(extent_end(signature), own)[1]
                keep[own[0] : reached] = True
        for start, end in tables + insets:
            if start > 0 and end < len(keep) and keep[start - 1] and keep[end]:
                keep[start:end] = True

    def keep_manual_whole(self) -> None:
        """A page that defines an API, or is rich in code, has no clutter between its first and last content."""
        keep = self.keep
        signatures, code = (sum(keep[start] for start, _ in self._spans(kind)) for kind in (f"[{SIGNATURE}]", "pre"))
        first, last = np.flatnonzero(keep)[[0, -1]]
        sizes = self._sizes[first:last]
        if signatures or (code > 2 and sizes[keep[first:last]].sum() > MOSTLY * sizes.sum()):
            self._fill(first, last)

    def keep_what_explains(self, footnotes: list[tuple[Element, Element]]) -> None:
        """The notes that kept text refers to, and the headings and labels that stand over it."""
        keep = self.keep
        for reference, note in footnotes:
            if reference in self._span_of and note in self._span_of and keep[self._span_of[reference][0]]:
                keep[slice(*self._span_of[note])] = True
        first = int(keep.argmax())
        for start, end in [span for span in self._spans("h1") if first - NEAR_HEADLINE <= span[0] <= first][-1:]:
            keep[start:end] = True
        for start, end in reversed(self._spans(_LABELS)):
            if end < len(keep) and keep[end]:
                keep[start:end] = True

    def drop_widgets(self) -> None:
        """Small ones that name themselves, which the rules above may have swept in with the text around them."""
        for start, end in self._spans(_WIDGETS):
            if self._sizes[start:end].sum() < FEW_WORDS and self.keep[:start].any():
                self.keep[start:end] = False

    def drop_buttons(self, is_unsure: NDArray[np.bool_]) -> None:
        """Blocks that are only a button's label, or the word over an advertisement."""
        is_noise = np.zeros_like(self.keep)
        for block in np.flatnonzero(self.keep & (self._sizes < MAX_BUTTON_SIZE)).tolist():
            holders = (node.parent for node in self._blocks.nodes[block])
            is_button = is_unsure[block] and all(holder and holder.closest(_BUTTON) for holder in holders)
            is_noise[block] = is_button or bool(_ADVERTISEMENT.fullmatch(self._blocks.texts[block]))
        if (self.keep & ~is_noise).any():
            self.keep &= ~is_noise

    def prune(self) -> None:
        blocks, keep = self._blocks, self.keep
        padded = np.concatenate([[False], keep, [False]])
        self._free_pictures(padded)
        kept_before = padded.cumsum()
        is_loose = ~keep  # text that shares its element with kept blocks
        gone_from = len(keep)
        for index in np.flatnonzero(kept_before[blocks.ends] == kept_before[blocks.starts])[::-1].tolist():
            # Outer elements come first, and take the inner ones with them. An inline one may hold only part of a block.
            if blocks.starts[index] < gone_from and blocks.elements[index].extract().tag in BLOCK_TAGS:
                gone_from = blocks.starts[index]
                is_loose[gone_from : blocks.ends[index]] = False
        for index in np.flatnonzero(is_loose).tolist():
            for node in blocks.nodes[index]:
                node.extract()
        is_beside_content = (padded[:-1] | padded[1:]).tolist()
        for image, place in blocks.images:
            if not is_beside_content[place]:
                image.extract()

    def _free_pictures(self, padded: NDArray[np.bool_]) -> None:
        """A picture amid the content stays, even when its caption is only a credit and goes."""
        for figure in self._dom.select("figure"):
            start, end = self._span_of.get(figure, (0, 0))
            if padded[start] and padded[end + 1] and not padded[start + 1 : end + 1].any():
                figure.insert_before(Element("p", None, figure.select("img")))
