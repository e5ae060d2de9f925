"""Where the body of each post lies. The model's chances vote for slots, so that short posts and quotes come too."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from turbohtml import Element

from ..content.regions import Floats
from ..dom import HEADINGS, child_elements
from .features import LIKELY_AUTHOR
from .layout import Layout
from .model import Roles

AUTHOR_PENALTY = 8  # on a body that would hold a byline; about as much as a sentence counts
MAX_SLOTS = 8  # kinds of body on one page, such as question, answer and comment

_PROSE_TAGS = frozenset(
    {"p", "ul", "ol", "li", "pre", "blockquote", "br", "hr", "img", "figure", "code", "b", "strong", "em", *HEADINGS}
)


@dataclass(slots=True)
class Body:
    start: int  # places
    end: int
    element: Element | None = None  # if one element is all of it
    slot: str = ""  # if other bodies have the same markup


def find_bodies(layout: Layout, roles: Roles) -> list[Body]:
    # Where the model is unsure throughout, the best texts are still the authors.
    is_author = roles.author > np.maximum(np.clip(roles.author.max() / 2, 0.05, LIKELY_AUTHOR), roles.body)
    authors = np.flatnonzero(is_author).tolist()
    values = np.where(is_author, -AUTHOR_PENALTY * roles.author, np.sqrt(layout.sizes) * (roles.body - 0.45))
    pieces = _whole_elements(layout, values, authors)
    is_free = np.ones(layout.block_of[-1] + 1, bool)  # so that the date after a comment, in its block, stays out
    is_loose = (roles.body > 0.5) & (values > 0)
    for piece in pieces:
        is_loose[piece.start : piece.end] = False
        is_free[layout.block_of[piece.start : piece.end]] = not piece.slot
    pieces += [Body(place, place + 1) for place in np.flatnonzero(is_loose & is_free[layout.block_of]).tolist()]
    bodies = _join(layout, sorted(pieces, key=lambda piece: piece.start), authors)
    limits = zip([0, *(body.end for body in bodies)], [*(body.start for body in bodies[1:]), len(values)], strict=False)
    return [_completed(layout, body, authors, *limit) for body, limit in zip(bodies, limits, strict=False)]


def _completed(layout: Layout, body: Body, authors: list[int], earliest: int, latest: int) -> Body:
    """Some paragraphs of an element that holds only prose stand for all of it."""
    holder = body.element or layout.holder_of(body.start, body.end - 1)
    while holder.tag in _PROSE_TAGS:
        holder = layout.parent[holder]
    start, end = layout.start[holder], layout.end[holder]
    is_free = earliest <= start and end <= latest and bisect_left(authors, start) == bisect_left(authors, end)
    if is_free and all(child.tag in _PROSE_TAGS for child in child_elements(holder)):
        return Body(start, end, holder, body.slot)
    return body


def _whole_elements(layout: Layout, values: Floats, authors: list[int]) -> list[Body]:
    """Slot by slot, the best first. Between two authors only one element of a slot counts, so paragraphs lose."""
    sums = [0.0, *values.cumsum().tolist()]
    members: dict[str, list[Body]] = defaultdict(list)
    for element in layout.elements[:-1]:
        slot = layout.slot[element]
        members[slot].append(Body(layout.start[element], layout.end[element], element, slot))

    def gain_of(body: Body) -> float:
        """An element that holds several authors is a list of posts, however much of it is their bodies."""
        inside = bisect_left(authors, body.end) - bisect_left(authors, body.start)
        gain = sums[body.end] - sums[body.start]
        return min(gain, 0) if inside > 1 else min(gain, gain / 2) if inside else gain

    def worth(bodies: list[Body]) -> float:
        best: dict[int, float] = {}
        loss = 0.0
        for body in bodies:
            gain, gap = gain_of(body), bisect_left(authors, body.start)
            best[gap] = max(best.get(gap, 0), gain)
            loss += min(gain, 0)
        return sum(best.values()) + loss + 1e-3 * len(bodies)

    chosen: list[Body] = []
    is_taken = np.zeros(len(values), bool)
    # Outer elements come later and win a tie, since they may also hold pictures.
    slots = [_outermost(bodies) for bodies in reversed(members.values()) if worth(bodies) > 0]
    for _ in range(MAX_SLOTS):
        taken = [0, *is_taken.cumsum().tolist()]
        slots = [free for bodies in slots if (free := [b for b in bodies if taken[b.start] == taken[b.end]])]
        best = max(slots, key=lambda bodies: round(worth(bodies), 2), default=[])
        if worth(best) < 1:
            break
        is_repeated = len({bisect_left(authors, body.start) for body in best}) > 1
        is_named = "." in best[0].slot.partition(" ")[0]
        for body in best:
            gain = gain_of(body)
            if gain > 0 or (is_repeated and (is_named or gain > -1)):
                body.slot = body.slot if is_repeated else ""
                is_taken[body.start : body.end] = True
                chosen.append(body)
    return chosen


def _outermost(bodies: list[Body]) -> list[Body]:
    """Of those that lie in each other, the outer one: a post may quote another, in the same markup."""
    kept: list[Body] = []
    for body in bodies:
        while kept and kept[-1].start >= body.start:
            kept.pop()
        kept.append(body)
    return kept


def _join(layout: Layout, pieces: list[Body], authors: list[int]) -> list[Body]:
    """Pieces with no author between them are one post, unless the tree says that they are two."""
    bodies: list[Body] = []
    for piece in pieces:
        if bodies and not _are_apart(layout, bodies[-1], piece, authors):
            bodies[-1] = Body(bodies[-1].start, piece.end, None, bodies[-1].slot or piece.slot)
        else:
            bodies.append(piece)
    return bodies


def _are_apart(layout: Layout, first: Body, second: Body, authors: list[int]) -> bool:
    following = bisect_left(authors, second.start)
    if bisect_left(authors, first.end) < following:
        return True
    holder = layout.holder_of(first.end - 1, second.start)
    if first.slot and first.slot == second.slot and second.element:  # the second one's author was not recognised
        return layout.parent[second.element] != holder and second.start > first.end
    # One of them has an author to itself, in an element that does not hold the other.
    before, after = bisect_left(authors, first.start) - 1, bisect_left(authors, second.end)
    nearest = [(first.start, authors[before])] if before >= 0 else []
    nearest += [(second.start, authors[after])] if after < len(authors) else []
    return any(layout.nearness(*pair) > layout.depth[holder] for pair in nearest)
