"""What holds for any markup: visible words are all there and in order, and hidden ones never are."""

import re
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from tests.convert.html.pages import URL
from web_fetch_mcp.convert.html import read_html

HOLDERS = [
    "<div>@</div>", "<p>@</p>", "<span>@</span>", "<b>@</b>", "<h2>@</h2>", "<pre>@</pre>", "<code>@</code>",
    "<ul><li>@</ul>", "<ol type=a reversed><li>@</ol>", "<blockquote>@</blockquote>", "<dl><dt>@</dl>",
    "<table><tr><td>@</table>", "<a href=/x>@</a>", "<details>@</details>", "<nav>@</nav>", "<div class=note>@</div>",
    "<span style='text-decoration:line-through'>@</span>", "<div style='white-space:pre-wrap'>@</div>",
    "<div class=comment><a class=user href=/u/1>ann</a> <time>2024-03-05</time><div class=body>@</div></div>",
]  # fmt: skip
HIDDEN = [
    "<span hidden>SECRET</span>", "<span class=gone>SECRET</span>", "<span style='font-size:0'>SECRET</span>",
    "<span style='position:absolute;left:-9999px'>SECRET</span>", "<!-- SECRET -->", "<template>SECRET</template>",
]  # fmt: skip

markup = st.recursive(
    st.sampled_from([" WORD ", " WORD ", *HIDDEN]),
    lambda inner: st.builds(
        lambda holder, parts: holder.replace("@", "".join(parts)), st.sampled_from(HOLDERS), st.lists(inner, max_size=4)
    ),
    max_leaves=30,
)


def page_of(parts):
    numbers = count()
    body = re.sub("WORD", lambda _: f"word{next(numbers)}x", "".join(["<p> WORD </p>", *parts]))
    return f"<style>@media screen{{.gone{{display:none}}}}</style><body>{body}", next(numbers)


@given(st.lists(markup, max_size=8))
def test_full_text_has_each_visible_word_once_and_in_order(parts):
    html, words = page_of(parts)
    markdown = read_html(html, URL, full=True).markdown
    assert re.findall(r"word(\d+)x", markdown) == [str(number) for number in range(words)]
    assert "SECRET" not in markdown


@given(st.lists(markup, max_size=8))
def test_content_has_no_hidden_text_and_no_marks_and_its_sections_lie_in_it(parts):
    document = read_html(page_of(parts)[0], URL)
    assert "SECRET" not in document.markdown
    assert "\0" not in document.markdown
    assert all(0 <= section.start < section.end <= len(document.markdown) for section in document.sections)
