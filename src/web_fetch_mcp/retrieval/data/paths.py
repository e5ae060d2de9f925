"""Finds the value that a JSON Pointer (RFC 6901) or a path such as `key > key` means."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from ...errors import BadInput
from ...text.wording import counted, one_line
from .value import Value

SEPARATOR = " > "
_INDEX = re.compile(r"-?\d{1,10}")
_RANGE = re.compile(r"(\d{1,10})-(\d{1,10})")
_MAX_SEARCHED = 50_000  # values that are looked at for a key that is not at the top
_MAX_LISTED = 12


class Found(NamedTuple):
    path: tuple[str, ...]
    value: Value
    last: Value | None = None  # of a range of items, whose first is `value`
    was_searched: bool = False  # the name was only the end of the path


def label(path: Sequence[str]) -> str:
    return SEPARATOR.join(one_line(key, 100) for key in path)


def pointer_keys(pointer: str) -> list[str]:
    return [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]


def follow(root: Value, keys: Sequence[str]) -> Found:
    """Goes as far as the keys lead. The caller sees from the path's length whether that was all the way."""
    found = Found((), root)
    for key in keys:
        holder = found.value.target()
        member, last = _items(holder, key) if holder.shape == "array" else (holder.get(key), None)
        if not member or found.last:
            break
        found = Found((*found.path, key if last else member.key), member.target(), last)
    return found


def find(root: Value, name: str) -> Found:
    """Raises BadInput, which lists the keys that there are, unless exactly one value is meant."""
    path_keys = [key.strip() for key in name.split(SEPARATOR)]
    spellings = [path_keys, re.findall(r"[^.\[\]]+", name.removeprefix("$"))]
    if name.startswith("/"):
        spellings.insert(0, pointer_keys(name))
    attempts = [(follow(root, keys), keys) for keys in spellings]
    for found, keys in attempts:
        if len(found.path) == len(keys):
            return found
    nearest, keys = max(attempts, key=lambda attempt: len(attempt[0].path))
    if not nearest.path and (deeper := _deeper(root, path_keys)):
        if len(deeper) == 1:
            return deeper[0]._replace(was_searched=True)
        listed = "; ".join(label(found.path) for found in deeper[:_MAX_LISTED]) + "; …" * (len(deeper) > _MAX_LISTED)
        raise BadInput(f"Several values match {one_line(name, 80)!r}: {listed}.", "Give one of these paths.")
    raise _missing(nearest, keys[len(nearest.path)])


def _items(array: Value, key: str) -> tuple[Value | None, Value | None]:
    """One item, counted from the end if negative, or the first and last of a range."""
    count = array.count()
    if _INDEX.fullmatch(key) and -count <= int(key) < count:
        return array.member(int(key) % count), None
    if (found := _RANGE.fullmatch(key)) and int(found[1]) <= (last := min(int(found[2]), count - 1)):
        return array.member(int(found[1])), array.member(last)
    return None, None


def _deeper(root: Value, keys: list[str]) -> list[Found]:
    """The matches of a path that leaves out its first keys, at the first level that has any."""
    level, budget = [Found((), root)], _MAX_SEARCHED
    while level:
        level = list(islice(_children(level), budget))
        budget -= len(level)
        tried = ((holder, follow(holder.value, keys)) for holder in level if holder.value.shape == "object")
        matches = (
            found._replace(path=holder.path + found.path) for holder, found in tried if len(found.path) == len(keys)
        )
        if first := list(islice(matches, _MAX_LISTED + 1)):
            return first
    return []


def _children(level: list[Found]) -> Iterator[Found]:
    for path, value, *_ in level:
        for member in map(value.member, range(value.count())):
            yield Found((*path, member.key), member)


def _missing(holder: Found, key: str) -> BadInput:
    value = holder.value
    if value.shape == "object":
        keys = value.keys()
        nearest = (
            keys
            if len(keys) <= _MAX_LISTED
            else get_close_matches(key[:60], [k[:100] for k in keys[:3000]], _MAX_LISTED, 0)
        )
        listed = "; ".join(one_line(key, 100) for key in nearest)
        advice = f"It has {counted(len(keys), 'key')}{', such as' * (len(keys) > _MAX_LISTED)}: {listed or 'none'}."
    elif value.shape == "array":
        advice = f"It is an array of {counted(value.count(), 'item')}, numbered from 0."
    else:
        advice = "It is a single value."
    return BadInput(f"There is no {one_line(key, 80)!r} in {label(holder.path) or 'the top level'}.", advice)
