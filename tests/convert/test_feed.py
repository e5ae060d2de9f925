import json

import pytest

from web_fetch_mcp.convert.feed import read_feed

RSS = """<?xml version="1.0" encoding="gbk"?><rss version="2.0"><channel><title>水泵新闻</title>
<item><title>Firmware 2</title>
<link>/fw2</link><pubDate>Tue, 03 Mar 2026 10:00:00 GMT</pubDate><description><![CDATA[<p>Fixes <b>the</b> alarm.</p>]]>
</description></item></channel></rss>""".encode("gbk")
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>水泵新闻</title>
<entry><title>Firmware 2</title><link href="/fw2"/>
<updated>2026-03-03T10:00:00Z</updated><content type="html">Fixes &lt;b>the&lt;/b> alarm.</content></entry></feed>"""
ITEM = {
    "id": "1",
    "title": "Firmware 2",
    "url": "/fw2",
    "date_published": "2026-03-03T10:00:00Z",
    "content_html": "Fixes <b>the</b> alarm.",
}
JSON_FEED = json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "水泵新闻", "items": [ITEM]})


@pytest.mark.parametrize("feed", [RSS, ATOM, JSON_FEED], ids=["rss", "atom", "json"])
def test_feeds(server, site, feed):
    expected = f"# 水泵新闻\n\n## [Firmware 2]({site.url}/fw2)\n\n2026-03-03\n\nFixes **the** alarm.\n\n"
    assert server.fetch(site.add("/feed", feed, "text/plain")).body == expected


def atom(entry, attributes=""):
    namespaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/"'
    return f"<feed {namespaces} {attributes}><entry>{entry}</entry></feed>"


def rss(item):
    return f'<rss version="2.0"><channel><item>{item}</item></channel></rss>'


@pytest.mark.parametrize(
    ("feed", "expected"),
    [
        (
            atom('<summary type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">A <b>fix</b></div></summary>'),
            "A **fix**",
        ),
        (atom("<media:group><media:description>One\nTwo</media:description></media:group>"), "One\nTwo"),
        (atom('<summary type="text">Returns List&lt;Reading&gt;</summary>'), "Returns List<Reading>"),
        (atom('<title type="html">The &lt;code&gt;pair&lt;/code&gt; tool</title>'), "## The pair tool"),
        (
            atom('<title>A</title><link href="a"/>', 'xml:base="https://other.example/news/"'),
            "## [A](https://other.example/news/a)",
        ),
        (atom("<updated>2026-03-03T01:00:00+08:00</updated>"), "2026-03-03"),
        (rss("<pubDate>Tue, 03 Mar 2026 06:00:00 +0800</pubDate>"), "2026-03-03"),
        (rss("<pubDate>2026/3/3 06:00</pubDate>"), "2026-03-03"),
        (rss("<title>A</title><link>/read?id=7&page=2</link>"), "## [A](https://example.org/read?id=7&page=2)"),
        (rss("<title>A</title><guid>4471</guid>"), "## A"),
        (rss("<title>List&lt;Reading&gt; is new</title>"), "## List<Reading> is new"),
        (rss('<enclosure url="/a.mp3" type="audio/mpeg"/>'), "[Attachment](https://example.org/a.mp3)"),
        (rss('<description><![CDATA[<p>Shown</p><p style="display:none">Hidden</p>]]></description>'), "Shown"),
    ],
)
def test_entries_keep_what_the_feed_says(feed, expected):
    assert read_feed(feed, "https://example.org/feed").markdown.strip().split("\n\n")[-1] == expected


def test_a_feed_that_breaks_off_says_so():
    document = read_feed(rss("<title>A</title></item><item><title>B</title>")[:-20], "https://example.org/")
    assert "## A" in document.markdown
    assert document.notes == ("The feed breaks off before its end.",)


def test_older_entries_are_the_next_page():
    feed = json.dumps({"version": "https://jsonfeed.org/version/1", "next_url": "?page=2", "items": [ITEM]})
    assert read_feed(feed, "https://example.org/feed").next_page == "https://example.org/feed?page=2"


def test_entries_past_the_limit_are_counted():
    items = "".join(f"<item><title>Pump {number}</title></item>" for number in range(1, 5004))
    document = read_feed(
        f"<rss version='2.0'><channel>{items}<title>News</title></channel></rss>", "https://example.org/"
    )
    assert (document.title, document.sections[-1].title) == ("News", "Pump 5000")
    assert document.notes == ("The feed has 5003 entries; at most 5000 are read.",)
