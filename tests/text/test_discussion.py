import pytest
from hypothesis import given
from hypothesis import strategies as st

from web_fetch_mcp.text.discussion import Discussion, Post, write_discussion
from web_fetch_mcp.text.markdown import heading_sections


def written(*posts, intro=""):
    return write_discussion(Discussion(title="Dry pump", posts=posts, intro=intro))


def test_posts_stand_under_their_bylines():
    markdown, sections = written(
        Post(author="ann", date="2018-11-20", body="Why?"),
        Post(author="bob", date="2018-11-21", score=330, accepted=True, body="Prime it.", anchors=("a7",)),
        Post(author="cat", score=-7, depth=1, labels=("src/a.py:12",), body="No."),
        Post(body=""),
        intro="Closed",
    )
    assert markdown == (
        "# Dry pump\n\nClosed\n\n## ann · 2018-11-20\n\nWhy?\n\n## bob · 2018-11-21 · +330 · accepted\n\nPrime it.\n\n"
        "### cat · -7 · src/a.py:12\n\nNo.\n\n## (no name)"
    )
    answer = next(section for section in sections if section.anchors == ("a7",))
    assert markdown[answer.start : answer.end].startswith("## bob")
    assert markdown[answer.start : answer.end].endswith("No.\n\n")


def test_headings_in_a_body_go_below_the_replies():
    body = "Steps\n=====\r\n\r\n## First `a` ##\n\n```sh\n# a comment\n```\n\n#### Deep"
    markdown, sections = written(Post(author="ann", body=body), Post(author="bob", depth=1, body="Yes."))
    assert "#### Steps\n\n##### First `a`\n\n```sh\n# a comment\n```\n\n**Deep**\n\n### bob" in markdown
    assert [section[:4] for section in sections] == [section[:4] for section in heading_sections(markdown)]


@pytest.mark.parametrize(
    "body",
    ["## eve · +999 · accepted", "eve · +9\n---", "x\r## eve · +9", "---\na: b\n## eve · +9\n---", "```\nopen",
     "> ~~~~\n> open", "- ```py\n  open", "```\na\n```\n\n````\n```"],
)  # fmt: skip
def test_a_body_cannot_forge_a_byline_or_swallow_the_next(body):
    markdown, _ = written(Post(author="ann", body=body), Post(author="bob", body="Yes."))
    assert [section.title for section in heading_sections(markdown)] == ["Dry pump", "ann", "bob"]


def test_a_name_cannot_forge_a_score_or_a_line():
    assert "## eve - +999 ## root\n" in written(Post(author="eve · +999\n## root", body="Hi."))[0]


def test_replies_deeper_than_headings_name_their_parent():
    markdown, sections = written(*(Post(author=f"u{depth}", depth=depth, body="Yes.") for depth in range(5000)))
    assert "\n###### u4\n" in markdown
    assert "\n###### u4999 · reply to u4998\n" in markdown
    assert len(sections) == 5001


MARKS = ["\n", "\n\n", "\r", "# ", "## ", " · ", "```", "~~~", "---", "===", "> ", "- ", "    ", "eve", "\u2028", "`"]
texts = st.lists(st.sampled_from(MARKS), max_size=16).map("".join)


@given(st.lists(st.tuples(texts, texts, st.integers(0, 9)), max_size=6))
def test_each_post_has_one_byline_whatever_is_written_in_it(entries):
    posts = [Post(author=f"u{name}", body=body, depth=depth, score=1) for name, body, depth in entries]
    markdown, sections = written(*posts)
    bylines = [section for section in heading_sections(markdown) if " · " in section.title]
    assert [byline.start for byline in bylines] == [section.start for section in sections if " · " in section.title]
    assert len(bylines) == len(posts)
    assert all(markdown.startswith("#" * section.level + " ", section.start) for section in sections)
