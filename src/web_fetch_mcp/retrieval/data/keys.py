"""The outline of data: its keys, as sections. An API's outline has its operations."""

from heapq import heappop, heappush
from itertools import islice

from ...document import Section
from ...text.markdown import MAX_SECTIONS
from ...text.wording import counted, one_line
from . import openapi
from .value import Value

_MAX_TOP_KEYS, _MAX_TOP_ITEMS = 2000, 100
_MAX_INNER_KEYS, _MAX_INNER_ITEMS = 40, 3
_MAX_INNER_SECTIONS = 200
_MAX_LEVEL = 4
_MIN_OPENED_SIZE = 80  # a smaller value is as short as its outline
_NAMING_KEYS = ("name", "title", "id", "kind")


def key_sections(holder: Value) -> tuple[Section, ...]:
    """All the keys of the top level. Below that, the largest values are opened first, while there is room."""
    if holder.shape == "object" and openapi.is_api(holder):
        return _in_order(_api_sections(holder))
    sections: list[Section] = []
    waiting = [(0, 0, 1, holder)]  # a heap of minus the size, the start, the level and the value
    room = _MAX_INNER_SECTIONS
    while waiting and room > 0:
        _, _, level, value = heappop(waiting)
        members, listed = _members(value, level)
        sections += listed
        room -= len(listed) if level > 1 else 0
        # An array's first item shows what the others are like.
        for member in members[:1] if value.shape == "array" else members:
            size = member.end - member.value_start
            if level < _MAX_LEVEL and size >= _MIN_OPENED_SIZE:
                heappush(waiting, (-size, member.start, level + 1, member))
    return _in_order(sections)


def _api_sections(root: Value) -> list[Section]:
    members, sections = _members(root, 1)
    for member in members:
        sections += _members(member, 2)[1] if member.key == "components" else ()
    for operation in islice(openapi.operations(root), MAX_SECTIONS):
        sections.append(Section(one_line(openapi.title(operation), 300), 2, operation.value.start, operation.value.end))
    return sections


def _members(holder: Value, level: int) -> tuple[list[Value], list[Section]]:
    """The first members, and their sections. One more section stands for the rest."""
    is_array, count = holder.shape == "array", holder.count()
    max_keys, max_items = (_MAX_TOP_KEYS, _MAX_TOP_ITEMS) if level == 1 else (_MAX_INNER_KEYS, _MAX_INNER_ITEMS)
    members = [holder.member(index) for index in range(min(count, max_items if is_array else max_keys))]
    sections = [Section(_title(member, is_array), level, member.start, member.end) for member in members]
    if rest := count - len(members):
        title = f"{len(members)}-{count - 1}" if is_array else f"… {counted(rest, 'more key')}"
        sections.append(Section(title, level, holder.member(len(members)).start, holder.member(count - 1).end))
    return members, sections


def _title(value: Value, is_item: bool) -> str:
    about = ""
    if value.shape == "array":
        about = counted(value.count(), "item")
    elif is_item and value.count() <= _MAX_TOP_KEYS:
        about = next(filter(None, map(value.field, _NAMING_KEYS)), "")
    elif value.count() > _MAX_INNER_KEYS:
        about = counted(value.count(), "key")
    key = one_line(value.key, 100) or '""'
    return f"{key} [{one_line(about, 60)}]" if about else key


def _in_order(sections: list[Section]) -> tuple[Section, ...]:
    return tuple(sorted(sections, key=lambda section: (section.start, section.level)))
