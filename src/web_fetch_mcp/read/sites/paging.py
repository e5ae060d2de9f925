"""Reads a list that an API gives page by page."""

import asyncio
from collections.abc import Awaitable, Callable
from math import ceil
from typing import TYPE_CHECKING, TypeVar

from ...errors import WebFetchError
from .plan import address

if TYPE_CHECKING:
    from .api import Api

Item = TypeVar("Item")
MAX_PAGES = 20
PAGE_SIZE = 100


async def read_pages(
    api: "Api", what: str, read_page: Callable[[int], Awaitable[tuple[list[Item], bool]]], known_pages: int = 1
) -> list[Item]:
    """`read_page` gives a page's items, and whether more follow. A note says if the list of `what` is not whole."""
    items: list[Item] = []
    numbers = range(1, min(max(1, known_pages), MAX_PAGES) + 1)
    while True:
        for page in await asyncio.gather(*map(read_page, numbers), return_exceptions=True):
            if isinstance(page, WebFetchError) and items:
                api.note_gap(f"Only the first {len(items)} {what} were read.", page)
                return items
            if isinstance(page, BaseException):
                raise page
            found, has_more = page
            items += found
        if not has_more or not found:
            return items
        if numbers.stop > MAX_PAGES:
            api.notes.append(f"Only the first {len(items)} {what} were read: the limit is {MAX_PAGES} pages of them.")
            return items
        numbers = range(numbers.stop, numbers.stop + 1)


async def read_list(
    api: "Api", what: str, url: str, shape: type[list[Item]], count: int | None = None, *, at_least: int = 0
) -> list[Item]:
    """A forge's list. A `count` of 0 costs no call. The pages that are known to exist are read side by side."""
    seen = 0

    async def read_page(number: int) -> tuple[list[Item], bool]:
        nonlocal seen
        reply = await api.get(address(url, per_page=PAGE_SIZE, page=number), "application/json")
        items = await api.parse(reply, shape)
        seen += len(items)
        if (total := reply.headers.get("x-total-count", "")).isdecimal():  # Gitea, which has its own page size
            return items, seen < float(total)
        # A full page may be followed by more even with no Link header: one that its ETag confirmed keeps the old one.
        return items, bool(reply.next_page) or (count is None and len(items) == PAGE_SIZE)

    return [] if count == 0 else await read_pages(api, what, read_page, ceil((count or at_least) / PAGE_SIZE))
