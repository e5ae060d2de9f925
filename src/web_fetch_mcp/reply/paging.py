"""Where to cut a text so that a part fits its reply."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import islice
from operator import itemgetter

from ..text.markdown import prose_spans

_MAX_CODE_BLOCKS = 20_000  # after these, the text is cut between lines. The scan holds up the whole server
_TRAILING_HEADINGS = re.compile(r"(?:^#{1,6} .*\n\n)+\Z", re.M)


def cut(text: str, start: int, room: int) -> int:
    """The end of a part of at most `room` bytes: between blocks, else between lines, else between characters."""
    window = text[start : start + room].encode()[:room].decode(errors="ignore")
    end = start + len(window)
    if end >= len(text):
        return len(text)
    # Going back to a block's start must not waste most of the reply.
    earliest = start + len(window) // 4
    spans = _prose_spans(text, 1 << end.bit_length())
    for prose_start, prose_end in reversed(spans[: bisect_right(spans, end, key=itemgetter(0))]):
        for gap in ("\n\n", "\n\r\n"):
            if (found := text.rfind(gap, max(prose_start, earliest), min(prose_end, end))) >= 0:
                after = found + len(gap)
                heading = _TRAILING_HEADINGS.search(text, max(earliest, after - 500), after)
                return heading.start() if heading and heading.start() > start else after
        if prose_start <= earliest:
            break
    for gap in ("\n", "。", ". ", " "):
        if (found := text.rfind(gap, earliest, end)) >= 0:
            return found + len(gap)
    return end


@lru_cache(2)
def _prose_spans(text: str, end: int) -> list[tuple[int, int]]:
    """`end` is rounded up by the caller, so that the next parts of the text need no new scan."""
    return list(islice(prose_spans(text[:end]), _MAX_CODE_BLOCKS))
