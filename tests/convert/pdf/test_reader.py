import io
import pickle
import random

import pytest
from PIL import Image

from tests.support.pdfs import Sheet, pdf
from tests.support.site import PROSE
from web_fetch_mcp.convert.pdf import (
    ScannedPdf,
    page_picture,
    read_part,
    read_pdf,
    reader,
    with_recognised,
)
from web_fetch_mcp.errors import BadInput, Unreadable
from web_fetch_mcp.retrieval.sections import by_fragment, by_name
from web_fetch_mcp.text.pdf_pages import page_notes, pages_in

WIRING, PRIMING = ("Wiring", "Connect the float switch."), ("Priming", "先给泵体灌满水。")


def text_of(document, section):
    return document.markdown[section.start : section.end]


def notes_of(document):
    return page_notes(pages_in(document.sections))


def test_pages_and_sections_through_the_server(server, site):
    url = site.add("/download", pdf([WIRING, PRIMING]), "application/octet-stream")
    reply = server.fetch(f"{url}#page=2&zoom=100")
    assert reply.body.rstrip() == "[Page 2]\n\n# Priming\n\n先给泵体灌满水。"
    assert reply.header["title"] == "Pump manual"
    assert "float" not in server.fetch(url, section="priming").body
    assert "Page 2" in server.fetch(url, query="灌满").body.splitlines()[0]


def test_a_500_page_pdf(server, site):
    pages = [(f"Part {number}", *(f"{PROSE[:70]} {number}.{line}" for line in range(40))) for number in range(1, 501)]
    assert "500.39" in server.fetch(site.add("/", pdf(pages), "application/pdf") + "#page=500").body


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: pdf([None]), "scanned"),
        (lambda: pdf([WIRING], password="secret"), "encrypted"),
        (lambda: pdf([WIRING])[:900], "damaged or cut short"),
        (lambda: pdf([("", "")]), "blank"),
    ],
)
def test_a_file_with_no_text_names_the_cause(make, cause):
    with pytest.raises(Unreadable, match=cause):
        read_pdf(make())


def test_damage_gives_text_or_an_error_of_ours():
    sheet = Sheet(pageCompression=0)
    sheet.heading(100, "Parts")
    sheet.cells((63, 163), 140, [("Seal", "2"), ("Hose", "1"), ("Fuse", "5")])
    sheet.grid([60, 160, 260], [713, 698, 684, 670])
    body, chance, outcomes = sheet.body(), random.Random(1), set()
    for _ in range(300):
        damaged = bytearray(body)
        for _ in range(6):
            damaged[chance.randrange(len(body))] = chance.choice(b"0123456789-. /[(")
        try:
            outcomes.add(type(read_pdf(bytes(damaged)).markdown))
        except Unreadable:
            outcomes.add(Unreadable)
    assert outcomes == {str, Unreadable}


def test_a_page_of_500000_glyphs_is_cut_with_a_note():
    sheet = Sheet()
    sheet.setPageSize((4000, 6000))
    for row in range(1000):
        sheet.text(10, 830 - 5.9 * row, f"pump {row:04} " * 50, size=5)
    document = read_pdf(sheet.body())
    assert len(document.markdown) < 110_000
    assert notes_of(document) == ["The text of page 1 is past the limit for one page, and is cut short."]


@pytest.mark.parametrize(("limit", "value"), [("MAX_PAGES", 2), ("MAX_SPANS", 3)])
def test_a_long_file_is_cut_with_a_note(monkeypatch, limit, value):
    monkeypatch.setattr(reader, limit, value)
    assert read_pdf(pdf([WIRING] * 3)).notes == ("Only the first 2 of 3 pages were read.",)


def test_some_pages_alone():
    body = pdf([WIRING, PRIMING, None])
    assert read_pdf(body, pages=range(2, 3)).markdown == "[Page 2]\n\n# Priming\n\n先给泵体灌满水。\n\n"
    with pytest.raises(BadInput, match="has 3 pages"):
        read_pdf(body, pages=range(4, 5))


def test_recognised_text_takes_the_place_of_a_scan():
    document = read_pdf(pdf([WIRING, None, None, PRIMING, None]))
    assert list(document.scanned_pages) == [2, 3, 5]
    assert notes_of(document)[0] == "Scans or pictures, whose text is not read: pages 2-3, 5."
    filled = with_recognised(document, {3: "Use thick cable."})
    assert text_of(filled, by_fragment(filled.sections, "page=3")) == "[Page 3: OCR]\n\nUse thick cable.\n\n"
    assert "thick cable" in text_of(filled, by_name(filled.sections, "Wiring"))
    assert text_of(filled, by_name(filled.sections, "Priming")).startswith("# Priming")
    assert "page 3 comes from OCR" in notes_of(filled)[0]
    assert "pages 2, 5. web_fetch with `#page=2`" in " ".join(notes_of(filled))


def test_a_file_of_scans_hands_over_its_pages():
    with pytest.raises(ScannedPdf) as caught:
        read_pdf(pdf([None, None]))
    filled = with_recognised(pickle.loads(pickle.dumps(caught.value)).document, {1: "# Wiring\n\nText.", 2: ""})
    assert filled.markdown == "[Page 1: OCR]\n\n# Wiring\n\nText.\n\n[Page 2: OCR]\n\n"
    assert [section.title for section in filled.sections] == ["Page 1", "Wiring", "Page 2"]
    assert len(notes_of(filled)) == 1


def test_a_scan_with_a_stamp_still_needs_ocr():
    sheet = Sheet()
    sheet.picture()
    sheet.text(400, 820, "Scanned on 3 May")
    assert list(read_pdf(sheet.body()).scanned_pages) == [1]


def test_a_picture_of_a_page():
    picture, count = page_picture(pdf([WIRING, None]), 1)
    image = Image.open(io.BytesIO(picture.data))
    assert (count, picture.media_type, image.height) == (2, "image/jpeg", 1568)
    assert image.convert("L").crop((100, 230, 300, 270)).getextrema()[0] < 50  # the heading
    with pytest.raises(BadInput, match="no page 3"):
        page_picture(pdf([WIRING, None]), 3)


def test_only_the_pages_around_a_part_are_read():
    body = pdf([(f"Step {number}", "Turn the screw.") for number in range(1, 61)])
    for name, fragment in ((None, "page=30"), ("step 30", ""), ("pages 30-31", "")):
        text = read_part(body, name, fragment).markdown
        assert ("Step 30" in text, "Step 40" in text) == (True, False)
    assert [read_part(body, *part) for part in (("Wiring", ""), (None, "page=61"), (None, "top"))] == [None] * 3


def test_a_figure_gets_a_note_and_a_logo_or_a_banner_does_not():
    sheet = Sheet()
    for width, height in [(80, 80), (400, 300), (595, 70)]:
        sheet.text(60, 200, f"A picture {width} points wide.")
        sheet.drawInlineImage(Image.effect_noise((20, 20), 60), 0, 100, width, height)
        sheet.showPage()
    (note,) = notes_of(read_pdf(sheet.body()))
    assert note.startswith("Pictures on page 2 are not read; web_fetch with `mode: screenshot` and `#page=2`")


def test_comments_get_a_note():
    sheet = Sheet()
    sheet.text(60, 200, "The price is 90.")
    sheet.textAnnotation("It should be 80.", (60, 600, 80, 620))
    assert notes_of(read_pdf(sheet.body())) == ["Comments on page 1 are left out."]
