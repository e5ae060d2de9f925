"""XLSX, row by row."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from ..package import Element, Package, attribute, local_name, too_large
from ..prepare.marks import LOWERED, RAISED, Look, struck
from ..table import Merge, Row, cell_text
from .numbers import BUILT_IN, Formatter, formatter, plain
from .workbook import MAX_CELLS, MAX_COLUMNS, MAX_TEXT_LENGTH, Reading, Sheet

_TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d+)")
_SCRIPTS = {"superscript": RAISED, "subscript": LOWERED}


def sheets(package: Package, reading: Reading) -> Iterator[Sheet]:
    main = package.main_part()
    book, parts = package.tree(main), package.relationships(main)
    is_1904 = attribute(book.find("{*}workbookPr"), "date1904") in _TRUE
    formatters = _formatters(package, main, is_1904, reading.full)
    cells = _Cells(_shared_strings(package, main), formatters, _struck_styles(package, main), reading)
    for entry in book.iterfind("{*}sheets/{*}sheet"):
        name, (kind, part) = entry.get("name", ""), parts.get(attribute(entry, "id"), ("", ""))
        if reading.skips(name, entry.get("state", "visible") != "visible"):
            continue
        if kind == "worksheet":
            yield _sheet(package, part, Sheet(name), cells, reading)
            _count_left_out(package, part, reading)
        elif kind == "chartsheet":
            reading.left_out["chart"] += 1


def _sheet(package: Package, part: str, sheet: Sheet, cells: "_Cells", reading: Reading) -> Sheet:
    number = -1
    targets = package.relationships(part)
    for listing in package.related(part, "comments"):
        for comment in islice(package.stream(listing, "comment"), MAX_CELLS):
            text = "".join(piece.text or "" for piece in comment.iter("{*}t")) if reading.full else ""
            sheet.comments[_area(comment.get("ref", "A1"))[:2]] = _unescaped(text)
    for element in package.stream(part, "row", "col", "mergeCell", "hyperlink"):
        is_hidden = element.get("hidden") in _TRUE
        match local_name(element):
            case "row":
                number = max(number + 1, int(element.get("r", 0)) - 1)
                if is_hidden:
                    sheet.hidden_rows.add(number)
                if not reading.add(sheet, number, cells.row(element)):
                    break
            case "col" if is_hidden:
                sheet.hidden_columns.update(
                    range(int(element.get("min", 1)) - 1, min(int(element.get("max", 0)), MAX_COLUMNS))
                )
            case "mergeCell":
                sheet.merges.append(_area(element.get("ref", "")))
            case "hyperlink" if target := targets.get(attribute(element, "id")):
                sheet.links[_area(element.get("ref", ""))[:2]] = target.target
    return sheet


class _Cells:
    def __init__(
        self, strings: list[str], formatters: dict[str, Formatter], struck_styles: set[str], reading: Reading
    ) -> None:
        self._struck_styles = struck_styles
        self._strings = strings
        self._formatters = formatters
        self._reading = reading

    def row(self, element: Element) -> Row:
        row: Row = []
        for cell in element:
            if (address := cell.get("r")) and (column := _column(address.rstrip("0123456789"))) > len(row):
                row += [""] * (column - len(row))
            row.append(self._text(cell) if len(cell) else "")
            # In a cell that is partly struck, the runs say which parts.
            if self._struck_styles and cell.get("s", "0") in self._struck_styles and "~~" not in row[-1]:
                row[-1] = struck(row[-1])
        return row

    def _text(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_rich_text, cell.iterchildren("{*}is")))
        stored = cell[0]
        if not (value := stored.text if stored.tag.endswith("}v") else cell.findtext("{*}v")):
            return "" if kind == "str" else self._formula(cell)
        if kind == "s":
            return self._strings[int(value)]
        if kind == "n":
            write = self._formatters.get(cell.get("s", "0"), plain)
            return value if write is plain and value.isdecimal() else cell_text(write(float(value)))
        if kind == "b":
            return "TRUE" if value in _TRUE else "FALSE"
        if kind == "d":
            return value.replace("T", " ").removesuffix("Z").removesuffix(" 00:00:00")
        return cell_text(_unescaped(value))

    def _formula(self, cell: Element) -> str:
        """Programs that only write workbooks leave the calculation to Excel."""
        if (formula := cell.findtext("{*}f")) is None:
            return ""
        self._reading.formulas_without_value += 1
        return cell_text(f"={formula or '…'}")


def _shared_strings(package: Package, main: str) -> list[str]:
    """Cells refer to these by number."""
    strings: list[str] = []
    length = 0
    for part in package.related(main, "sharedStrings"):
        for item in package.stream(part, "si"):
            strings.append(_rich_text(item))
            if (length := length + len(strings[-1])) > 4 * MAX_TEXT_LENGTH or len(strings) > 2 * MAX_CELLS:
                raise too_large()
    return strings


def _rich_text(holder: Element) -> str:
    """Without the reading aids (`rPh`) of Japanese text."""
    pieces = []
    for child in holder:
        if child.tag.endswith("}t"):
            pieces.append(child.text or "")
        elif child.tag.endswith("}r"):
            script = _SCRIPTS.get(attribute(child.find("{*}rPr/{*}vertAlign"), "val"), "")
            look = Look(script=script, font=attribute(child.find("{*}rPr/{*}rFont"), "val"))
            text = look.shown(child.findtext("{*}t") or "")
            pieces.append(struck(text) if _is_struck(child.find("{*}rPr")) else text)
    return cell_text(_unescaped("".join(pieces)))


def _is_struck(font: Element | None) -> bool:
    strike = None if font is None else font.find("{*}strike")
    return strike is not None and strike.get("val", "1") in _TRUE


def _struck_styles(package: Package, main: str) -> set[str]:
    found: set[str] = set()
    for styles in map(package.tree, package.related(main, "styles")):
        fonts = {str(number) for number, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
        numbered = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        found.update(str(number) for number, style in numbered if style.get("fontId") in fonts)
    return found


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text


def _formatters(package: Package, main: str, is_1904: bool, exact: bool) -> dict[str, Formatter]:
    """By the style numbers that cells give."""
    found: dict[str, Formatter] = {}
    for styles in map(package.tree, package.related(main, "styles")):
        own = {int(entry.get("numFmtId", 0)): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")}
        by_id = {number: formatter(code, is_1904, exact=exact) for number, code in (BUILT_IN | own).items()}
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            found[str(number)] = by_id.get(int(style.get("numFmtId", 0)), plain)
    return found


def _count_left_out(package: Package, part: str, reading: Reading) -> None:
    for drawing in package.related(part, "drawing"):
        reading.left_out["chart"] += len(package.related(drawing, "chart", "chartEx"))
        reading.left_out["picture"] += len(package.related(drawing, "image"))
        shapes = package.tree(drawing).iter("{*}txBody")
        reading.left_out["text shape"] += sum(any(text.text for text in shape.iter("{*}t")) for shape in shapes)


def _area(reference: str) -> Merge:
    corners = [(int(row) - 1, _column(letters)) for letters, row in _ADDRESS.findall(reference)]
    return Merge(*corners[0], corners[-1][0] + 1, corners[-1][1] + 1)


@cache
def _column(letters: str) -> int:
    """From 0."""
    number = 0
    for letter in letters.strip("$").upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    if number > MAX_COLUMNS:
        raise ValueError("no such column")
    return number - 1
