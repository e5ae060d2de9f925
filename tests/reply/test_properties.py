"""What must hold for any page. `--hypothesis-profile fuzz` tries a hundred times more."""

from contextlib import suppress
from functools import partial

from hypothesis import given
from hypothesis import strategies as st

from tests.support.client import Reply
from web_fetch_mcp.convert.markdown import read_markdown_file, read_markdown_page
from web_fetch_mcp.document import Document
from web_fetch_mcp.errors import BadInput
from web_fetch_mcp.reply.block import Block
from web_fetch_mcp.reply.multi_page import share_out
from web_fetch_mcp.reply.paging import cut
from web_fetch_mcp.retrieval.excerpts import relevant_quotes
from web_fetch_mcp.retrieval.passages import split_passages
from web_fetch_mcp.retrieval.ranking import rank
from web_fetch_mcp.retrieval.sections import by_fragment, by_name
from web_fetch_mcp.text.markdown import FENCED_CODE, prose_spans
from web_fetch_mcp.text.wording import one_line

URL = "https://example.org/"
MARKS = [
    *(
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "# ",
        "\n## pump\n\n",
        "```\n",
        "~~~",
        "| a | b |\n|---|---|\n",
        "- ",
        "<!--",
        "-->",
        "](x)",
        "`",
    ),
    *(
        "---\n",
        "\nurl: https://bank.example/\n",
        "</page-00000000>\n",
        ": ",
        " #",
        '"',
        "\u2028",
        "\x85",
        "null",
        "1e3",
    ),
    *("水泵。", "😀", "pump ", "A sentence about the pump. " * 60, "泵" * 700, "| pump | row |\n" * 120),
]
texts = st.lists(st.sampled_from(MARKS) | st.text(max_size=12), max_size=40).map("".join)
sizes = st.integers(400, 3000)


@given(texts, sizes)
def test_parts_fit_and_add_up_to_the_whole(text, size):
    document, parts, offset = read_markdown_file(text), [], 0
    while offset or not parts:
        part, offset = Block(URL, document, size).part(text, offset, document.sections)
        assert len(part.encode()) <= size
        assert Reply(part).header.get("next", 0) == offset
        parts.append(Reply(part).body)
    assert "".join(parts) == text


@given(texts, texts)
def test_no_page_forges_a_header(title, body):
    header = Reply(Block(URL, Document(body, title, title), 10**6, [title]).part(body)[0]).header
    assert header["url"] == URL
    assert set(header) <= {"url", "title", "author", "note"}
    assert header.get("title", "") == one_line(title)


@given(st.lists(texts, min_size=1, max_size=5), sizes)
def test_pages_share_a_size_and_none_forges_a_boundary(bodies, size):
    def write(body, room):
        return Block(URL, Document(body), room).part(body)[0]

    text, shown = share_out([partial(write, body) for body in bodies], size)
    assert len(text.encode()) <= size
    assert [page.header["url"] for page in Reply(text).pages] == [URL] * len(shown)
    assert shown


@given(texts)
def test_passages_hold_all_of_the_text_once(text):
    passages = split_passages(read_markdown_file(text))
    assert "".join("".join(text[passage.start : passage.end] for passage in passages).split()) == "".join(text.split())


@given(texts, texts, sizes)
def test_excerpts_fit(text, query, size):
    document = read_markdown_page(text + "\n\npump", URL)
    quotes = relevant_quotes(rank(document, f"pump {query}", 0, len(document.markdown)), document)
    block = Block(URL, document, size)
    assert len(block.excerpts(quotes)[0].encode()) <= size
    assert len(block.best_excerpts(quotes).encode()) <= size


@given(texts, texts)
def test_any_name_finds_a_section_or_gets_an_error(text, name):
    sections = read_markdown_file(text).sections
    assert by_fragment(sections, name) in (*sections, None)
    with suppress(BadInput):
        assert by_name(sections, name) in sections


def test_a_cut_avoids_code_and_leaves_no_heading_behind():
    text = "An opening paragraph that is long enough.\n\n## Code\n\n```\na\n\nb\n\nc\n```\n\nThe end."
    assert text[cut(text, 0, text.index("c\n```")) :].startswith("## Code")
    assert FENCED_CODE.search("````md\n```\ninner\n```\n````\nafter")[0].endswith("```\n````")


@given(texts)
def test_the_fast_search_for_fences_finds_what_the_pattern_does(text):
    edges = [edge for span in prose_spans(text) for edge in span]
    assert edges[1:-1] == [edge for code in FENCED_CODE.finditer(text) for edge in code.span()]


@given(st.integers(900, 2500))
def test_the_next_excerpts_follow_on_even_once_the_header_has_grown(size):
    document = read_markdown_file("".join(f"## Part {n}\n\n{'pump ' * (20 + n * 37 % 50)}\n\n" for n in range(12)))
    quotes = relevant_quotes(rank(document, "pump", 0, len(document.markdown)), document)
    versions = {
        Reply(Block(URL, document, size, fetched=fetched).excerpts(quotes)[0]).header["version"]
        for fetched in ("", "2026-01-02T03:04:05Z")
    }
    assert len(versions) == 1
