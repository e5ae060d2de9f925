"""Code: lines in a monospaced font, written with the spaces that the page shows."""

import re
from itertools import pairwise
from statistics import median

from ....text.cjk import UNSPACED
from ....text.markdown import fenced
from .lines import LIST_MARKER, Line

_UNSPACED = re.compile(f"[{UNSPACED}]")
_LATIN_OR_DIGIT = re.compile("[A-Za-z0-9]")
_MAX_SPACES = 120


def code_share(line: Line) -> float:
    """The share of its text that is monospaced. Chinese does not count against code that has a comment."""
    code = other = 0
    first, *rest = line.spans
    has_line_number = first.text.isdigit() and first.size < 0.9 * line.size and first.y == line.y
    for span in rest if has_line_number else line.spans:
        if span.font.is_monospaced:
            code += len(span.text)
        elif _LATIN_OR_DIGIT.search(span.text) or (_UNSPACED.search(span.text) and not (code and _has_comment(line))):
            other += len(span.text)
    is_list_item = not first.font.is_monospaced and LIST_MARKER.match(line.text)
    return code / (code + other) if code and not is_list_item else 0


def _has_comment(line: Line) -> bool:
    return any(sign in line.text for sign in ("#", "//", "/*", '"', "--"))


def code_block(lines: list[Line]) -> str:
    spans = [span for line in lines for span in line.spans]
    pitches = [(s.right - s.left) / len(s.text) for s in spans if s.font.is_monospaced and s.text.isascii()]
    pitch = max(median(pitches or [0.6 * lines[0].size]), 0.1)
    margin = min(line.left for line in lines)
    leading = min((below.y - above.y for above, below in pairwise(lines)), default=0)
    leading = min(max(leading, lines[0].size), 1.6 * lines[0].size)
    texts = []
    for index, line in enumerate(lines):
        if index and line.y - lines[index - 1].y > 1.6 * leading:
            texts.append("")
        pieces: list[str] = []
        x = margin
        for span in line.spans:
            spaces = min(round((span.left - x) / pitch), _MAX_SPACES)
            pieces.append(" " * max(spaces, bool(pieces) and span.follows_space and span.left - x > pitch / 4))
            is_raised = span.size < 0.85 * line.size and line.y - span.y > 0.2 * line.size
            pieces.append(f"^{{{span.text}}}" if is_raised else span.text)
            x = span.right
        texts.append("".join(pieces))
    return fenced("\n".join(texts))
