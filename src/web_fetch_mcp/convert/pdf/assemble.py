"""Writes laid-out pages as one Document, with a section for each page and each heading."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ...document import Section
from ...text.markdown import closed, slug
from ...text.pdf_pages import Flag, page_section
from ...text.wording import one_line
from .layout import Block
from .model import Bookmark, PdfPage

# Only what would be taken for a heading, a fence or a page mark is escaped.
_FALSE_MARKUP = re.compile(r"^(?=#{1,6} |```|~~~|\[Page \d+[\]:]|(?:-{3,}|={3,})$)", re.M)


def write(
    pages: Sequence[PdfPage], blocks: Sequence[list[Block]], bookmarks: Sequence[Bookmark]
) -> tuple[str, tuple[Section, ...]]:
    by_page = defaultdict(list)
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    parts: list[str] = []
    page_sections: list[Section] = []
    headings: list[Section] = []
    unsure_ends: dict[int, int] = {}
    start = 0
    for page, own in zip(pages, blocks, strict=True):
        mark = f"[Page {page.number}]\n\n"
        text, offsets = page_markdown(own)
        parts.append(f"{mark}{text}\n\n" if text else mark)
        end = start + len(parts[-1])
        page_sections.append(page_section(page.number, start, end, _flags(page)))
        placed = [(block, start + len(mark) + offset) for block, offset in zip(own, offsets, strict=True)]
        found = {block.bookmark for block in own}
        for bookmark in by_page[page.number]:
            if bookmark not in found:  # its title is not on the page, so it starts where it points
                below = ((block, at) for block, at in placed if bookmark.y is not None and block.y >= bookmark.y)
                block, at = (None, start) if page.turns else next(below, (None, start))
                if block and block.level and not block.bookmark:  # the same heading, in other words
                    block.bookmark = bookmark
                    continue
                headings.append(_section(bookmark.title, bookmark.level, at))
                if at == start:
                    unsure_ends[start] = end
        headings += [_section(block.text, block.level, at, block.bookmark) for block, at in placed if block.level]
        start = end
    headings.sort(key=lambda section: section.start)
    # A section that may run on into such a page keeps all of it: too much is better than too little.
    ended = [each._replace(end=unsure_ends.get(each.end, each.end)) for each in closed(_unique(headings), start)]
    return "".join(parts), in_order([*page_sections, *ended])


def page_markdown(blocks: Iterable[Block]) -> tuple[str, list[int]]:
    """The text, and where each block starts in it."""
    parts: list[str] = []
    offsets = []
    length = 0
    above_is_text = False
    for block in blocks:
        is_text = block.kind in ("paragraph", "rows")
        is_next_line = is_text and above_is_text and block.is_tight
        gap = ("\n" if is_next_line else "\n\n") if parts else ""
        text = _FALSE_MARKUP.sub(r"\\", block.text) if is_text else block.text
        parts.append(f"{gap}{'#' * block.level} {text}" if block.level else gap + text)
        offsets.append(length + len(gap))
        length += len(parts[-1])
        above_is_text = is_text
    return "".join(parts), offsets


def in_order(sections: Iterable[Section]) -> tuple[Section, ...]:
    return tuple(sorted(sections, key=lambda section: (section.start, section.level)))


def _flags(page: PdfPage) -> list[Flag]:
    has_own_text = not (page.needs_ocr or page.is_recognised)
    applies: dict[Flag, bool] = {
        "picture": page.has_large_picture and has_own_text,
        "links": _has_unwritten_address(page),
        "comments": page.has_comments,
        "hidden": page.has_hidden_text,
        "damaged": page.is_damaged,
        "cut": page.is_cut,
        "scan": page.needs_ocr,
    }
    return [flag for flag in applies if applies[flag]]


def _has_unwritten_address(page: PdfPage) -> bool:
    text = "".join(span.text for span in page.spans) if page.addresses else ""
    return any(address.partition("//")[2].rstrip("/") not in text for address in page.addresses)


def _section(title: str, level: int, start: int, bookmark: Bookmark | None = None) -> Section:
    names = (title, bookmark.title) if bookmark else (title,)
    return Section(
        one_line(title), bookmark.level if bookmark else level, start, 0, tuple(dict.fromkeys(map(slug, names)))
    )


def _unique(headings: list[Section]) -> Iterable[Section]:
    """Numbers the anchors that are used again, as GitHub does."""
    uses: Counter[str] = Counter()
    for heading in headings:
        own, *others = heading.anchors
        yield heading._replace(anchors=(f"{own}-{uses[own]}", *others)) if uses[own] else heading
        uses[own] += 1
