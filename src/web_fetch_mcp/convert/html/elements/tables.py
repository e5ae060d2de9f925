"""Tables of data become pipe tables, and tables that only lay out a page become ordinary blocks."""

import re

from turbohtml import Element

from ..dom import Dom, child_elements
from . import marks

MAX_REPEATED_LENGTH = 200  # characters of a spanning cell that are written again in each row that it covers
MAX_UNHEADED_CELL_LENGTH = 600
_SLOTS_PER_CELL = 20  # spans that would make more than this of a table are ignored

_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th", "caption")
_PLACES = {"thead": -1, "tfoot": 1}
_ARIA_TAGS = {"table": "table", "grid": "table", "rowgroup": "tbody", "row": "tr"}
_ARIA_TAGS |= {"cell": "td", "gridcell": "td", "rowheader": "th", "columnheader": "th"}
_FENCE = re.compile(rf"{marks.CODE}(`{{3,}})[\w+#.-]*{marks.CODE}\n(.*?)\n[ >]*{marks.CODE}\1{marks.CODE}", re.DOTALL)
_CODE_LINE = re.compile(f"{marks.CODE}(.*){marks.CODE}")
_BREAKS = re.compile(r"(?<! ) *\n(?:\s|\\\n)*")


def adopt_aria_tables(dom: Dom) -> None:
    for table in dom.select("div[role=table], div[role=grid]"):
        for part in [table, *table.select("[role]")] if table.tag == "div" else []:
            part.tag = _ARIA_TAGS.get(part.attr("role") or "", part.tag)


def rows_of(table: Element) -> list[list[Element]]:
    """The cells of each row, for a table that holds no other."""
    rows = list(table.iter_elements("tr"))
    if any(part.tag in ("thead", "tfoot") for part in child_elements(table)):  # drawn first and last, wherever they are
        rows.sort(key=lambda row: _PLACES.get(row.parent.tag, 0) if isinstance(row.parent, Element) else 0)
    return [[cell for cell in child_elements(row) if cell.tag in ("td", "th")] for row in rows]


def holds_data(table: Element) -> bool:
    if table.attr("role") in ("presentation", "none") or table.select_one("h1"):
        return False
    if inner := table.select_one("table"):  # a plain table inside a cell does not make a layout of a headed one
        first_row = child_elements(table.select_one("tr") or table)
        return sum(cell.tag == "th" for cell in first_row) > 1 and not inner.select_one("table")
    rows = [row for row in rows_of(table) if row]
    if len(rows) < 2 or max(map(len, rows)) < 2:
        return False
    if sum(cell.tag == "th" for cell in rows[0]) > 1 or all(row[0].tag == "th" for row in rows):
        return True
    texts = [[cell.text.strip() for cell in row] for row in rows]
    is_grid = sum(sum(map(bool, row)) > 1 for row in texts) > 1
    is_long = any(len(text) > MAX_UNHEADED_CELL_LENGTH for row in texts for text in row)
    return is_grid and not is_long and not table.select_one("h2, h3, pre, blockquote")


def dissolve_layout_tables(dom: Dom) -> None:
    """Afterwards no table holds another, a heading or a caption."""
    for table in dom.select("table"):
        if table.tag != "table":
            continue
        if holds_data(table):
            for inner in table.select("table"):
                _dissolve(inner)
            for heading in table.select("h1, h2, h3, h4, h5, h6"):
                heading.tag = "p"
            for caption in table.select("caption"):
                caption.tag = "p"
                table.insert_before(caption)
        else:
            _dissolve(table)


def _dissolve(table: Element) -> None:
    parts = [table]
    for part in parts:
        parts += [child for child in child_elements(part) if child.tag in _PARTS]
        is_brief = part.tag in ("td", "th") and not part.select_one("p, div, br, table, pre, ul, ol, h1, h2, h3, h4")
        part.tag = "label" if is_brief else "div"  # the brief cells of a row share a line


class TableWriter:
    """The renderer hands over each cell's Markdown, and then asks for the table."""

    def __init__(self) -> None:
        self._cells: dict[Element, str] = {}

    def cell(self, cell: Element, content: str) -> str:
        if "\n" in content:
            content = _BREAKS.sub("<br>", _FENCE.sub(_code_in_cell, content).removeprefix("\\\n").strip())
        self._cells[cell] = marks.SECTION.sub("", content).replace("|", "\\|")
        return ""

    def table(self, table: Element, stray: str) -> str:
        rows = [row for row in rows_of(table) if row]
        grid = [row for row in self._grid(rows) if any(row.values())]
        columns = sorted({column for row in grid for column, text in row.items() if text})
        if not columns:
            return stray
        if len(grid) * len(columns) > _SLOTS_PER_CELL * sum(map(len, rows)):  # too ragged to fill in
            lines = [list(row.values()) for row in grid]
        else:
            lines = [[row.get(column, "") for column in columns] for row in grid]
        if _is_key_and_value(rows):
            lines.insert(0, [""] * len(lines[0]))
        lines.insert(1, ["---"] * len(lines[0]))
        return "\n".join(f"| {' | '.join(line)} |" for line in lines) + (f"\n\n{stray}" if stray else "")

    def _grid(self, rows: list[list[Element]]) -> list[dict[int, str]]:
        grid: list[dict[int, str]] = [{} for _ in rows]
        spare = _SLOTS_PER_CELL * sum(map(len, rows))
        for top, row in enumerate(rows):
            column = 0
            for cell in row:
                while column in grid[top]:
                    column += 1
                text = grid[top][column] = self._cells.get(cell, "")
                height, width = _span(cell, "rowspan", len(rows) - top), _span(cell, "colspan", 1000)
                if 1 < height * width <= spare:
                    spare -= height * width
                    again = text if len(text) <= MAX_REPEATED_LENGTH else "(as above)"
                    # A header names each column under it, but a title across the whole table is said once.
                    across = again if cell.tag == "th" and len(row) > 1 else ""
                    for covered in grid[top : top + height]:
                        covered.setdefault(column, again)
                        covered.update(dict.fromkeys(range(column + 1, column + width), across))
        return grid


def _span(cell: Element, name: str, most: int) -> int:
    value = (cell.attr(name) or "").strip()
    if not value.isdecimal():
        return 1
    return min(int(value[:9]), most) or (most if name == "rowspan" else 1)


def _is_key_and_value(rows: list[list[Element]]) -> bool:
    """Its first row is data like the others, and must not pass for a header."""
    first = rows[0]
    if len(first) != 2 or first[1].tag == "th" or first[1].closest("thead") or first[1].select_one("b, strong"):
        return False
    return len(rows) < 2 or first[0].tag == rows[1][0].tag


def _code_in_cell(block: re.Match[str]) -> str:
    return "\n".join(marks.code_span(line) for line in _CODE_LINE.findall(block[2]) if line.strip())
