"""Several pages in one reply, sharing one size."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from ..errors import BadInput
from .frontmatter import BOUNDARY_BYTES, bounded

_MIN_SHARE = 400  # bytes for one page


def share_out(writers: Sequence[Callable[[int], str]], room: int) -> tuple[str, list[int]]:
    """The blocks, each inside a boundary, and which writers have one. What a short one leaves goes to the others."""
    writers = writers[: max(1, room // _MIN_SHARE)]
    room -= BOUNDARY_BYTES * len(writers)
    blocks: dict[int, str] = {}
    needs = {}
    for number, write in enumerate(writers):
        with suppress(BadInput):  # its header alone is too long
            needs[number] = len(write(room).encode())
    for done, number in enumerate(sorted(needs, key=needs.__getitem__)):
        with suppress(BadInput):
            blocks[number] = writers[number](room // (len(needs) - done))
            room -= len(blocks[number].encode())
    return bounded([blocks[number] for number in sorted(blocks)]), sorted(blocks)
