import pytest

from tests.convert.html.pages import URL, article, markdown_of, read
from web_fetch_mcp.convert.addresses import lean_address
from web_fetch_mcp.convert.html import read_html

OUTSIDE = '<a href="https://example.com/cones">cones</a>'
LINKED_PROSE = "".join(
    f'<p>A <a href="/wiki/Term_{n}">term {n}</a> is a word that potters use for one step of the work, as with '
    f"{OUTSIDE} and glazes.</p>"
    for n in range(20)
)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://a.example/%E7%AA%91?utm_source=x&id=7#%E7%82%89", "https://a.example/窑?id=7#炉"),
        ("https://a.example/a%2Fb%20c?q=%26", "https://a.example/a%2Fb%20c?q=%26"),
        ("https://a.example/%D2%A4%C2%AF%B9", "https://a.example/%D2%A4%C2%AF%B9"),  # GBK
        ("https://a.example/a%E2%80%AEb%C2%A0", "https://a.example/a%E2%80%AEb%C2%A0"),  # cannot be seen
        ("https://a.example/a)b", "https://a.example/a%29b"),
    ],
)
def test_address_is_readable_and_leads_to_the_same_page(address, expected):
    assert lean_address(address) == expected


def test_prose_that_is_full_of_same_site_links_keeps_only_their_words():
    document = read(LINKED_PROSE)
    assert "A term 7 is a word" in document.markdown
    assert document.markdown.count("[cones](https://example.com/cones)") == 20
    assert "`mode: links`" in document.notes[0]
    assert "/wiki/Term_7" in read_html(article(LINKED_PROSE), URL, full=True).markdown


def test_the_site_of_the_base_is_the_same_site():
    assert "A term 7 is a word" in read(LINKED_PROSE, '<base href="https://wiki.example.net/">').markdown


def test_an_index_keeps_its_links():
    items = "".join(
        f'<li><a href="/guide/{n}">Guide {n}</a>: how to fire at cone {n}, step by step.' for n in range(60)
    )
    assert read_html(f"<main><h1>Guides</h1><ul>{items}</ul></main>", URL).markdown.count("](https://") == 60


@pytest.mark.parametrize("alt", ["", "image", "IMG_2041.jpg", "在这里插入图片描述"])
def test_images_that_say_nothing_go_and_are_counted(alt):
    markup = "".join(f'<p><img alt="{alt}" src="{n}.jpg"></p>' for n in range(3))
    assert markdown_of(markup) == ""
    assert "3 images" in read(markup).notes[0]


def test_a_page_of_pictures_keeps_them():
    assert "![](https://docs.example.org/guide/a.jpg)" in read_html('<h1>Kilns</h1><img src="a.jpg">', URL).markdown
