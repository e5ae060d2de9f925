"""Keeps freed memory while there is work, gives it back afterwards, and measures what a process holds."""

import ctypes
import gc
import math
import sys

IDLE_SECONDS = 5
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


class MemoryGauge:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._at_first = self._size() or 0

    def growth(self) -> float:
        """In bytes, since the gauge was made. Infinite if the process has ended."""
        size = self._size()
        return math.inf if size is None else size - self._at_first

    def _size(self) -> int | None:
        import psutil  # not at start-up

        try:
            return psutil.Process(self._pid).memory_info().rss
        except psutil.Error:
            return None


def keep_freed_memory() -> None:
    """By default glibc maps each page's buffers afresh, and faulting them in is a tenth of a fetch."""
    _call("mallopt", _M_TRIM_THRESHOLD, 32 * 2**20)
    _call("mallopt", _M_MMAP_THRESHOLD, 4 * 2**20)
    _call("mallopt", _M_ARENA_MAX, 1)


def give_back_memory() -> None:
    gc.collect()
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
