"""Word processors' files, presentations and books."""

from pathlib import Path

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.support import documents
from tests.support.documents import run
from web_fetch_mcp.convert.office import read_office
from web_fetch_mcp.errors import Unreadable

FILES = Path(__file__).parent / "files"
RAISED = '<w:vertAlign w:val="superscript"/>'


def field(data):
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
    return begin + '<w:r><w:instrText> FORM </w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'


@pytest.mark.parametrize("kind", ["docx", "doc", "odt", "rtf"])
def test_a_report_reads_the_same_in_every_format(kind):
    document = read_office(documents.report() if kind == "docx" else (FILES / f"report.{kind}").read_bytes())
    assert "\nThe limit is 10^6 m^3 of H_{2}O 水, in steps of 5 μm.\n" in document.markdown
    assert "| P1 | 12 V | 8 |\n| P1 | 24 V | 15 |" in document.markdown
    assert "CANARY" not in document.markdown
    assert document.notes[:2] == ("Left out: hidden text, 1 comment.", "Tracked changes are shown as accepted.")
    assert "NW-4471" in document.markdown or (kind == "rtf" and "headers" in document.notes[2])


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([run("10"), run("-", RAISED), run("3", RAISED), run(" bar")], "10^{-3} bar"),
        ([run("the 2"), run("nd", RAISED), run(" pump"), run("[4]", RAISED)], "the 2nd pump[4]"),
        ([run("10"), "<w:r><w:noBreakHyphen/></w:r>", run("15")], "10-15"),
        ([run("5 "), '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', run("m")], "5 μm"),
        (['<w:r><w:sym w:font="Wingdings 2" w:char="0052"/></w:r>', run("是")], "☑是"),
        (
            [field("<w:checkBox><w:checked/></w:checkBox>"), field('<w:checkBox><w:default w:val="0"/></w:checkBox>')],
            "☑☐",
        ),
        (
            [field('<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList>')],
            "Yes",
        ),
        ([f"<w:r><w:ruby><w:rt>{run('shuǐ')}</w:rt><w:rubyBase>{run('水')}</w:rubyBase></w:ruby></w:r>"], "水(shuǐ)"),
        ([run("shown", '<w:vanish w:val="0"/>'), run("hidden", "<w:vanish/>")], "shown"),
        ([run("90 ", "<w:strike/>"), run("6", "<w:b/>"), run("0", "<w:b/>")], "~~90~~ **60**"),
        ([run(r"a_b * List&lt;T> C:\dir")], r"a_b * List<T> C:\dir"),
        ([run("# no heading")], r"\# no heading"),
    ],
)
def test_text_is_what_word_shows(runs, expected):
    assert read_office(documents.word_with(*runs)).markdown.strip() == expected


def test_a_style_can_hide_text():
    document = docx.Document()
    document.styles.add_style("Base", 1).font.hidden = True
    document.styles.add_style("Derived", 1).base_style = document.styles["Base"]
    document.add_paragraph("Hidden", "Derived")
    document.add_paragraph("Shown", "List Number")
    assert read_office(documents.saved(document.save)).markdown == "1. Shown\n"


def test_a_table_inside_a_cell_leaves_the_outer_rows_whole():
    document = docx.Document()
    table = document.add_table(2, 2)
    table.cell(0, 0).text, table.cell(0, 1).text, table.cell(1, 0).text = "Model", "Parts", "P1"
    inner = table.cell(1, 1).add_table(1, 2)
    inner.cell(0, 0).text, inner.cell(0, 1).text = "seal", "rotor"
    assert read_office(documents.saved(document.save)).markdown.endswith("| P1 | \\| seal \\| rotor \\| |\n")


@pytest.mark.parametrize("kind", ["pptx", "odp"])
def test_each_slide_is_a_section(kind):
    document = read_office(documents.talk() if kind == "pptx" else (FILES / "talk.odp").read_bytes())
    assert document.markdown == (
        "## Slide 1: Plans\n\n- At most 10^6\n\n> Speaker notes: Speak slowly.\n\n"
        "## Slide 2\n\nPlan B\n\n## Slide 4\n\nPlan C\n"
    )
    assert document.notes == ("Left out: 1 hidden slide.",)


def test_a_book_is_read_as_web_pages_are():
    text = '10<sup>6</sup> <a href="1.xhtml">strokes</a><span hidden="">CANARY</span>'
    assert read_office(documents.epub([("Limits", text)])).markdown == "# Limits\n\n10^6 strokes\n\n"


def test_an_encrypted_file_asks_for_an_open_copy():
    with pytest.raises(Unreadable, match="needs a password"):
        read_office((FILES / "encrypted.xlsx").read_bytes())


CODE = ["server:", "  port: 80", "", "\tkey: *a*", "# note"]
FENCED = "```\n" + "\n".join(CODE) + "\n```"


@pytest.mark.parametrize("lines", [CODE, ["\n".join(CODE)]])
@pytest.mark.parametrize(("style", "font"), [(None, "Consolas"), ("代码", None), ("Source Code", None)])
def test_code_in_word_keeps_its_white_space(lines, style, font):
    document = docx.Document()
    if style:
        document.styles.add_style(style, 1)
    for line in lines:
        document.add_paragraph(style=style).add_run(line).font.name = font if line else None
    document.add_paragraph()
    document.add_paragraph("Then run ").add_run("make").font.name = "Consolas"
    assert read_office(documents.saved(document.save)).markdown == f"{FENCED}\n\nThen run make\n"


@pytest.mark.parametrize("kind", ["docx", "doc", "rtf"])
def test_code_reads_the_same_in_every_format(kind):
    document = read_office(documents.listing() if kind == "docx" else (FILES / f"listing.{kind}").read_bytes())
    assert document.markdown == f"Save this:\n\n{FENCED}\n\nThen run make\n\n1. ls\n\n| cd | cd |\n| --- | --- |\n"


def test_code_in_rtf_from_a_mac_keeps_its_white_space():
    body = b"{\\rtf1{\\fonttbl\\f0\\fmodern\\fcharset0 Menlo-Regular;}\n\\f0 if a:\\\n\tb()\\\n\\\n  c()}"
    assert read_office(body).markdown == "```\nif a:\n\tb()\n\n  c()\n```\n"


def test_a_comment_in_another_font_does_not_end_the_code():
    document = docx.Document()
    for code, rest in [("tls:", ""), ("  on: true", " # 开启"), ("tls", " 是必填项。")]:
        line = document.add_paragraph()
        line.add_run(code).font.name = "Consolas"
        line.add_run(rest)
    assert (
        read_office(documents.saved(document.save)).markdown == "```\ntls:\n  on: true # 开启\n```\n\ntls 是必填项。\n"
    )


def test_a_monospaced_heading_item_cell_or_struck_line_is_not_fenced():
    document = docx.Document()
    holders = [document.add_heading("", 1), document.add_paragraph(style="List Number"), document.add_paragraph()]
    holders += [cell.paragraphs[0] for cell in document.add_table(1, 2)._cells]
    for holder in holders:
        holder.add_run("ls").font.name = "Courier New"
    holders[2].runs[0].font.strike = True
    assert read_office(documents.saved(document.save)).markdown.startswith("# ls\n\n1. ls\n\n~~ls~~\n\n| ls | ls |\n")


@pytest.mark.parametrize("has_bullets", [False, True])
def test_code_on_a_slide_keeps_its_white_space(has_bullets):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    box = slide.placeholders[1] if has_bullets else slide.shapes.add_textbox(0, 0, 10**6, 10**6)
    box.text = "\n".join(CODE)
    for line in box.text_frame.paragraphs:
        for part in line.runs:
            part.font.name = "Menlo"
    assert read_office(documents.saved(deck.save)).markdown == f"## Slide 1\n\n{FENCED}\n"


def test_code_in_an_odt_file_keeps_its_white_space():
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "style", "text")
    )
    lines = (line.replace("  ", '<text:s text:c="2"/>').replace("\t", "<text:tab/>") for line in CODE)
    paragraphs = "".join(f'<text:p text:style-name="P">{line}</text:p>' for line in lines)
    content = (
        f'<office:document-content {names}><office:automatic-styles><style:style style:name="P" '
        'style:family="paragraph"><style:text-properties style:font-name="Liberation Mono"/></style:style>'
        f"</office:automatic-styles><office:body><office:text>{paragraphs}</office:text></office:body>"
        "</office:document-content>"
    )
    body = documents.archive({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})
    assert read_office(body).markdown == f"{FENCED}\n"


@pytest.mark.parametrize(
    ("kind", "start", "style", "expected"),
    [
        ("chineseCounting", 1, "Normal", "- 第一条 A\n- 第二条 A\n"),
        ("japaneseCounting", 10, "Heading 1", "# 第十条 A\n\n# 第十一条 A\n"),
        ("chineseCountingThousand", 1009, "Normal", "- 第一千零九条 A\n- 第一千零一十条 A\n"),
        ("ideographTraditional", 1, "Normal", "- 第甲条 A\n- 第乙条 A\n"),
        ("chineseLegalSimplified", 9, "Normal", "- 第玖条 A\n- 第壹拾条 A\n"),
        ("decimal", 1, "Normal", "- 第1条 A\n- 第2条 A\n"),
    ],
)
def test_chinese_list_numbers(kind, start, style, expected):
    document = docx.Document()
    numbering = document.part.numbering_part.element
    level = f'<w:start w:val="{start}"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="第%1条"/>'
    definition = f'<w:abstractNum {nsdecls("w")} w:abstractNumId="99"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
    numbering.insert(0, parse_xml(definition))
    number = numbering.add_num(99).numId
    for _ in range(2):
        document.add_paragraph("A", style)._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = number
    assert read_office(documents.saved(document.save)).markdown == expected
