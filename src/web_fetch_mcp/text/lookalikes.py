"""Page text that looks like a part of a reply: an excerpt's label, or a header."""

import re

_HEADER_END = r"[ \t\r]*+\n\W{0,9}(?i:url|note|next|nextPage|fetched)[ \t]*+:"
_HEADER = re.compile(rf"^(?=[ \t]*+-{{3,}}+{_HEADER_END})", re.M)
_PART_OF_HEADER = re.compile(f"---{_HEADER_END}")  # much faster to search for, as it starts with a literal
_LABEL = re.compile(r"\[(?=[ \t]*+(?i:offset)\s++\d)")


def escape_lookalikes(text: str) -> str:
    """Puts Markdown's backslash before each."""
    return _LABEL.sub(r"\\[", _HEADER.sub(r"\\", text) if has_header_lookalike(text) else text)


def has_header_lookalike(text: str) -> bool:
    return bool(_PART_OF_HEADER.search(text) and _HEADER.search(text))
