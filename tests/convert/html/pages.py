"""Pages for the tests to put their markup into."""

from web_fetch_mcp.convert.html import read_html

URL = "https://docs.example.org/guide/kiln.html"
OPENING = (
    "A kiln heats slowly for the first hour, so that the water left in the clay can escape without cracking it. "
    "This guide shows how to load the shelves, how to choose a programme, and how to read the cones afterwards."
)
CLOSING = (
    "Leave the lid shut until the display shows less than one hundred degrees. If a glaze has run onto a shelf, "
    "grind it off before the next firing, and brush on a new coat of wash."
)


def article(markup, head=""):
    return f"""<!doctype html><html lang="en"><head><title>Firing a kiln</title>{head}</head><body>
    <nav><a href="/">Start</a> <a href="/prices">Prices</a> <a href="/contact">Contact</a></nav>
    <main><article><h1>Firing a kiln</h1><p>{OPENING}</p>{markup}<p>{CLOSING}</p></article></main>
    <footer>All rights reserved by the pottery. <a href="/privacy">Privacy</a></footer></body></html>"""


def read(markup, head=""):
    return read_html(article(markup, head), URL)


def markdown_of(markup, head=""):
    """What `markup` becomes in the middle of an ordinary article."""
    return read(markup, head).markdown.partition(OPENING)[2].partition(CLOSING)[0].strip("\n")
