"""A page's sections as a list, long or short."""

import json
import re
from collections.abc import Sequence

from ..document import Section
from ..text.wording import one_line

_LIKE_AN_ENTRY = re.compile(r'[|｜]|@\s*\d|\(\s*offset|^"', re.I)


def outline(sections: Sequence[Section]) -> str:
    """A line for each section, indented by depth."""
    return "".join(
        f"{'  ' * depth}- {_title(section, 120)} (offset {section.start}, {section.end - section.start} chars)\n"
        for depth, section in _with_depths(sections)
    )


def short_outline(sections: Sequence[Section], room: int) -> str:
    """One line of at most `room` bytes, with as many levels as fit whole."""
    entries = _with_depths(sections, max_depth=2)
    line = ""
    for max_depth in range(3):
        shown = [section for depth, section in entries if depth <= max_depth]
        labels = [f"{_title(section, 60)} @{section.start}" for section in shown[: room // 5]]
        longer = " | ".join(labels)
        if len(longer.encode()) <= room and len(labels) == len(shown):
            line = longer
        elif line.count(" | ") < 2:  # a title alone tells nothing, so part of the next level is better
            kept = longer.encode()[: max(0, room - 30)].decode(errors="ignore").rpartition(" | ")[0]
            return f"{kept} | … (mode: outline has all)" if kept else ""
        else:
            break
    return line if " | " in line else ""


def _title(section: Section, length: int) -> str:
    """In quotes if a part of it could pass for an offset, or for the start of another entry."""
    title = one_line(section.title, length)
    return json.dumps(title, ensure_ascii=False) if _LIKE_AN_ENTRY.search(title) else title


def _with_depths(sections: Sequence[Section], max_depth: int = 99) -> list[tuple[int, Section]]:
    """A PDF's pages are listed only if it has no headings."""
    headings = [section for section in sections if section.level] or sections
    ancestors: list[Section] = []
    entries = []
    for section in headings:
        while ancestors and (ancestors[-1].level >= section.level or ancestors[-1].end <= section.start):
            ancestors.pop()
        if len(ancestors) <= max_depth:
            entries.append((len(ancestors), section))
        ancestors.append(section)
    return entries
