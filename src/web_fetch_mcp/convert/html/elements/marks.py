"""Marks that carry structure through the Markdown renderer. No page can forge one: the parser lets no NUL through."""

import re

CODE = "\0c"  # at both ends of every line of a code block, which keeps tidying away from it
OWN_LABEL = "\0l"  # opens a list item that brings its own label, in place of the bullet
START, END = "\0s", "\0e"  # of a section, each followed by its number and a semicolon
SECTION = re.compile(r"\0([se])(\d+);")


def code_span(code: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)
    return f"{ticks} {code} {ticks}" if code.startswith("`") or code.endswith("`") else f"{ticks}{code}{ticks}"
