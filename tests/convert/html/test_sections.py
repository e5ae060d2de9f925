import pytest

from tests.convert.html.pages import CLOSING, markdown_of, read
from web_fetch_mcp.convert.html import read_html

TEXT = "<p>Wait until the kiln is cold before you do this.</p>"


def sections(markup):
    """Each section under the article's headline: its title, level, anchors and text."""
    document = read(markup)
    return [
        (title, level, anchors, document.markdown[start:end].removesuffix(CLOSING).strip())
        for title, level, start, end, anchors in document.sections[1:]
    ]


def test_heading_runs_to_the_next_of_its_rank():
    found = sections(f"<h2>Load</h2><pre># not a heading</pre><h3>The <code>top</code></h3>{TEXT}<h2>Fire</h2>{TEXT}")
    assert [(title, level) for title, level, _, _ in found] == [("Load", 2), ("The top", 3), ("Fire", 2)]
    assert found[0][3] == f"## Load\n\n```\n# not a heading\n```\n\n{found[1][3]}"
    assert found[1][3] == "### The `top`\n\nWait until the kiln is cold before you do this."


@pytest.mark.parametrize(
    "heading",
    [
        '<h2 id="load">Load<a class="headerlink" href="#load">¶</a></h2>',
        '<h2 id="load"><a href="#load">Load</a></h2>',
        '<h2 id="load">Load <a href="#load">&#8203;</a></h2>',
        '<h2><span id="load">Load</span><span class="mw-editsection">[<a href="?edit">edit</a>]</span></h2>',
        '<a name="load"></a>\n<h2>Load</h2>',
        '<section id="load"><span id="old"></span><div><h2>Load</h2></div>',
        '<div class="markdown-heading"><h2>Load</h2><a id="user-content-load" class="anchor" href="#load"></a></div>',
    ],
)
def test_heading_has_its_anchor_first_and_no_permalink(heading):
    [(title, _, anchors, text)] = sections(heading + TEXT)
    assert (title, anchors[0], text.splitlines()[0]) == ("Load", "load", "## Load")


def test_other_ids_lead_to_the_section_that_holds_them():
    found = sections(f'<h2 id="a">Load</h2><p id="tip">Leave a gap.</p><a id="b"></a><h2>Fire</h2>{TEXT}')
    assert [anchors for _, _, anchors, _ in found] == [("a", "tip"), ("b",)]


DEFINITIONS = {
    "sphinx": """<dl class="py method"><dt class="sig" id="fire"><em>def</em> <span class="sig-name">fire</span>(<a
        href="/c">cone</a>)<a class="headerlink" href="#fire">¶</a></dt><dd>{}</dd></dl>""",
    "rustdoc": """<details open><summary><section id="fire" class="method"><a class="src rightside" href="/s">Source</a>
        <a href="#fire" class="anchor">§</a><h4 class="code-header">def <a href="#fire">fire</a>(cone)</h4></section>
        </summary><div class="docblock">{}</div></details>""",
    "javadoc": """<ul class="member-list"><li><section class="detail" id="fire"><h3>fire</h3><div
        class="member-signature"><span>def</span>&nbsp;fire<wbr>(cone)</div>{}</section></li></ul>""",
    "doxygen": """<a id="fire"></a><h2 class="memtitle"><span class="permalink"><a href="#fire">◆</a></span>fire()</h2>
        <div class="memitem"><div class="memproto"><table><tr><td>def</td><td>fire(cone)</td></tr></table></div>
        <div class="memdoc">{}</div></div>""",
    "docbook": """<dl class="variablelist"><dt id="fire"><span class="term"><code>def fire(cone)</code></span></dt>
        <dd>{}</dd></dl>""",
}  # fmt: skip


@pytest.mark.parametrize("generator", DEFINITIONS)
def test_definition_is_a_section_that_ends_with_its_body(generator):
    markup = DEFINITIONS[generator].format("<p>Starts the programme.</p>") + TEXT
    assert sections(markup) == [("def fire(cone)", 7, ("fire",), "`def fire(cone)`\n\nStarts the programme.")]


def test_definitions_nest_and_overloads_share_a_body():
    methods = '<dl><dt class="sig">fire()</dt><dt class="sig">fire(cone)</dt><dd><h2>Errors</h2>Too hot.</dd></dl>'
    found = sections(f'<dl><dt class="sig">class Kiln</dt><dd>A kiln.{methods}</dd></dl>{TEXT}')
    assert [entry[:2] for entry in found] == [("class Kiln", 7), ("fire()", 8), ("fire(cone)", 8), ("Errors", 9)]
    assert all(text.endswith("## Errors\n\nToo hot.") for _, _, _, text in found)


def test_page_cannot_forge_the_marks_that_carry_offsets():
    assert markdown_of('<h2 data-start="x">Load\0s0; &#0;e9;</h2><h3 data-start="x"></h3>' + TEXT).startswith(
        "## Loads0; \ufffde9;\n\nWait"
    )


def test_terms_without_a_body():
    assert [title for title, *_ in sections('<dl><dt id="a">Soak</dt><dt id="b">Ramp</dt></dl>')] == ["Soak", "Ramp"]


@pytest.mark.parametrize("holder", ["code", "pre", "a href=/x", "td", "b"])
@pytest.mark.parametrize("inner", ["<h2>Inner</h2>", "<h2></h2>", "<dl><dt class=sig id=f>f()</dt><dd>Does.</dd></dl>"])
def test_a_heading_in_an_odd_place_gives_no_empty_section(holder, inner):
    html = f"<h1>Top</h1><p>Text.</p><{holder}>{inner}</{holder.split()[0]}><p>More.</p>"
    document = read_html(html, "https://example.org/", full=True)
    assert all(0 <= section.start < section.end <= len(document.markdown) for section in document.sections)
