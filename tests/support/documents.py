"""Documents, made by the libraries that people make them with."""

import io
import zipfile

import docx
import openpyxl
import pptx
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def word(sections):
    document = docx.Document()
    for heading, text in sections:
        document.add_heading(heading, 1)
        document.add_paragraph(text)
    return saved(document.save)


def word_with(*runs):
    """One paragraph, from the XML of its runs."""
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{''.join(runs)}</w:p>"))
    return saved(document.save)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def listing():
    """What LibreOffice saved again as tests/convert/office/files/listing.*."""
    document = docx.Document()
    document.add_paragraph("Save this:")
    for line in ["server:", "  port: 80", "", "\tkey: *a*", "# note", ""]:
        document.add_paragraph().add_run(line).font.name = "Courier New"
    document.add_paragraph("Then run ").add_run("make").font.name = "Courier New"
    document.add_paragraph(style="List Number").add_run("ls").font.name = "Courier New"
    for cell in document.add_table(1, 2)._cells:
        cell.paragraphs[0].add_run("cd").font.name = "Courier New"
    return saved(document.save)


def report():
    """What LibreOffice saved again as tests/convert/office/files/report.*."""
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Reference NW-4471"
    document.add_heading("Wiring", 1)
    line = document.add_paragraph("The limit is 10")
    line.add_run("6").font.superscript = True
    line.add_run(" m")
    line.add_run("3").font.superscript = True
    line.add_run(" of H")
    line.add_run("2").font.subscript = True
    line.add_run("O 水, in steps of 5 ")
    line.add_run("m").font.name = "Symbol"
    line.add_run("m.")
    line.add_run(" CANARY").font.hidden = True
    deleted = f'<w:del {nsdecls("w")} w:id="1" w:author="a"><w:r><w:delText>CANARY</w:delText></w:r></w:del>'
    line._p.append(parse_xml(deleted))
    document.add_comment(line.runs[0], "CANARY", author="a")
    table = document.add_table(3, 3)
    for cell, text in zip(table._cells, ["Model", "Supply", "Flow", "P1", "12 V", "8", "", "24 V", "15"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    return saved(document.save)


def talk():
    """What LibreOffice saved again as tests/convert/office/files/talk.*."""
    deck = pptx.Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text, first.placeholders[1].text = "Plans", "At most 10"
    raised = first.placeholders[1].text_frame.paragraphs[0].add_run()
    raised.text = "6"
    raised.font._rPr.set("baseline", "30000")
    first.notes_slide.notes_text_frame.text = "Speak slowly."
    for text in ("Plan B", "CANARY", "Plan C"):
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 10**6, 10**6).text = text
    deck.slides[2].element.set("show", "0")
    return saved(deck.save)


def statistics():
    """What LibreOffice saved again as tests/convert/office/files/statistics.*."""
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet("产量")
        for area, text in {
            "A1:E1": "各地区产量",
            "A3:A4": "地区",
            "B3:C3": "2024",
            "D3:E3": "2025",
            "A5:A6": "北京",
        }.items():
            sheet.merge_range(area, text)
        sheet.write("E2", "单位：万吨")
        sheet.write_row("B4", ["H1", "H2", "H1", "H2", "CANARY"])
        for cell, value, code in [
            ("B5", -250, "0.00;[Red]0.00"),
            ("C5", 0.155, "0.0%"),
            ("D5", 46086, 31),
            ("E5", 7, "000"),
        ]:
            sheet.write(cell, value, book.add_format({"num_format": code}))
        sheet.write_rich_string("B6", "10", book.add_format({"font_script": 1}), "6")
        sheet.write_url("C6", "https://example.org/x", string="a|b")
        sheet.write_row("D6", [True, 0.1 + 0.2])
        sheet.write_comment("E6", "A remark.")
        sheet.write("A7", "CANARY")
        sheet.set_row(6, options={"hidden": True})
        sheet.set_column("F:F", options={"hidden": True})
        secret = book.add_worksheet("Draft")
        secret.write("A1", "CANARY")
        secret.hide()
    return file.getvalue()


def prices():
    """What LibreOffice saved again as tests/convert/office/files/prices.*."""
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet("Prices")
        struck, cents = book.add_format({"font_strikeout": True}), book.add_format({"num_format": "0.00"})
        sheet.write_column("A1", ["Model", "P1"])
        sheet.write_column("B1", ["Price"])
        sheet.write("B2", 0.00004, cents)
        sheet.write_row("A3", ["P2", 90], struck)
        sheet.write_rich_string("A4", struck, "P3", " P4")
        sheet.write("B4", 2.675, cents)
    return file.getvalue()


def bare_workbook(sheet_data, shared=""):
    """An XLSX file from the XML of its rows, and one shared string."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    with zipfile.ZipFile(io.BytesIO(saved(_one_string))) as original:
        members = {name: original.read(name) for name in original.namelist()}
    members["xl/worksheets/sheet1.xml"] = f'<worksheet xmlns="{main}"><sheetData>{sheet_data}</sheetData></worksheet>'
    return archive(members | {"xl/sharedStrings.xml": f'<sst xmlns="{main}"><si><t>{shared}</t></si></sst>'})


def _one_string(file):
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("S").write("A1", "text")


def workbook(rows):
    book = openpyxl.Workbook()
    book.active.title = "Models"
    for row in rows:
        book.active.append(row)
    book.create_sheet("Notes").append(["None yet"])
    return saved(book.save)


def slides(sections):
    deck = pptx.Presentation()
    for heading, text in sections:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = heading, text
    return saved(deck.save)


def archive(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return file.getvalue()


def epub(sections):
    numbers = range(len(sections))
    manifest = "".join(f'<item id="c{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>',
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf" version="3.0"><metadata/>'
            f"<manifest>{manifest}</manifest><spine>{spine}</spine></package>",
        }
        | {
            f"{n}.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body><h1>{heading}</h1><p>{text}</p></body></html>'
            for n, (heading, text) in enumerate(sections)
        }
    )
