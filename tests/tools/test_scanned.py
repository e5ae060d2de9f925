"""Scans and pictures of PDFs, through the tools. OCR runs the real models."""

import io
import re

import pytest

from tests.support import pdfs
from tests.support.client import over_stdio

WORDS = ("bronze impeller", "rubber gasket", "copper terminal")
PDF = "application/pdf"
needs_font = pytest.mark.skipif(not pdfs.SCAN_FONT.exists(), reason="needs the package fonts-wqy-microhei")


def scanned(words):
    return pdfs.scan([f"Replace the {words} each spring."], (900, 300))


@pytest.fixture
def without(start, tmp_path):
    def server(module):
        (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.modules[{module!r}] = None")
        return start(PYTHONPATH=tmp_path)

    return server


@needs_font
def test_the_pages_asked_for_are_recognised_marked_cached_and_indexed(store, site):
    first, *others = map(scanned, WORDS)
    first.save(file := io.BytesIO(), "PDF", save_all=True, append_images=others, resolution=150)
    url, store = site.add("/scan.pdf", file.getvalue(), PDF), store | {"FETCH_TIMEOUT": 48_000}
    with over_stdio(store) as server:
        second = server.fetch(f"{url}#page=2")
        assert ("[Page 2: OCR]" in second.body, WORDS[1] in second.body) == (True, True)
        assert second.header["note"] == "The text of page 2 comes from OCR, which can misread letters and digits."
        assert [bool(server.call("web_recall", query=words).pages) for words in WORDS] == [False, True, False]
        assert all(words in server.fetch(url, mode="full").body for words in WORDS)
        image = site.add("/note.png", pdfs.encoded(first), "image/png")
        assert WORDS[0] in server.fetch(image, mode="full").body
    with over_stdio(store | {"FETCH_TIMEOUT": 1}) as hurried:  # there is no time to recognise anything again
        assert WORDS[2] in hurried.fetch(url).body
    assert site.count("/scan.pdf") == 1


def test_without_the_extra_a_scan_names_the_install_command_and_the_screenshot(without, site):
    server, mixed = without("rapidocr"), site.add("/mixed.pdf", pdfs.pdf([("Wiring", "Connect it."), None]), PDF)
    for url in (site.add("/scan.pdf", pdfs.pdf([None]), PDF), f"{mixed}#page=2"):
        assert all(part in server.fetch(url).error for part in ("[ocr]", "mode: screenshot"))
        assert server.fetch(url, mode="screenshot").images
    reply = server.fetch(mixed)
    assert ("Connect it." in reply.body, "[ocr]" in reply.header["note"]) == (True, True)


def test_a_pdfs_pages_are_shown_with_no_browser(without, site):
    server = without("playwright")
    url = site.add("/manual", pdfs.pdf([(title, "Some text.") for title in ("Wiring", "Priming", "Faults")]), PDF)
    second = server.fetch(f"{url}#page=2", mode="screenshot")
    assert (second.header["note"][:11], second.header["next"], len(second.images)) == ("Page 2 of 3", 1, 1)
    for last in (
        server.fetch(f"{url}#page=2", mode="screenshot", offset=1),
        server.fetch(url, mode="screenshot", section="Faults"),
    ):
        assert (last.header["note"][:11], "next" in last.header) == ("Page 3 of 3", False)
    assert "[browser]" in server.fetch(site.add("/", "<p>A page.</p>"), mode="screenshot").error


@needs_font
def test_recognising_a_page_moves_no_offset_that_was_given(start, site):
    server = start(FETCH_TIMEOUT=48_000)
    url = site.add("/mixed.pdf", pdfs.pdf([None, ("Wiring", "Connect it."), ("Faults", "Call the zebra.")]), PDF)
    excerpt = server.fetch(f"{url}#page=3", query="zebra").body
    assert "OCR" in server.fetch(f"{url}#page=1").body
    offset, passage = re.fullmatch(r"\[offset (\d+).*?\n(.*)", excerpt, re.S).groups()
    assert server.fetch(url, offset=offset).body.startswith(passage.strip())


def test_a_cover_among_pages_of_text_is_not_recognised_unasked(server, site):
    reply = server.fetch(site.add("/report.pdf", pdfs.pdf([None, *[("Wiring", "Connect it.")] * 12]), PDF))
    assert ("OCR" in reply.body, "`#page=1`" in reply.header["note"]) == (False, True)
