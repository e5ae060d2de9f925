"""Documents, made by the libraries that people make them with."""

import io
import zipfile

import docx
import openpyxl
import pptx
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def pdf(pages, password=None):
    """Each page is a heading and lines, or None for a scan."""
    canvas = Canvas(file := io.BytesIO(), encrypt=password)
    canvas.setTitle("Pump manual")
    for number, page in enumerate(pages):
        if page is None:
            canvas.drawImage(ImageReader(Image.effect_noise((200, 200), 60)), 50, 400)
        else:
            heading, *lines = page
            canvas.bookmarkPage(str(number))
            canvas.addOutlineEntry(heading, str(number))
            canvas.setFont("Helvetica-Bold", 18)
            canvas.drawString(60, 700, heading)
            for row, line in enumerate(lines):
                canvas.setFont("Helvetica" if line.isascii() else "STSong-Light", 10)
                canvas.drawString(60, 670 - 13 * row, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def word(sections):
    document = docx.Document()
    for heading, text in sections:
        document.add_heading(heading, 1)
        document.add_paragraph(text)
    return saved(document.save)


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


def picture(size, kind="PNG"):
    return saved(lambda file: Image.effect_noise(size, 80).save(file, kind))
