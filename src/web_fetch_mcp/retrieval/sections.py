"""Finds the section that a name or a fragment means."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import lru_cache

from ..document import Section
from ..errors import BadInput
from ..text.markdown import slug
from ..text.pdf_pages import asked_pages, page_number, pages_in
from ..text.wording import one_line

_NUMBERING = re.compile(
    r"^(?:(?:chapter|section|part|appendix|step|§) ?(?:\d+(?:\.\d+)*+|[a-z]|[ivx]+)(?:[.:] ?| )"
    r"|第 ?[\d一二三四五六七八九十百.]+ ?[章节節篇部分条]+ ?|\(?[一二三四五六七八九十]+[、.)] ?"
    r"|(?:[a-z]\.|\()?\d+(?:\.\d+)*+(?:[.、)] ?| )|(?:[a-z]|[ivx]+)(?:-[a-z])?[.)] )(?=\S)"
)
_API_NAME = re.compile(r"([\w.:$]+) ?(?:<[^()]*>)?(?:\(|$)")
# A section's or a version's number, whole: `1.4` is not the number of `1.4.2` or `1.4-rc1`.
_NUMBER = r"(?:(?:chapter|section|part|appendix|version|release) |[§第] ?)?\[?v?((?:[a-z]\.)?\d++(?:\.\d+)*+)"
_ONLY_NUMBER = re.compile(rf"{_NUMBER}[.\]章节節]?")
_LEADING_NUMBER = re.compile(rf"{_NUMBER}(?![a-z]|[-+]\w)")
_DEFINING_KEYWORD = re.compile(r"(?:async )?(?:def|class|func|function|fn|struct|interface|type) ")
_MAX_LISTED = 12
_MAX_COMPARED = 3000  # titles, in the search for the nearest
_Test = Callable[[Section], object]


def by_fragment(sections: Sequence[Section], fragment: str) -> Section | None:
    if pages := _page_range(sections, fragment):
        return pages
    for spelling in (fragment, f"user-content-{fragment}"):
        if found := [section for section in sections if spelling in section.anchors]:
            return next((section for section in found if section.anchors[0] == spelling), found[-1])
    wanted = slug(fragment)
    return next((section for section in sections if wanted and slug(section.title) == wanted), None)


def by_name(sections: Sequence[Section], name: str) -> Section:
    """Raises BadInput, which lists the nearest sections, unless exactly one is meant."""
    if not sections:
        raise BadInput("This page has no sections.", "Call again with that name as `query`, and no `section`.")
    if name.startswith("#") and (found := by_fragment(sections, name[1:])):
        return found
    if pages := _page_range(sections, name):
        return pages
    matches = _matches(sections, name)
    if not matches and " > " in name:  # a path, as excerpts show it
        parent, last = name.split(" > ")[-2:]
        parents = _matches(sections, parent)
        matches = _matches([s for s in sections if any(p.start < s.start < p.end for p in parents[:_MAX_LISTED])], last)
    if not matches and (keyword := _DEFINING_KEYWORD.match(name)):
        matches = _matches(sections, _api_name(name[keyword.end() :]))
    if len(matches) == 1:
        return matches[0]
    if matches:
        listed = "; ".join(_described(section, sections) for section in matches[:_MAX_LISTED])
        more = "; …" if len(matches) > _MAX_LISTED else ""
        raise BadInput(
            f"{len(matches)} sections match {one_line(name, 80)!r}: {listed}{more}.",
            "Call with one anchor as `section`, or with one offset alone.",
        )
    titles = (_api_name(section.title) if section.level > 6 else section.title for section in sections[:_MAX_COMPARED])
    by_plain = {_plain(title)[:60]: title for title in titles}
    nearest = [by_plain[key] for key in get_close_matches(_plain(name)[:60], by_plain, n=8, cutoff=0)]
    raise BadInput(
        f"No section matches {one_line(name, 80)!r}.",
        f"The nearest: {'; '.join(one_line(t, 60) for t in nearest)}. mode: outline lists them all, and "
        "`query` searches the text.",
    )


def _page_range(sections: Sequence[Section], name: str) -> Section | None:
    """`page=30` or `page=30-35` of a PDF, as one section."""
    if not (asked := asked_pages(name)):
        return None
    pages = [page for page in pages_in(sections) if page_number(page) in asked]
    return pages[0]._replace(end=pages[-1].end) if pages else None


def _matches(sections: Sequence[Section], name: str) -> list[Section]:
    """The sections that match in the strictest way in which any does."""
    typed = _folded(name.lstrip("# "))
    number = _ONLY_NUMBER.fullmatch(typed)
    wanted = number[1] if number else _NUMBERING.sub("", typed).removesuffix("()").replace("::", ".")
    if not wanted:
        return []
    # A cheap filter first, since a manual may have thousands of sections.
    word = max(re.findall(r"\w+", wanted), key=len, default="")
    near = [s for s in sections if word in _folded(s.title) or (s.anchors and word in s.anchors[0].lower())]
    tests = _number_tests(typed, wanted) if number else _name_tests(name, typed, wanted)
    for test in tests:
        if found := [section for section in near if test(section)]:
            # If the first holds all the others, it is the one.
            return found[:1] if all(found[0].start <= other.start < found[0].end for other in found) else found
    return [section for section in sections if name in section.anchors][-1:]


def _number_tests(typed: str, number: str) -> tuple[_Test, ...]:
    return (
        lambda section: _folded(section.title) == typed,
        lambda section: _number_of(section.title) == number,
        lambda section: (
            section.level and re.search(rf"(?<![\w.-])v?{re.escape(number)}(?!\w|[-.+]\w)", _folded(section.title))
        ),
    )


def _name_tests(name: str, typed: str, wanted: str) -> tuple[_Test, ...]:
    number = _number_of(typed)
    return (
        lambda section: section.level > 6 and section.title == name,  # in code, `Parse` is not `parse`
        lambda section: _folded(section.title) == typed,
        lambda section: number and _number_of(section.title) == number and _plain(section.title) == wanted,
        lambda section: _plain(section.title) == wanted,
        lambda section: name in section.anchors[:1],
        lambda section: wanted in _names(section),
        lambda section: any(known.endswith(f".{wanted}") for known in _names(section)),
        lambda section: re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", _folded(section.title)),
        lambda section: wanted in _folded(section.title),
    )


def _number_of(title: str) -> str:
    found = _LEADING_NUMBER.match(_folded(title))
    return found[1] if found else ""


def _names(section: Section) -> list[str]:
    return [_folded(name).replace("::", ".") for name in (_api_name(section.title), *section.anchors[:1])]


def _api_name(title: str) -> str:
    """`async asyncio.wait_for(fut, timeout)` is called `asyncio.wait_for`."""
    found = _API_NAME.search(title[:200]) if "(" in title else None
    return found[1] if found else title


@lru_cache(8192)
def _folded(title: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", title).casefold().replace("`", "").replace("’", "'").split())


def _plain(title: str) -> str:
    return _NUMBERING.sub("", _folded(title))


def _described(section: Section, sections: Sequence[Section]) -> str:
    ancestors = [other for other in sections if other.level and other.start < section.start < other.end]
    path = " > ".join(one_line(part.title, 50) for part in (*ancestors[-1:], section))
    anchor = f"#{one_line(section.anchors[0], 80)}, " if section.anchors else ""
    return f"{path} ({anchor}offset {section.start})"
