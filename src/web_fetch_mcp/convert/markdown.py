"""Markdown as a source."""

import re
from collections import defaultdict

from ada_url import join_url

from ..document import Document
from ..text.invisible import strip_invisible
from ..text.markdown import FENCED_CODE, heading_sections, leading_front_matter
from .addresses import lean_address

_CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3}+)(?!`).{1,500}?(?<!`)(?P=ticks)(?!`)"
_FIELD = re.compile(r"^(title|author|date):[ \t]*[\"']?(.*?)[\"']?[ \t\r]*$", re.M)
_CODE = re.compile(rf"(?P<block>{FENCED_CODE.pattern})|(?P<span>{_CODE_SPAN})", re.M)
_TAG = r"""</?(?P<tag>[a-zA-Z][\w-]*+)(?:\s(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+)?>"""
_UNUSED_DEFINITION = (
    r"(?P<definition>^ {0,3}\[[^\]\n]*+\]:[ \t]*+(?:#|<>)[ \t]++[(\"'].*+\n?)"  # as in `[//]: # (note)`
)
# Whichever starts first wins: a comment may hold code, and code may hold a comment.
_CODE_OR_MARKUP = re.compile(rf"{_CODE.pattern}|(?s:<!--.*?(?:-->|\Z))|{_TAG}|{_UNUSED_DEFINITION}", re.M)
# `name[key](argument)` is indented code, not a link.
_TARGET = re.compile(
    r"(?<=[A-Za-z_])\[\w+\]\(|(\]\(<?|^ {0,3}\[(?!\^)[^\]\n]++\]:[ \t]*+<?)((?:[^()\s<>]|\([^()\s]*+\))++)", re.M
)


def read_markdown_file(text: str) -> Document:
    """The text stays exactly as it is."""
    lines = re.sub(r"\r(?!\n)", "\n", text)  # of the same length, so the offsets hold
    sections = heading_sections(lines)
    stated = dict(_FIELD.findall(leading_front_matter(lines)))
    date = re.match(r"\d{4}-\d\d-\d\d", stated.get("date", ""))
    title = stated.get("title") or next((section.title for section in sections[:1] if section.level == 1), "")
    return Document(text, title, stated.get("author", ""), date[0] if date else "", sections)


def read_markdown_page(text: str, url: str) -> Document:
    """Markdown that a site sent in place of a page gets what a page gets: lean absolute links, no hidden text."""

    def address(found: re.Match[str]) -> str:
        return found[1] + lean_address(absolute(found[2], url)) if found[2] else found[0]

    text = _without_hidden(strip_invisible(text))
    pieces: list[str] = []
    done = 0
    for code in _CODE.finditer(text):
        pieces += _TARGET.sub(address, text[done : code.start()]), code[0]
        done = code.end()
    return read_markdown_file("".join(pieces) + _TARGET.sub(address, text[done:]))


def _without_hidden(text: str) -> str:
    """Drops comments, and the HTML elements that the HTML reader would drop. Other tags, such as MDX's, stay."""
    from .html import unseen_tags  # site readers import this module in the server, which must not load the models

    marks = [found for found in _CODE_OR_MARKUP.finditer(text) if not (found["block"] or found["span"])]
    ends = _element_ends(marks)
    sheets = "".join(text[m.start() : ends[m.start()]] for m in marks if m["tag"] == "style" and m.start() in ends)
    openings = [m for m in marks if m.start() in ends]
    unseen = unseen_tags([opening[0] for opening in openings], sheets)
    spans = [(opening.start(), ends[opening.start()]) for opening in openings if opening[0] in unseen]
    spans += [mark.span() for mark in marks if mark["definition"] or mark[0].endswith("-->")]
    pieces, done = [], 0
    for start, end in sorted(spans):
        pieces.append(text[done:start])
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _element_ends(marks: list[re.Match[str]]) -> dict[int, int]:
    """Where each element that is closed ends, by where it starts."""
    ends: dict[int, int] = {}
    still_open: dict[str, list[int]] = defaultdict(list)
    for mark in marks:
        if mark["tag"] and not mark[0].endswith("/>"):
            starts = still_open[mark["tag"].lower()]
            if not mark[0].startswith("</"):
                starts.append(mark.start())
            elif starts:
                ends[starts.pop()] = mark.end()
    return ends


def absolute(target: str, base: str) -> str:
    try:
        return join_url(base, target)
    except ValueError:
        return target
