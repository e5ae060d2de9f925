"""The block structure of Markdown text, for converters and views alike."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice

from ..document import Section

MAX_SECTIONS = 20_000
# A fence may sit in a list item or a quote. One that is never closed runs to the end.
FENCED_CODE = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+).*+"
    r"(?:\n(?![ \t>]*+(?P=fence)[`~]*+[ \t\r]*+$).*+)*+(?:\n.*+)?",
    re.M,
)
_BACKTICKS, _FENCE_SIGNS = re.compile("```"), re.compile("```|~~~")
_NEEDS_NO_SIGN = re.compile(r"st|nd|rd|th|e|er|re|ème|TM|[^\w+−-]+|\[.*")
LINK_TARGET = re.compile(r"\((?<=\]\()(?:[^()\n]++|\([^()\n]*+\))*+\)")  # it starts with a literal, for speed
_HEADING = re.compile(
    r"^ {0,3}(?:(#{1,6})[ \t]++(\S.*)|([^\s#>|*+<`-].{0,200})\n {0,3}(={3,}+|-{3,}+)[ \t\r]*+$)", re.M
)
_FRONT_MATTER = re.compile(r"---[ \t\r]*\n(?=[\w\"'#-]).*?\n---[ \t\r]*(?:\n|$)", re.S)
_OWN_ID = re.compile(r"\{ ?#([\w.:-]+) ?\}$|\[#([\w.:-]+)\]$|<a (?:name|id)=[\"']([^\"']+)[\"'] ?/?>(?:</a>)?")
_DECORATION = re.compile(r"\\(?=[^\w\s]|_)|\*\*|`|!?\[(?=[^\[\]]*+\]\()|\]\((?:[^()\n]|\([^()\n]*+\))*+\)")


def prose_spans(text: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """The stretches between fenced code blocks."""
    # The pattern is slow on prose, so it starts at the next line that has a fence's sign.
    signs = _FENCE_SIGNS if "~~~" in text else _BACKTICKS
    while sign := signs.search(text, start):
        if not (code := FENCED_CODE.search(text, text.rfind("\n", start, sign.start()) + 1 or start)):
            break
        yield start, code.start()
        start = code.end()
    yield start, len(text)


def leading_front_matter(text: str) -> str:
    return found[0] if (found := _FRONT_MATTER.match(text, 0, 20_000)) else ""


def heading_sections(text: str) -> tuple[Section, ...]:
    headings: list[Section] = []
    repeats: dict[str, int] = {}
    for start, end in prose_spans(text, len(leading_front_matter(text))):
        for found in islice(_HEADING.finditer(text, start, end), MAX_SECTIONS + 1 - len(headings)):
            level = len(found[1]) if found[1] else 1 if found[4][0] == "=" else 2
            title = (found[2] or found[3])[:500].strip()
            if (unclosed := title.rstrip("#")).endswith(" "):
                title = unclosed
            own_id = _OWN_ID.search(title)
            title = _DECORATION.sub("", _OWN_ID.sub("", title) if own_id else title).strip()
            anchor = own_id[1] or own_id[2] or own_id[3] if own_id else slug(title)
            repeats[anchor] = seen = repeats.get(anchor, -1) + 1
            headings.append(Section(title, level, found.start(), 0, (f"{anchor}-{seen}" if seen else anchor,)))
    return closed(headings, len(text))


def closed(headings: Iterable[Section], length: int) -> tuple[Section, ...]:
    """Ends each section where the next one of its level or above starts."""
    sections = list(headings)
    ends = [length] * len(sections)
    still_open: list[int] = []
    for index, section in enumerate(sections):
        while still_open and sections[still_open[-1]].level >= section.level:
            ends[still_open.pop()] = section.start
        still_open.append(index)
    return tuple(section._replace(end=end) for section, end in zip(sections, ends, strict=True))


def overlapping(sections: Iterable[Section], spans: Iterable[tuple[int, int]]) -> list[Section]:
    """The sections that overlap any of these stretches of the text, which do not overlap each other."""
    ordered = sorted(spans)
    starts = [start for start, _ in ordered]
    with_last_span = ((section, bisect_left(starts, section.end) - 1) for section in sections)
    return [section for section, last in with_last_span if last >= 0 and ordered[last][1] > section.start]


def slug(title: str) -> str:
    """The anchor that GitHub and most generators give a heading."""
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")


def link(label: str, url: str) -> str:
    label = re.sub(r"[\\\[\]]", r"\\\g<0>", label)
    return f"[{label}]({url.replace('(', '%28').replace(')', '%29')})"


def fenced(code: str, language: str = "") -> str:
    """With a fence that is longer than any run of backticks in the code. The language may be a page's text."""
    language, code = re.sub(r"[^\w+#.-]", "", language), code.removesuffix("\n")
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def needs_no_sign(text: str) -> bool:
    """Raised text that reads the same on the line: ordinals, ®, and citations such as [2]."""
    return bool(_NEEDS_NO_SIGN.fullmatch(text))


def scripted(sign: str, text: str, after: str) -> str:
    """Raised (`^`) or lowered (`_`) text, given what comes after it: `10^6`, `10^{-3}`, `H_{2}O`."""
    return f"{sign}{text}" if text.isalnum() and not after[:1].isalnum() else f"{sign}{{{text}}}"
