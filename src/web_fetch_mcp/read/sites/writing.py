"""Pieces of a Document that several readers write."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...convert.markdown import read_markdown_page
from ...document import Document, Section
from ...text.discussion import SEPARATOR, Discussion, Post, write_discussion
from ...text.invisible import strip_invisible
from ...text.markdown import MAX_SECTIONS, closed
from ...text.wording import one_line


class Part(NamedTuple):
    title: str
    body: str
    anchors: tuple[str, ...] = ()


def document_of(title: str, intro: str = "", posts: Sequence[Post] = (), notes: Iterable[str] = ()) -> Document:
    """Its author and date are those of the first post."""
    markdown, sections = write_discussion(Discussion(title=title, intro=intro, posts=posts))
    author, date = (posts[0].author, posts[0].date) if posts else ("", "")
    title, author = strip_invisible(title), strip_invisible(author)
    return Document(markdown, title, author, date, sections[:MAX_SECTIONS], tuple(notes))


def with_parts(document: Document, parts: Iterable[Part]) -> Document:
    """Adds sections at the end. Their bodies stay exactly as they are."""
    pieces, sections, length = [document.markdown], list(document.sections), len(document.markdown)
    for part in parts:
        title = one_line(part.title, 500)
        sections.append(Section(title, 2, length + 2, 0, part.anchors))
        pieces.append(f"\n\n## {title}\n\n{part.body}")
        length += len(pieces[-1])
    return replace(document, markdown="".join(pieces), sections=closed(sections[:MAX_SECTIONS], length))


def paragraphs(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))


def facts(*items: str | None) -> str:
    """One line of short facts."""
    return SEPARATOR.join(one_line(strip_invisible(item), 500) for item in items if item)


def listed(label: str, names: Iterable[str]) -> str:
    joined = ", ".join(names)
    return f"{label}: {joined}" if joined else ""


def as_shown(markdown: str | None, url: str) -> str:
    """A user's Markdown as the site shows it: with absolute links, and with no hidden text."""
    return read_markdown_page(markdown or "", url).markdown.rstrip()


def from_html(html: str | None, url: str) -> str:
    from ...convert.html import fragment_markdown  # only workers load it

    return fragment_markdown(html, url) if html else ""
