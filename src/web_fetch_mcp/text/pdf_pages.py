"""The pages of a PDF: how they are named, and the notes on what some of them lack.

A page is a Section of level 0. Its anchors are `page=3`, and then one for each of its flags, such as `hidden=3`.
So a reply can give the notes for just the pages that it shows.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from ..document import Section

Flag = Literal["ocr", "picture", "links", "comments", "hidden", "damaged", "cut", "scan"]

# `page=3`, `page=3-5` or `pages 3-5`. Viewers add such things as `&zoom=100`.
_ASKED_PAGES = re.compile(r"(?:^|&)pages?[= ](\d{1,9})(?: ?[-–] ?(\d{1,9}))?(?![\w ])", re.I)
_MAX_LISTED_RUNS = 12
_NOTES: dict[Flag, str] = {
    "ocr": "The text of {pages} comes from OCR, which can misread letters and digits.",
    "scan": "Scans or pictures, whose text is not read: {pages}.",
    "picture": "Pictures on {pages} are not read; web_fetch with `mode: screenshot` and `#page={first}` after the URL "
    "shows a page.",
    "damaged": "Damaged, and not read: {pages}.",
    "cut": "The text of {pages} is past the limit for one page, and is cut short.",
    "hidden": "Text that cannot be seen on {pages} is left out.",
    "comments": "Comments on {pages} are left out.",
    "links": "The addresses behind links are left out; web_fetch with `mode: links` has them.",
}
_UNREAD_TEXT: tuple[Flag, ...] = ("scan", "damaged", "cut")


def asked_pages(name: str) -> range | None:
    """The page numbers that a fragment or a section's name asks for, if it has that form."""
    if not (found := _ASKED_PAGES.search(name)):
        return None
    first, last = sorted((int(found[1]), int(found[2] or found[1])))
    return range(first, last + 1)


def page_section(number: int, start: int, end: int, flags: Iterable[Flag] = ()) -> Section:
    names = ("page", *sorted(flags, key="scan".__eq__))  # `Document.scanned_pages` looks at the last anchor
    return Section(f"Page {number}", 0, start, end, tuple(f"{name}={number}" for name in names))


def page_number(page: Section) -> int:
    return int(page.anchors[0].removeprefix("page="))


def pages_in(sections: Iterable[Section]) -> list[Section]:
    return [section for section in sections if not section.level]


def as_recognised(page: Section) -> Section:
    """A scanned page, once OCR has given its text."""
    return page._replace(anchors=(*page.anchors[:-1], f"ocr={page_number(page)}", page.anchors[-1]))


def page_notes(shown: Sequence[Section], searched: Sequence[Section] = (), ocr_advice: str = "") -> list[str]:
    """Notes on the pages that a reply shows. Text that was not read counts on all the pages that a query searched.

    `ocr_advice` says how to install OCR, if that is missing.
    """
    notes = []
    for flag, wording in _NOTES.items():
        pages = searched if searched and flag in _UNREAD_TEXT else shown
        if numbers := [page_number(page) for page in pages if _has_flag(page, flag)]:
            notes.append(wording.format(pages=_page_list(numbers), first=numbers[0]))
            if flag == "scan":
                notes.append(ocr_advice or f"web_fetch with `#page={numbers[0]}` after the URL reads a page by OCR.")
    return notes


def _has_flag(page: Section, flag: Flag) -> bool:
    flags = [anchor.partition("=")[0] for anchor in page.anchors]
    return flag in flags and not (flag == "scan" and "ocr" in flags)


def _page_list(numbers: Sequence[int]) -> str:
    """Such as `page 2`, or `pages 2-5, 9`."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    listed = ", ".join("-".join(map(str, run)) for run in runs[:_MAX_LISTED_RUNS])
    more = ", …" if len(runs) > _MAX_LISTED_RUNS else ""
    return f"page {listed}" if len(numbers) == 1 else f"pages {listed}{more}"
