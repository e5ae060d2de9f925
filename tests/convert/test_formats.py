import io
import zipfile

import pytest

from tests.support import documents, pdfs
from tests.support.client import run_command
from web_fetch_mcp.convert import formats
from web_fetch_mcp.web.sniff import source_of

BYTES = "application/octet-stream"
SECTIONS = [("Wiring", "Connect the float switch."), ("Priming", "先给泵体灌满水。")]


@pytest.mark.parametrize("make", [pdfs.pdf, documents.word, documents.slides, documents.epub])
def test_documents_are_known_by_content_and_have_sections(server, site, make):
    url = site.add("/download", make(SECTIONS), BYTES)
    section = server.fetch(url, section="priming").body
    assert "先给泵体灌满水。" in section
    assert "float switch" not in section
    assert "float switch" in server.fetch(url, query="switches").body


def test_no_browser_is_advised_for_no_content(server, site):
    error = server.fetch(site.add("/", b"", status=204)).error
    assert ("empty" in error, "useBrowser" in error) == (True, False)


def test_a_workbook(server, site):
    url = site.add("/", documents.workbook([["Model", "Flow"], ["P|1", 8.5]]), "text/html")
    assert server.fetch(url, section="Models").body.splitlines()[2:5] == [
        "| Model | Flow |",
        "| --- | --- |",
        "| P\\|1 | 8.5 |",
    ]


def test_a_title_above_a_sheets_columns_does_not_become_its_header(server, site):
    rows = [["Pump report"], [], ["Model", "Flow"], *([f"model{number}x", number] for number in range(300))]
    url = site.add("/", documents.workbook(rows), BYTES)
    assert server.fetch(url).body.startswith("## Models\n\nPump report\n\n| Model | Flow |\n| --- | --- |\n| model0x")
    assert "]\n| Model | Flow |\n" in server.fetch(url, query="model250x").body


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "  \n"])
def test_markdown_with_other_line_ends(server, site, line_end):
    text = "---\ntitle: Pumps\n---\n## Wiring\n\nLeft.\n\n## Priming\n".replace("\n", line_end)
    reply = server.fetch(site.add("/a.md", text, "text/plain"), section="wiring")
    assert (reply.header["title"], reply.body.split()) == ("Pumps", ["##", "Wiring", "Left."])


def zip_bomb():
    with zipfile.ZipFile(io.BytesIO(documents.word(SECTIONS))) as original:
        members = {name: original.read(name) for name in original.namelist()}
    return documents.archive(members | {"word/document.xml": b" " * 300_000_000})


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: documents.word(SECTIONS)[:9000], "damaged or cut short"),
        (lambda: documents.archive({"a.txt": "a"}), "archive"),
        (zip_bomb, "zip bomb"),
        (lambda: documents.bare_workbook(" " * 100_000_000), "zip bomb"),
        (lambda: b"<rss version='2.0'>", "feed"),
    ],
)
def test_a_bad_document_costs_one_call(server, site, make, cause):
    assert cause in server.fetch(site.add("/bad", make(), BYTES)).error
    assert server.fetch(site.add("/good", "fine", "text/plain")).body == "fine"


def test_a_document_past_the_limit_is_refused(start, site):
    server = start(MAX_DOCUMENT_SIZE=20_000, MAX_RESPONSE_SIZE=1000)
    assert "float switch" in server.fetch(site.add("/small", pdfs.pdf(SECTIONS), BYTES)).body
    assert "MAX_DOCUMENT_SIZE" in server.fetch(site.add("/large", documents.word(SECTIONS), BYTES)).error


def test_only_converted_text_is_cut_at_the_limit(monkeypatch):
    monkeypatch.setattr(formats, "MAX_TEXT_LENGTH", 20)
    converted = formats.convert(source_of("https://example.org/", BYTES, documents.word(SECTIONS)))
    assert (len(converted.markdown) <= 20, "cut at 20 characters" in converted.notes[0]) == (True, True)
    text = '{"a": "more than twenty characters"}'
    assert formats.convert(source_of("https://example.org/", "application/json", text.encode())).markdown == text


def test_raw_and_links_of_a_document_come_from_its_text():
    source = source_of("https://example.org/", BYTES, documents.word([("Wiring", "See https://example.org/a.")]))
    content = formats.convert(source)
    assert formats.derive(source, "raw", content) == content
    assert formats.derive(source, "links", content).markdown == "- https://example.org/a\n"


def test_the_links_of_a_pdf_come_with_their_labels(server, site):
    sheet = pdfs.Sheet()
    sheet.column(60, 188, ["The line above the link", "", "The line below, with https://example.org/plain in it"])
    start = sheet.text(60, 200, "Prices are ")
    sheet.text(end := sheet.text(start, 200, "here"), 200, ", in euros.")
    sheet.linkURL("https://example.org/prices", (start - 1, pdfs.HEIGHT - 203, end + 1, pdfs.HEIGHT - 190))
    sheet.linkURL("javascript:alert(1)", (0, 0, 50, 50))
    sheet.text(60, 400, "CANARY", mode=3)
    sheet.linkURL("https://example.org/unseen", (55, pdfs.HEIGHT - 405, 150, pdfs.HEIGHT - 388))
    url = site.add("/a.pdf", sheet.body(), BYTES)
    assert "`mode: links`" in server.fetch(url).header["note"]
    assert server.fetch(url, mode="links").body.splitlines() == [
        "- [here](https://example.org/prices)",
        "- https://example.org/unseen",
        "- https://example.org/plain",
    ]


def test_a_pdf_that_was_too_large_to_store_is_fetched_again_for_its_links(store, site):
    sheet = pdfs.Sheet()
    sheet.text(60, 200, "Prices")
    sheet.linkURL("https://example.org/prices", (55, pdfs.HEIGHT - 205, 100, pdfs.HEIGHT - 188))
    url = site.add("/a.pdf", sheet.body() + b"\n%" + b"-" * 200_000, BYTES, headers={"Cache-Control": "max-age=600"})
    store |= {"CACHE_MAX_SIZE": 2**20}
    run_command(store, "fetch", url)
    assert ("Prices" in run_command(store, "fetch", url).stdout, site.count("/a.pdf")) == (True, 1)
    assert "- [Prices](https://example.org/prices)" in run_command(store, "fetch", url, "--mode", "links").stdout
    assert site.count("/a.pdf") == 2


def test_only_an_empty_web_page_is_worth_a_browser(server, site):
    error = server.fetch(site.add("/a.json", b"", "application/json")).error
    assert ("empty" in error, "useBrowser" in error) == (True, False)
