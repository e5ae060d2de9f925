"""From a page to a Discussion, if it is one."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element, Node

from ....text.discussion import Discussion, Post
from ....text.markdown import LINK_TARGET
from ..content.measures import MIN_PROSE_SIZE
from ..content.selection import Scored
from ..dom import Dom, make
from .bodies import Body, find_bodies
from .bylines import describe_posts
from .cues import PROFILE_ADDRESS, STATE
from .dates import has_date
from .layout import Layout
from .model import PostModel, Roles
from .owners import Found, assign_texts
from .pictures import find_picture_posts
from .verdict import Evidence, is_worth_a_search

SURE_CONTENT = 0.7  # a chance
MIN_UNSIGNED_SIZE = 80  # bytes of a body that has no author, and whose markup is not repeated
TEXTS_ABOVE_FOR_STATE = 40

_NOT_THE_POST = (
    "button:not(:has(img)), [class*=signature i]:not(pre *), .bbCodeBlock-expandLink, .lightbox .meta, .quote-controls"
)


def find_discussion(
    dom: Dom, scored: Scored, model: PostModel, title: str, write: Callable[[Element], str]
) -> Discussion | None:
    """If there is one, its bodies leave the tree. `write` gives the Markdown of an element."""
    chance = model.discussion_chance(scored.features)
    if not is_worth_a_search(dom, scored, chance):
        return None
    layout = Layout(scored.blocks, scored.features.headline)
    roles = model.roles(dom, layout)
    found = assign_texts(layout, find_bodies(layout, roles), roles.author)
    bodies = [post.body for post in found if _is_a_post(layout, roles, post, is_first=post is found[0])]
    if len(bodies) < len(found):
        found = assign_texts(layout, bodies, roles.author)
    posts = describe_posts(layout, found)
    if not Evidence(dom, scored, layout, found, posts, chance).is_discussion():
        return None
    if pictures := find_picture_posts(layout, found):
        found = sorted(found + pictures, key=lambda post: post.body.start)
        posts = describe_posts(layout, found)
    is_sure = _is_sure_prose(scored, layout, found)
    first = found[0].body.start
    above = [block for block in range(layout.block_of[first]) if is_sure[block]]
    parts = [[post.body.element] if post.body.element else _nodes_between(layout, post.body) for post in found]
    holders = list(map(_take_out, parts))
    for post, holder in zip(found, holders, strict=True):
        below = dict.fromkeys(layout.block_of[place] for place in post.around if place >= post.body.end)
        holder.extend(make("p", scored.blocks.texts[block]) for block in below if is_sure[block])
    bodies_written = (_without_subject(write(holder), title) for holder in holders)
    written = zip(found, posts, bodies_written, strict=True)
    # What looked like a picture post and holds nothing was a part of a byline, such as an avatar.
    posts = [replace(post, body=body) for own, post, body in written if body or own.body.start < own.body.end]
    posts = _without_signatures(posts)
    opening = Element("body", None, [make("p", scored.blocks.texts[block]) for block in above])
    intro = [_state(layout, found[0].body), write(opening) if above else ""]
    if not posts[0].author:
        intro.append(posts.pop(0).body)
    return Discussion(title=title, posts=posts, intro="\n\n".join(filter(None, intro)))


def _is_a_post(layout: Layout, roles: Roles, post: Found, is_first: bool) -> bool:
    """A body in repeated markup is a post. A lone one may be a call to sign up, so it needs more evidence."""
    if post.body.slot:
        return True
    is_long = bool(layout.sizes[post.body.start : post.body.end].sum() >= MIN_UNSIGNED_SIZE)
    if post.author is None:
        return is_long
    is_dated = any(has_date(layout.texts[place][:80]) for place in post.around)
    return is_first or is_dated or bool(roles.author[post.author] > 0.5)


def _without_subject(body: str, title: str) -> str:
    first, _, rest = body.partition("\n\n")
    subject = LINK_TARGET.sub("", first).strip("#*[] ").removeprefix("Re: ").removeprefix("RE: ")
    return rest.removeprefix("---\n\n") if rest and subject == title else body


def _without_signatures(posts: list[Post]) -> list[Post]:
    """What follows the last rule goes, if its author ends another post with the same."""
    parts = [post.body.rpartition("\n\n---\n\n") for post in posts]
    counts = Counter((post.author, ending) for post, (text, _, ending) in zip(posts, parts, strict=True) if text)
    return [
        replace(post, body=text) if text and counts[post.author, ending] > 1 else post
        for post, (text, _, ending) in zip(posts, parts, strict=True)
    ]


def _is_sure_prose(scored: Scored, layout: Layout, found: list[Found]) -> NDArray[np.bool_]:
    """Blocks outside the bodies that the content model is sure of, such as the story that is discussed. They stay."""
    is_sure: NDArray[np.bool_] = (scored.chances > SURE_CONTENT) & (scored.features.sizes > MIN_PROSE_SIZE)
    for post in found:
        is_sure[layout.block_of[post.body.start : post.body.end]] = False
        is_sure[layout.block_of[post.author or post.body.start]] = False
    is_sure[layout.headline] = False
    return is_sure


def _state(layout: Layout, first: Body) -> str:
    """Such as "Closed", on an issue."""
    for place in range(max(first.start - TEXTS_ABOVE_FOR_STATE, 0), first.start):
        if STATE.fullmatch(layout.texts[place]) and not layout.holders[place].closest("a, button"):
            return layout.texts[place]
    return ""


def _take_out(nodes: Sequence[Node]) -> Element:
    for node in nodes:  # parts of a list or a table mean nothing outside it
        if isinstance(node, Element) and node.tag in ("li", "dd", "td", "th", "tr", "tbody"):
            for part in (node, *node.select(":scope > :is(tr, td), :scope > tr > td")):
                part.tag = "div"
    holder = Element("body", None, nodes)
    holder.remove(_NOT_THE_POST)
    for link in holder.select("a[href]"):
        if link.text.startswith("@") and PROFILE_ADDRESS.search(link.attr("href") or ""):
            del link.attrs["href"]
    return holder


def _nodes_between(layout: Layout, body: Body) -> list[Node]:
    """The children of the element that holds the body, from the one with its first text to the one with its last."""
    holder = layout.holder_of(body.start, body.end - 1)
    if (layout.start[holder], layout.end[holder]) == (body.start, body.end):
        return [holder]
    first, last = (
        next(node for node in (text, *text.ancestors) if node.parent == holder)
        for text in (layout.nodes[body.start], layout.nodes[body.end - 1])
    )
    children = list(holder)
    return children[children.index(first) : children.index(last) + 1]
