"""Reads the best results that can be read, without waiting for slow or broken sites."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ..errors import Unreachable, Unreadable, WebFetchError
from ..page import Page
from ..search.provider import Hit
from ..text.markdown import LINK_TARGET

_SLOW_SECONDS = 1.5  # before the next candidate is started beside a slow one
_MIRROR_SHARE = 0.8
_COMPARED_CHARACTERS = 50_000


@dataclass(slots=True)
class Gathered:
    pages: dict[int, Page] = field(default_factory=dict)  # by position in the results
    failures: dict[int, WebFetchError] = field(default_factory=dict)


async def gather(
    hits: Sequence[Hit],
    wanted: int,
    read: Callable[[Hit], Awaitable[Page]],
    deadline: float,
    on_page: Callable[[int, Page], Awaitable[None]],
) -> Gathered:
    loop = asyncio.get_running_loop()
    gathered = Gathered()
    candidates = iter(enumerate(hits))
    running: dict[asyncio.Future[Page], tuple[int, float]] = {}  # each one's position, and when it counts as slow
    texts: dict[int, set[str]] = {}
    try:
        while len(gathered.pages) < wanted and loop.time() < deadline:
            not_yet_slow = [slow_at for _, slow_at in running.values() if slow_at > loop.time()]
            for position, hit in islice(candidates, max(0, wanted - len(gathered.pages) - len(not_yet_slow))):
                not_yet_slow.append(loop.time() + _SLOW_SECONDS)
                running[asyncio.ensure_future(read(hit))] = (position, not_yet_slow[-1])
            if not running:
                break
            timeout = min([deadline, *not_yet_slow]) - loop.time()
            done, _ = await asyncio.wait(running, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            for task in sorted(done, key=lambda finished: running[finished]):
                position, _ = running.pop(task)
                try:
                    page = task.result()
                except WebFetchError as error:
                    gathered.failures[position] = error
                    continue
                text = _sentences(page)
                if (original := next((at for at, other in texts.items() if _is_mirror(text, other)), None)) is not None:
                    gathered.failures[position] = Unreadable(f"The same text as result {original + 1}.")
                elif len(gathered.pages) < wanted:
                    gathered.pages[position], texts[position] = page, text
                    await on_page(len(gathered.pages), page)
    finally:
        for task, (position, slow_at) in running.items():
            task.cancel()
            if slow_at <= loop.time():
                gathered.failures[position] = Unreachable("Too slow; web_fetch waits longer.")
    return gathered


def _sentences(page: Page) -> set[str]:
    """Without markup and link targets, in which mirrors differ."""
    text = LINK_TARGET.sub("", page.document.markdown[:_COMPARED_CHARACTERS])
    return {sentence.strip(" #*-") for sentence in re.split(r"[\n。]|\. ", text)}


def _is_mirror(one: set[str], other: set[str]) -> bool:
    return sum(map(len, one & other)) > _MIRROR_SHARE * sum(map(len, one | other))
