"""anydoc's document model as Markdown. Its own writer leaves merged cells empty, and puts escapes into the text."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

import anydoc

from ...text.invisible import strip_invisible
from ...text.markdown import link
from ...text.wording import counted
from .code_blocks import CodeReader, code_block
from .prepare.code import TAB
from .prepare.counting import write_chinese_numbers
from .prepare.marks import SLIDE, Prepared, write_scripts
from .table import Merge, cell_text, write_grid

_FALSE_OPENING = re.compile(r"^(?=#{1,6}\s|```|~~~|[-=]{3,}\s*$)", re.M)
_BLOCK_MARKS = re.compile(r"^#+ |^\|(?: (?:---)? \|)++$", re.M)  # of a heading or a table inside a cell
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9}
_ROMAN |= {"v": 5, "iv": 4, "i": 1}


def render(document: anydoc.Document, prepared: Prepared) -> tuple[str, list[str]]:
    """The Markdown, and notes on what it lacks."""
    writer = _Writer(document, CodeReader(prepared.stand_ins))
    footnotes = [f"[^{writer.note_numbers[note.id]}]: {writer.blocks(note.blocks)}" for note in document.notes]
    parts = [*prepared.above, writer.blocks(document.blocks), *footnotes, *prepared.below]
    text = "\n\n".join(filter(None, parts)).translate(prepared.stand_ins).replace(TAB, "\t")
    pictures = f"The document has {counted(writer.pictures, 'picture')}, not shown here."
    return f"{strip_invisible(write_scripts(write_chinese_numbers(text)))}\n", [pictures] if writer.pictures else []


class _Writer:
    def __init__(self, document: anydoc.Document, code: CodeReader) -> None:
        self._code = code
        self.note_numbers = {note.id: number for number, note in enumerate(document.notes, 1)}
        self.pictures = 0
        self._in_slides = False

    def blocks(self, blocks: Iterable[anydoc.Block], gap: str = "\n\n", *, fences: bool = True) -> str:
        written: list[str] = []
        untitled = None  # the place of the current slide's heading, until its title comes
        for kind, text in self._written(blocks, fences):
            if text.lstrip("#*- ").startswith(SLIDE):
                self._in_slides, untitled = True, len(written)
                written.append(f"## Slide {re.sub('[^0-9]', '', text)}")
            elif untitled is not None and text and kind == "heading":
                written[untitled] += f": {text.lstrip('#').strip()}"
                untitled = None
            elif text:
                written.append(text)
        return gap.join(written)

    def _written(self, blocks: Iterable[anydoc.Block], fences: bool) -> Iterator[tuple[str, str]]:
        """The kind and the text of each block. Neighbouring lines of code become one block."""
        for is_code, run in groupby(blocks, lambda block: fences and self._code.is_code(block)):
            if is_code:
                yield "code_block", code_block("\n".join(map(self._code.text, run)))
            else:
                yield from ((block.kind, self._block(block)) for block in run)

    def _block(self, block: anydoc.Block) -> str:
        match block.kind:
            case "heading":
                title = " ".join(self._inlines(block.content or [], emphasis=False).split())
                return title and f"{'#' * (block.level or 1)} {title}"
            case "paragraph":
                return _FALSE_OPENING.sub(r"\\", self._inlines(block.content or []).replace(TAB, " ").strip())
            case "list" if block.list:
                return "\n".join(self._items(block.list))
            case "table" if block.table:
                return self._table(block.table)
            case "block_quote" if text := self.blocks(block.blocks or []):
                return re.sub(r"(?m)^", "> ", f"Speaker notes: {text}" if self._in_slides else text)
            case "code_block" if block.text:
                return code_block(block.text, block.lang or "")
            case "math":
                return f"$${block.text}$$"
            case "rule":
                return "---"
        return ""

    def _items(self, listing: anydoc.List) -> Iterator[str]:
        for number, item in enumerate(listing.items, listing.start):
            may_hold_code = len(item.blocks) > 1 and not self._code.is_code(item.blocks[0])
            if text := self.blocks(item.blocks, "\n", fences=may_hold_code):
                label = item.marker_label or _label(listing.marker, number)
                # Markdown has only bullets and numbers. Other labels stay as text, since the document refers to them.
                marker, label = (label, "") if re.fullmatch(r"-|\d+[.)]", label) else ("-", f"{label} ")
                yield f"{marker} {label}{text}".replace("\n", "\n" + " " * (len(marker) + 1))

    def _table(self, table: anydoc.Table) -> str:
        grid = [[slot.cell for slot in row] for row in table.grid]
        cells = [cell for row in grid for cell in row if cell]
        holds_tables = any(block.kind == "table" for cell in cells for block in cell.blocks)
        is_frame = len(cells) == 1 or (holds_tables and len(cells) in (len(grid), len(grid[0])))  # one row or column
        if table.kind == "layout" or is_frame:
            return self.blocks(block for cell in cells for block in cell.blocks)
        rows = [[cell_text(self._cell(cell)) if cell else "" for cell in row] for row in grid]
        merges = [
            Merge(top, left, top + cell.row_span, left + cell.col_span)
            for top, row in enumerate(grid)
            for left, cell in enumerate(row)
            if cell and cell.row_span * cell.col_span > 1
        ]
        return "".join(write_grid(rows, merges)).rstrip()

    def _cell(self, cell: anydoc.Cell) -> str:
        """A cell that is all bold is only styled, as headers and totals are."""
        text = _BLOCK_MARKS.sub("", self.blocks(cell.blocks, fences=False))
        return re.sub(r"(?m)^\*\*((?:(?!\*\*).)+)\*\*$", r"\1", text)

    def _inlines(self, inlines: Iterable[anydoc.Inline], *, emphasis: bool = True) -> str:
        written = []
        for delimiter, run in groupby(inlines, lambda inline: _delimiter(inline.style, emphasis)):
            text = "".join(self._inline(inline, emphasis) for inline in run)
            if delimiter and re.search(r"\w", text):
                text = text.replace(text.strip(), f"{delimiter}{text.strip()}{delimiter[::-1]}", 1)
            written.append(text)
        return "".join(written)

    def _inline(self, inline: anydoc.Inline, emphasis: bool) -> str:
        match inline.kind:
            case "link":
                label, target = self._inlines(inline.content or [], emphasis=emphasis), inline.target
                is_followable = target and target.value.startswith(("http://", "https://", "mailto:"))
                return link(label, target.value.replace(" ", "%20")) if target and is_followable and label else label
            case "image":
                self.pictures += 1
                return f"[Picture: {' '.join(inline.alt.split())}]" if inline.alt else ""
            case "note_ref":
                return f"[^{self.note_numbers.get(inline.note_id or '', '?')}]"
            case "line_break":
                return "\n"
            case "math":
                return f"${inline.text}$"
            case "checkbox":
                return "[x] " if inline.checked else "[ ] "
        return self._code.plain(inline)


def _delimiter(style: anydoc.Style | None, emphasis: bool) -> str:
    """Struck text keeps its mark everywhere, since that changes what it says."""
    if not style:
        return ""
    return "~~" * style.strike + ("**" * style.bold + "*" * style.italic) * emphasis + "`" * style.code


def _label(marker: str, number: int) -> str:
    if marker == "bullet":
        return "-"
    label = str(number)
    if marker.endswith("alpha") and 0 < number < 4000:
        label = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif marker.endswith("roman") and 0 < number < 4000:
        label = ""
        for letters, value in _ROMAN.items():
            count, number = divmod(number, value)
            label += letters * count
    return f"{label.upper() if marker.startswith('upper') else label}."
