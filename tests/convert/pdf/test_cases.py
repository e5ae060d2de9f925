"""Small files that other readers get wrong."""

import re
from pathlib import Path

import pytest

from web_fetch_mcp.convert.pdf import read_pdf
from web_fetch_mcp.retrieval.sections import by_name
from web_fetch_mcp.text.pdf_pages import page_notes


def read(name):
    return read_pdf((Path(__file__).parent / "files" / f"{name}.pdf").read_bytes())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pdf-superscript", "The seal lasts 10^6 strokes"),
        ("pdf-sparse-table", "| Parts |  |  | 2,100 |\n| Fitting | 2 | 150 | 300 |"),
        ("pdf-hyphen", "https://example.org/pump-docs/start and"),
        (
            "pdf-code-indent",
            "\n\nSave this as check.py:\n\n```\ndef check():\n    if dry:\n        stop()\n    report()\n",
        ),
        ("pdf-chinese-gaps", "王明 李华 陈小雨 赵一"),
        ("form-ticks", "[x] Seal replaced\n\n[ ] Motor replaced"),
        ("pdf-turned-page", "Page turned to the right holds this sentence."),
        ("pdf-last-column", "Before  After\n\n|  | dev | test | small | dev | test | small |"),
        ("pdf-last-column", "| Ash et al. (2020) | 70.0 | 71.1 | 72.2 | 73.3 | 74.4 | 75.5 |"),
    ],
)
def test_case(name, expected):
    assert expected in read(name).markdown


def test_rows_near_the_edge_of_a_page_stay():
    assert len(re.findall(r"2025-\d\d-\d\d", read("pdf-edge-rows").markdown)) == 100


def test_a_header_row_on_each_page_stays():
    assert read("pdf-repeated-header").markdown.count("| Part | Price | Stock |") == 3


def test_hidden_text_goes_with_a_note():
    document = read("pdf-hidden-text")
    assert document.markdown == "[Page 1]\n\nTighten both screws by hand.\n\n"
    assert page_notes(document.sections) == ["Text that cannot be seen on page 1 is left out."]


def test_a_papers_numbered_heading_is_a_section():
    document = read("pdf-paper")
    section = by_name(document.sections, "II. Conclusion")
    assert re.fullmatch(r"#+ II\. CONCLUSION\n\nI looked [^\n]* order\.\n\n", document.markdown[section.start :])
