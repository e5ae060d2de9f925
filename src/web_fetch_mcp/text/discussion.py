"""A discussion, and the one way in which it is written: each post under a heading that is its byline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..document import Section
from .invisible import strip_invisible
from .markdown import FENCED_CODE, closed, heading_sections
from .wording import one_line

SEPARATOR = " · "
FIRST_POST_LEVEL = 2
MAX_LEVEL = 6
MAX_NAME_LENGTH = 80

_HEADING_LINES = re.compile(r" {0,3}#{1,6}[ \t]+(?P<hashed>.*?)(?: +#+)?[ \t]*$|(?P<underlined>.*)\n.*", re.M)


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    body: str  # Markdown
    author: str = ""
    date: str = ""  # YYYY-MM-DD where it is known, or else the page's words, such as "2 days ago"
    score: int | None = None
    accepted: bool = False
    depth: int = 0  # 1 for a comment on a post or a reply to it, 2 for a reply to that, and so on
    anchors: tuple[str, ...] = ()  # the fragments that lead to it
    labels: tuple[str, ...] = ()  # more words for the byline, such as "approved" or "src/a.py:12"


@dataclass(frozen=True, slots=True, kw_only=True)
class Discussion:
    title: str
    posts: Sequence[Post]  # in reading order: each reply comes after the post that it answers
    intro: str = ""  # Markdown that stands under the title, such as an issue's state


def write_discussion(discussion: Discussion) -> tuple[str, tuple[Section, ...]]:
    """The Markdown and its sections. Whatever a body holds, it stays below its byline."""
    writer = _Writer()
    if title := one_line(strip_invisible(discussion.title), 300):
        writer.heading(title, 1)
    writer.body(discussion.intro, FIRST_POST_LEVEL)
    ancestors: list[Post] = []
    for post in discussion.posts:
        while ancestors and ancestors[-1].depth >= post.depth:
            ancestors.pop()
        level = FIRST_POST_LEVEL + len(ancestors)
        # Markdown has no deeper heading, so the byline says what the level cannot.
        parent = ancestors[-1] if level > MAX_LEVEL else None
        writer.heading(_byline(post, parent), min(level, MAX_LEVEL), post.anchors)
        writer.body(post.body, level + 2)  # one level is left for the replies
        ancestors.append(post)
    return writer.result()


def _byline(post: Post, parent: Post | None) -> str:
    parts = [
        _name(post),
        _plain(post.date),
        "" if post.score is None else f"{post.score:+d}",
        "accepted" if post.accepted else "",
        *map(_plain, post.labels),
        f"reply to {_name(parent)}" if parent else "",
    ]
    return SEPARATOR.join(filter(None, parts))


def _name(post: Post) -> str:
    return _plain(post.author, MAX_NAME_LENGTH) or "(no name)"


def _plain(text: str, max_length: int = 200) -> str:
    """Without the separator, or a user could put a score into their name."""
    return one_line(strip_invisible(text), max_length).replace(SEPARATOR, " - ")


class _Writer:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._sections: list[Section] = []

    def heading(self, title: str, level: int, anchors: tuple[str, ...] = ()) -> None:
        self._sections.append(Section(title, level, self._length, 0, anchors))
        self._add(f"{'#' * level} {title}\n\n")

    def body(self, markdown: str, top_level: int) -> None:
        """Its highest heading gets `top_level`. One that would be too deep, or looks like a byline, becomes bold."""
        if not markdown.strip():
            return
        # The first line break keeps a rule at the top from being read as front matter.
        text = "\n" + _with_closed_fence(re.sub(r"\r\n?", "\n", markdown).strip("\n").rstrip())
        headings = heading_sections(text)
        shift = top_level - min((heading.level for heading in headings), default=0)
        done = 1
        for heading in headings:
            lines = _HEADING_LINES.match(text, heading.start)
            assert lines
            self._add(text[done : heading.start])
            done, level = lines.end(), heading.level + shift
            words = (lines["hashed"] or lines["underlined"] or "").strip()
            if level > MAX_LEVEL or SEPARATOR.strip() in words:
                self._add(f"**{words}**")
            else:
                self._sections.append(heading._replace(level=level, start=self._length))
                self._add(f"{'#' * level} {words}")
        self._add(f"{text[done:]}\n\n")

    def result(self) -> tuple[str, tuple[Section, ...]]:
        markdown = "".join(self._parts).rstrip("\n")
        return markdown, closed(self._sections, len(markdown))

    def _add(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)


def _with_closed_fence(text: str) -> str:
    if "```" not in text and "~~~" not in text:
        return text
    # Only a fence that is never closed takes in a line that is added after the end.
    *_, last = [None, *FENCED_CODE.finditer(f"{text}\n.")]
    if last is None or last.end() <= len(text):
        return text
    indent = re.sub(r"[^>\t]", " ", text[last.start() : last.start("fence")])
    return f"{text}\n{indent}{last['fence']}"
