"""Markup whose plain text would say something else than the page does."""

import pytest

from tests.convert.html.pages import URL, article, markdown_of
from web_fetch_mcp.convert.html import fragment_markdown, read_html

CSS = """<style>.was{text-decoration:line-through} .up{vertical-align:super} .row{display:flex} .own{display:block}
    .kept{white-space:pre-line} .abc{list-style:upper-roman}</style>"""
TEXT = {
    '<span style="text-decoration: line-through">$90</span> $60': "~~$90~~ $60",
    '<span class="was">$90</span> $60': "~~$90~~ $60",
    '10<span class="up">6</span> strokes': "10^6 strokes",
    '10<span style="position:relative;top:-0.5em;font-size:75%">6</span>': "10^6",
    'H<span style="vertical-align:sub">2</span>O': "H_{2}O",
    "<code>n &lt;= 10<sup>5</sup></code>": "`n <= 10^5`",
    "£49<sup>99</sup>": "£49.99",
    '<span>£</span><span>49</span><span class="pence">99</span>': "£49.99",
    '<span class="sr-only">$12.50</span><span aria-hidden="true">$<b>12</b><i>50</i></span>': "$12.50",
    '<div class="row"><b>Flow</b><span>12</span><span>18</span></div>': "**Flow** 12 18",
    '<p>12<span class="own">18</span>24</p>': "12 18 24",
    '<p>In <span style="color:red">20</span><span style="color:red">24</span></p>': "In 2024",
    "$10<sup>12</sup>": "$10^12",
    "49<sup>,99</sup> €": "49,99 €",
    "1<sup>1</sup>⁄<sub>2</sub> cups": "1 1⁄2 cups",
    '<i style="display:inline-block;width:6em">12</i><span>18</span>': "*12* 18",
    "<kbd>Ctrl</kbd><kbd>C</kbd>": "`Ctrl` `C`",
    '<p style="white-space:pre-wrap">One <b>seal</b>,\ntwo</p>': "One **seal**,\ntwo",
    '<p class="kept">One\ntwo</p>': "One\ntwo",
    "<ruby>水<rt>すい</rt>槽<rt>そう</rt></ruby>は": "水槽(すいそう)は",
    'five<span class="sidenote">Ten in soft water.</span> years': "five [Note: Ten in soft water.] years",
    '<a data-cfemail="5a2a2f372a392e361a68746e746b">[email protected]</a>': "pumpctl@2.4.1",
}
LISTS = {
    '<ol type="a" start="2"><li>x<li>y</ol>': "b. x\nc. y",
    '<ol class="abc"><li>x<li value="9">y</ol>': "I. x\nIX. y",
    "<ol reversed><li>x<li>y</ol>": "2. x\n1. y",
    "<ol><li><h3>Drain</h3><li><h3>Open</h3></ol>": "### 1. Drain\n\n### 2. Open",
    '<ul><li>a<li class="ql-indent-1">b<li>c</ul>': "- a\n  - b\n- c",
    '<ul><li>a<li style="margin-left:40px">b<li style="margin-left:80px">c</ul>': "- a\n  - b\n    - c",
    '<ul><li><input type="checkbox" disabled checked> a<li><input type="checkbox" disabled> b</ul>': "- [x] a\n- [ ] b",
    '<ul><li><i class="fa fa-check"></i>a<li><i class="fa fa-times"></i>b</ul>': "- ✓ a\n- ✗ b",
}
WIDGETS = {
    '<iframe title="Priming" src="//v.example/e/1"></iframe>': "[Embedded page: Priming](https://v.example/e/1)",
    '<video controls><source src="/a.mp4"></video>': "[Video](https://docs.example.org/a.mp4)",
    '<iframe width="0" src="https://t.example/"></iframe><iframe hidden src="https://t.example/"></iframe>': "",
    '<svg><title>Rate</title><g><text>A 3%</text></g><text opacity="0">x</text><text>B 1%</text></svg>': (
        "[Chart: Rate: A 3%; B 1%]"
    ),
    '<canvas aria-label="Daily sales"></canvas><svg width="16" aria-label="Menu icon"></svg>': "[Chart: Daily sales]",
    '<input readonly value="pair --key 4"><input type=password value="x">': "`pair --key 4`",
}
CODE = {
    '<pre><span><span class="a">1</span>x = 2</span>\n<span><span class="a">2</span>y</span></pre>': "x = 2\ny",
    '<pre><span class="mi">1</span> x\n<span class="mi">2</span> y</pre>': "1 x\n2 y",
    '<pre><span class="k">1.</span> x\n<span class="k">2.</span> y</pre>': "1. x\n2. y",
    "<div><div><p>1</p><p>2</p></div><pre>x\ny</pre></div>": "x\ny",
    '<div><div class="ql-code-block">if x:</div><div class="ql-code-block">  y</div></div>': "if x:\n  y",
    '<pre><span class="line diff remove">x</span>\n<span class="line diff add">y</span></pre>': "-x\n+y",
    '<pre><span class="hljs-deletion">-x</span>\n<ins>y</ins>\nf(<span class="add">z</span>)</pre>': "-x\n+y\nf(z)",
    '<table class="diff-view"><tr class="del"><td>1<td>  x<tr class="add"><td>1<td>  y</table>': "-  x\n+  y",
    '<table class="code"><tr><td>1<td><code>if x:</code><tr><td>2<td><code>  y</code></table>': "if x:\n  y",
    '<div style="font-family:monospace"><div>if x:</div><div>&nbsp;&nbsp;y</div></div>': "if x:\n  y",
    "<pre>10<sup>-5</sup></pre>": "10^(-5)",
}
ROWS = {
    '<tr><td><svg aria-label="Yes"></svg><td><i class="icon-close"></i>': "| Yes | ✗ |",
    '<tr><td style="visibility:hidden">0<td>8': "|  | 8 |",
    "<tfoot><tr><td>Sum<td>8</tfoot><tbody><tr><td>x<td>8": "| x | 8 |\n| Sum | 8 |",
}
MATHS = {
    r'<span data-math="\frac{p}{g}"><span class="katex">gp</span></span>': r"$\frac{p}{g}$",
    r'<img src="f.png" alt="\sqrt{v}" width="14" height="22">': r"$\sqrt{v}$",
    '<math><mfrac linethickness="0"><mi>n</mi><mi>k</mi></mfrac></math>': r"${n \atop k}$",
    "<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>": "${}_{6}^{14}C$",
    '<span class="katex"><span class="katex-html"><span class="mfrac"><span class="vlist"><span>g</span><span>'
    '<span class="frac-line"></span></span><span>p</span></span></span></span></span>': r"$\frac{p}{g}$",
}


@pytest.mark.parametrize(("markup", "expected"), (TEXT | LISTS | WIDGETS | MATHS).items())
def test_reads_as_it_is_drawn(markup, expected):
    assert fragment_markdown(CSS + markup, URL) == expected


def test_only_the_full_text_has_what_can_be_edited():
    form = """<p>Region <select><option>us<option selected>eu</select> Port <input type=number value=8080></p>
        <textarea>[pump]\nrate = 4</textarea><input type=hidden value=token>"""
    assert (
        "Region `eu` Port `8080`\n\n```\n[pump]\nrate = 4\n```\n\nLeave"
        in read_html(article(form), URL, full=True).markdown
    )
    assert markdown_of(form) in ("Region Port", "")


@pytest.mark.parametrize(("markup", "expected"), CODE.items())
def test_code_reads_as_it_is_drawn(markup, expected):
    assert fragment_markdown(markup, URL) == f"```\n{expected}\n```"


@pytest.mark.parametrize(("rows", "expected"), ROWS.items())
def test_cells_read_as_they_are_drawn(rows, expected):
    table = f"<table><thead><tr><th>A<th>B</thead>{rows}</table>"
    assert fragment_markdown(table, URL) == f"| A | B |\n| --- | --- |\n{expected}"
