"""OpenDocument spreadsheets, row by row. Their cells hold the text that is shown."""

import re
from collections.abc import Iterator
from decimal import Decimal

from ..package import Element, Package, attribute, local_name
from ..prepare.marks import Look, struck
from ..prepare.odf import NAMESPACE, Styles, plain_text
from ..table import Merge, Row, cell_text
from .numbers import MIN_DECIMAL, plain, with_minus
from .workbook import MAX_COLUMNS, Reading, Sheet

_OFFICE, _TABLE, _TEXT = map(NAMESPACE.format, ("office", "table", "text"))


def sheets(package: Package, reading: Reading) -> Iterator[Sheet]:
    styles = Styles()
    sheet: Sheet | None = None
    is_skipped, number, column = False, 0, 0
    for element in package.stream("content.xml", "style", "table", "table-column", "table-row"):
        if (name := local_name(element)) == "style":
            styles.add(element)
            continue
        if sheet is None:
            table = element if name == "table" else next(element.iterancestors(f"{_TABLE}table"))
            sheet, number, column = Sheet(attribute(table, "name")), 0, 0
            is_skipped = reading.skips(sheet.name, styles.setting(table, "display") == "false")
        is_hidden = element.get(f"{_TABLE}visibility", "visible") != "visible"
        if name == "table":
            yield sheet
            sheet = None
        elif name == "table-column":
            first, column = column, min(MAX_COLUMNS, column + _count(element, "columns-repeated"))
            sheet.hidden_columns.update(range(first, column) if is_hidden else ())
        elif not is_skipped:
            row, repeats = _row(element, number, sheet, styles, reading), _count(element, "rows-repeated")
            for copy in range(number, number + (repeats if row else 1)):
                if is_hidden:
                    sheet.hidden_rows.add(copy)
                if not reading.add(sheet, copy, row.copy()):
                    yield sheet
                    return
            number += repeats


def _row(element: Element, number: int, sheet: Sheet, styles: Styles, reading: Reading) -> Row:
    row: Row = []
    column = 0
    for cell in element:
        end = min(MAX_COLUMNS, column + _count(cell, "columns-repeated"))
        if len(cell) and cell.tag == f"{_TABLE}table-cell":
            if (comment := cell.find(f"{_OFFICE}annotation")) is not None:
                sheet.comments[number, column] = " ".join(map(plain_text, comment.iter(f"{_TEXT}p")))
            if text := _text(cell, styles, reading):
                text = struck(text) if styles.is_struck(cell) and "~~" not in text else text
                row += [""] * (column - len(row)) + [text] * (end - column)
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height * width > 1:
                sheet.merges.append(Merge(number, column, number + height, min(MAX_COLUMNS, column + width)))
            if address := attribute(next(cell.iter(f"{_TEXT}a"), None), "href"):
                sheet.links[number, column] = address
        column = end
    return row


def _text(cell: Element, styles: Styles, reading: Reading) -> str:
    lines = []
    for child in cell:
        if child.tag != f"{_TEXT}p":
            reading.left_out["drawing"] += local_name(child) != "annotation"
        elif len(child):
            styles.rewrite(child, Look())
            for span in list(filter(styles.is_struck, child.iterchildren(f"{_TEXT}span"))):
                span.text, span[:] = struck(plain_text(span)), []
            lines.append(plain_text(child))
        else:
            lines.append(child.text or "")
    text = cell_text("\n".join(lines))
    if moment := cell.get(f"{_OFFICE}date-value"):  # as for Excel: always ISO 8601
        return moment.replace("T", " ").removesuffix(":00") if ":" in text else moment[:10]
    if (value := cell.get(f"{_OFFICE}value", "")) not in ("", text) and (exact := _unrounded(cell, text, reading.full)):
        return exact
    return with_minus(text) if text and value.startswith("-") else text


def _unrounded(cell: Element, text: str, full: bool) -> str:
    """The stored number, if the text shows it as zero or, for `full`, with any digits lost."""
    shown = re.sub(r"\D", "", text)
    if not shown or (shown.strip("0") and not full):
        return ""
    is_percentage = cell.get(f"{_OFFICE}value-type") == "percentage"
    stored = plain(float(cell.get(f"{_OFFICE}value", 0)) * (100 if is_percentage else 1))
    if re.sub(r"e.*|\D", "", stored).strip("0") in shown:
        return ""
    stored = stored if "e" not in stored or abs(float(stored)) < MIN_DECIMAL else f"{Decimal(stored):f}"
    return f"{stored}%" if is_percentage else f"{stored} {cell.get(f'{_OFFICE}currency', '')}".strip()


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))
