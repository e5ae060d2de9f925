"""Divides data into stretches of whole values, for passages."""

from bisect import bisect_right
from collections.abc import Iterator

from .paths import SEPARATOR, label
from .value import Value

_TARGET_LENGTH = 500  # smaller values are joined up to this
_MAX_WHOLE_LENGTH = 1500  # a larger one is divided into its members


def value_spans(value: Value, path: str = "") -> Iterator[tuple[int, int, str]]:
    """The start, end and key path of each, in order."""
    if (path and value.end - value.start <= _MAX_WHOLE_LENGTH) or not (ends := value.ends()):
        yield value.start, value.end, path
        return
    index = 0
    while index < len(ends):
        first = value.member(index)
        last = bisect_right(ends, first.start + _TARGET_LENGTH, index) - 1
        if last <= index:
            yield from value_spans(first, _joined(path, label([first.key])))
        else:
            yield first.start, ends[last], _joined(path, f"{index}-{last}") if value.shape == "array" else path
        index = max(index, last) + 1


def _joined(path: str, key: str) -> str:
    return f"{path}{SEPARATOR}{key}" if path else key
