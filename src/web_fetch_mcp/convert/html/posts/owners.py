"""Which post each text outside the bodies belongs to, and which of those texts is its author."""

import re
from collections import Counter
from dataclasses import dataclass, field

from turbohtml import Element

from ..content.regions import Floats
from .bodies import Body
from .cues import LABEL, STATE
from .dates import has_date
from .features import MAX_NAME_LENGTH
from .layout import Layout

POSSIBLE_AUTHOR = 0.005  # a chance; the best text around a body needs no more
POSSIBLE_LONE_AUTHOR = 0.05  # for a body whose markup is not repeated, and so may have no byline
MAX_DISTANCE = 15  # texts from a body, for a byline that shares no element with it alone

_TAG_LINKS = (
    "a:is([rel=tag], [href*='/tag/'], [href*='/tags/'], [href*='/category/'], [class*=topic i][href*='/topic/'])"
)
_BOX_SIZE = 12  # texts


@dataclass(slots=True)
class Found:
    body: Body
    around: list[int] = field(default_factory=list)  # the places of the texts that belong to it, outside its body
    author: int | None = None
    frame: list[Element] = field(default_factory=list)  # the elements that hold it and no earlier post, inner first


def assign_texts(layout: Layout, bodies: list[Body], chances: Floats) -> list[Found]:
    """Each text between two bodies goes to the one that is nearer in the tree."""
    posts = [Found(body) for body in bodies]
    if not posts:
        return []
    for before, after in zip([None, *posts], [*posts, None], strict=True):
        start, end = before.body.end if before else 0, after.body.start if after else len(layout.texts)
        undecided = []
        for place in range(start, end):
            claims = [(_claim(layout, place, post.body), post) for post in (before, after) if post]
            if len(claims) == 2 and claims[0][0] == claims[1][0]:
                undecided.append(place)
            else:
                max(claims, key=lambda claim: claim[0])[1].around.append(place)
        if before and after and undecided:  # rows side by side: the later post starts with the row of its author
            name = max(undecided, key=chances.__getitem__)
            level = layout.nearness(name, end)
            for place in undecided:
                (after if place >= name or layout.nearness(place, name) > level else before).around.append(place)
    for number, post in enumerate(posts):
        post.frame = _frame(layout, post.body, posts[number - 1].body.end if number else 0, bodies[-1])
        _drop_distant(layout, post, chances, is_only_one=len(posts) == 1)
    _choose_authors(layout, posts, chances)
    return posts


def _choose_authors(layout: Layout, posts: list[Found], chances: Floats) -> None:
    """The best name around each body, and then again in favour of the slots that won for bodies of its kind."""
    merits = []
    for post in posts:
        least = POSSIBLE_AUTHOR if post.body.slot else POSSIBLE_LONE_AUTHOR
        places = [place for place in post.around if chances[place] > least]
        places = [place for place in places if not _is_a_label(layout, place)]
        first = next((place for place in places if chances[place] > 0.5 and not _is_editor(layout, place)), None)
        merits.append({p: chances[p] * (0.5 if _is_editor(layout, p) else 1.15 if p == first else 1) for p in places})
    firsts = [max(merit, key=merit.__getitem__, default=None) for merit in merits]
    wins = Counter((post.body.slot, layout.slots[p]) for post, p in zip(posts, firsts, strict=True) if p is not None)
    totals = Counter(post.body.slot for post in posts)
    for post, merit in zip(posts, merits, strict=True):
        kind = post.body.slot
        for place in merit:
            merit[place] *= 1 + 2 * wins[kind, layout.slots[place]] / totals[kind]
        post.author = max(merit, key=merit.__getitem__, default=None)


def _is_a_label(layout: Layout, place: int) -> bool:
    text = layout.texts[place]
    return bool(LABEL.fullmatch(text) or STATE.fullmatch(text) or layout.holders[place].closest(f"h1, {_TAG_LINKS}"))


def _is_editor(layout: Layout, place: int) -> bool:
    """Who edited a post is shown as its author is, but the date in the same small box says "edited"."""
    for box in layout.above(layout.holders[place], 5):
        start, end = layout.start[box], layout.end[box]
        texts = layout.texts[start:end] if end - start <= _BOX_SIZE else []
        if any(len(text) < MAX_NAME_LENGTH and has_date(text) for text in texts):
            return bool(re.search(r"(?:^|\n)(?:last )?(?:edited|编辑于)", "\n".join(texts).lower()))
    return False


def _claim(layout: Layout, place: int, body: Body) -> tuple[int, int]:
    """On a tie the shallower body wins: the buttons between a comment and its replies are the comment's."""
    depth = layout.depth[body.element or layout.holder_of(body.start, body.end - 1)]
    return layout.nearness(place, body.start), -(depth // 2) if body.slot else 0


def _frame(layout: Layout, body: Body, earlier_end: int, last: Body) -> list[Element]:
    chain = layout.above(body.element or layout.holder_of(body.start, body.end - 1), 30)
    holds_all = [earlier_end == 0 and layout.end[element] > last.start > body.start for element in chain]
    return [e for e, is_page in zip(chain, holds_all, strict=True) if layout.start[e] >= earlier_end and not is_page]


def _drop_distant(layout: Layout, post: Found, chances: Floats, is_only_one: bool) -> None:
    body = post.body
    start, end = body.start - MAX_DISTANCE, body.end + MAX_DISTANCE
    if post.frame and not is_only_one:
        first, last = layout.start[post.frame[-1]], layout.end[post.frame[-1]]
        is_signed_inside = any(chances[place] > 0.5 for place in post.around if first <= place < last)
        # A post that is complete in its element takes nothing from a neighbour that has no text.
        start, end = (first, last) if body.slot and is_signed_inside else (min(start, first), max(end, last))
    post.around = sorted(place for place in post.around if start <= place < end)
