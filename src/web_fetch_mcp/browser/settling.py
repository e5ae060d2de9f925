"""Decides when a page has come to rest, from looks at it. It has no clock and no page of its own."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

_QUIET_SECONDS = 0.2  # the text has not changed for this long
_THIN_PAGE_LETTERS = 600  # a page with fewer is given more time
_EMPTY_PAGE_LETTERS = 50
_POLLING_SECONDS = 6  # a nearly empty page that polls may be about to show something
_MAX_SCREENS = 60
_MAX_REFILLS = 8  # times that scrolling brings more text, as in an endless feed
_SCREENS_AT_ONCE = 5


class _Patience(NamedTuple):
    """Seconds for which each is waited for."""

    request: float
    timer: float


_WHEN_FINISHED, _WHEN_UNFINISHED = _Patience(request=3, timer=1), _Patience(request=10, timer=5)


@dataclass(frozen=True, slots=True, kw_only=True)
class Look:
    """What watcher.js reports."""

    size: int  # letters of text
    scrolled: int = 0  # screens, for this look
    is_parsed: bool = True
    is_waiting: bool = False  # it says "Loading"
    shortest_timer: float | None = None  # milliseconds
    repeats: bool = False  # it has a timer that fires again and again


class Settling:
    def __init__(self, now: float) -> None:
        self.last_change = self._started = now
        self._size = 0
        self._screens_left = _MAX_SCREENS
        self._refills_left = _MAX_REFILLS
        self._was_scrolled = False

    @property
    def screens_to_scroll(self) -> int:
        return min(self._screens_left, _SCREENS_AT_ONCE) if self._refills_left > 0 else 0

    @property
    def reached_the_end(self) -> bool:
        """False for an endless feed, where the scrolling was given up."""
        return self.screens_to_scroll > 0

    def take(self, look: Look, now: float) -> bool:
        """Says whether the page has changed."""
        self._screens_left -= look.scrolled
        growth = look.size - self._size
        is_small_change = abs(growth) <= min(20, self._size // 10)  # as from a spinner or a rotating word
        if is_small_change and not look.scrolled:
            return False
        if self._was_scrolled and growth > 0:
            self._refills_left -= 1
        self._was_scrolled = bool(look.scrolled)
        self._size, self.last_change = look.size, now
        return True

    def is_at_rest(self, look: Look, now: float, requests_since: Iterable[float], polls: bool) -> bool:
        """`requests_since` has the start of each request in flight."""
        if now - self.last_change <= _QUIET_SECONDS or not look.is_parsed:
            return False
        patience = _WHEN_UNFINISHED if look.size < _THIN_PAGE_LETTERS or look.is_waiting else _WHEN_FINISHED
        awaits_request = any(now - since < patience.request for since in requests_since)
        awaits_timer = look.shortest_timer is not None and look.shortest_timer <= 1000 * patience.timer
        is_empty = look.size < _EMPTY_PAGE_LETTERS or look.is_waiting
        awaits_poll = is_empty and (polls or look.repeats) and now - self._started < _POLLING_SECONDS
        return not (awaits_request or awaits_timer or awaits_poll)
