"""The part of a page that a call asked for: a section, an outline, excerpts, or the text from an offset."""

from collections.abc import Sequence
from dataclasses import replace

from ..document import Section
from ..retrieval.excerpts import Matches, spans_of
from ..text.markdown import overlapping
from .block import Block
from .outline import outline
from .scope import Scope

_SIZE_FOR_NO_MATCH = 4000
_MIN_SIZE_FOR_HINT = 2000
_DATA_HINT = (
    "This is only a part of the data. `section` gives one whole value, by a JSON Pointer or `key > key`, or "
    "an API's operation, as `GET /path`; `mode: outline` lists them."
)


def write_view(
    block: Block, scope: Scope, matches: Matches | None, offset: int, *, as_outline: bool = False
) -> tuple[str, int]:
    """The reply, and its `next` offset (0 at the end). `matches` is None with no query."""
    block = replace(block, notes=(*block.notes, *scope.notes))
    searched = [(scope.start, scope.end)]
    if as_outline:
        block = block.with_page_notes([], searched)
        with_matches = overlapping(scope.sections, spans_of(matches.best)) if matches else []
        return _outline(block, with_matches or scope.sections, offset)
    if matches and matches.best:
        block = replace(block, notes=(*block.notes, *matches.notes))
        return block.excerpts(matches.best, offset, matches.further, searched)
    if matches:
        return _no_match(block.with_page_notes([], searched), scope, offset)
    if scope.text:
        return block.part(scope.text, offset)
    is_cut = scope.end - scope.start > block.size
    if block.document.is_data and is_cut and not offset and block.size >= _MIN_SIZE_FOR_HINT:
        block = block.with_note(_DATA_HINT)
    return block.stretch(scope.start, scope.end, offset, scope.sections if scope.is_whole else ())


def _outline(block: Block, sections: Sequence[Section], offset: int) -> tuple[str, int]:
    if not sections:
        block = block.with_note(f"The page has no headings. Its text has {len(block.document.markdown)} characters.")
    return block.part(outline(sections), offset)


def _no_match(block: Block, scope: Scope, offset: int) -> tuple[str, int]:
    if len(scope.sections) > 1:
        shown, text = "outline", outline(scope.sections)
    else:
        shown, text = "beginning", scope.text or block.document.markdown[scope.start : scope.end]
    block = block.with_note(
        f"No passage matches the query; try other words, in the page's language. Here is the {shown}."
    )
    block = replace(block, size=min(block.size, _SIZE_FOR_NO_MATCH))
    return block.part(text, offset)
