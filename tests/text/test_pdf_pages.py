import pytest

from web_fetch_mcp.document import Document
from web_fetch_mcp.reply.block import Block
from web_fetch_mcp.reply.scope import scope_of
from web_fetch_mcp.reply.view import write_view
from web_fetch_mcp.retrieval.excerpts import matches_of
from web_fetch_mcp.retrieval.ranking import rank
from web_fetch_mcp.text.pdf_pages import asked_pages, page_section

TEXT = "".join(f"topic{number} ".ljust(998, "x") + "\n\n" for number in range(1, 10))
FLAGS = {2: ["picture"], 3: ["picture", "hidden"], 8: ["picture"], 9: ["scan"]}
PDF = Document(TEXT, sections=tuple(page_section(n, 1000 * n - 1000, 1000 * n, FLAGS.get(n, ())) for n in range(1, 10)))


def header(fragment="", query=None, size=20_000, offset=0):
    scope = scope_of(PDF, None, fragment)
    matches = query and matches_of(rank(PDF, query, scope.start, scope.end), PDF, query)
    reply, _ = write_view(Block("https://example.org/", PDF, size), scope, matches, offset)
    assert len(reply.encode()) <= size
    return reply.split("---\n")[1]


def test_notes_name_only_the_pages_that_are_shown():
    assert "Pictures on pages 2-3, 8 " in header()
    assert "note" not in header("page=5")
    assert "Pictures on page 8 " in header("page=5-8")
    assert "Pictures on page 3 " in header(offset=2000, size=2000)


def test_a_page_that_did_not_fit_has_no_note():
    first_part = header(size=2700)
    assert ("next: 2000" in first_part, "on page 2 " in first_part, "seen" in first_part) == (True, True, False)


def test_a_query_is_told_of_all_the_text_that_it_could_not_search():
    found = header(query="topic2")
    assert ("Pictures on page 2 " in found, "not read: page 9." in found) == (True, True)
    assert "not read: page 9." in header(query="missing")
    assert "page 9" not in header("page=1-4", query="topic2")


@pytest.mark.parametrize(
    ("name", "expected"),
    [("page=3", [3]), ("zoom=50&page=3&view=Fit", [3]), ("Pages 5–3", [3, 4, 5]), ("Page 30 layout", []), ("3", [])],
)
def test_the_ways_to_name_pages(name, expected):
    assert list(asked_pages(name) or ()) == expected
