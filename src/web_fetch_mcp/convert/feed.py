"""RSS, Atom and JSON Feed: a section for each entry."""

import html
import io
import json
import re
from email.utils import parsedate_tz
from typing import Any

import feedparser  # type: ignore[import-untyped]

from ..document import Document, Section
from ..errors import Remedy, Unreadable
from ..text.invisible import strip_invisible
from ..text.markdown import closed, link, slug
from ..text.wording import one_line
from .html import fragment_markdown
from .markdown import absolute

MAX_ENTRIES = 5000
Fields = dict[str, Any]  # of a feed, an entry or a text, under feedparser's names
_TAG = re.compile(r"</?[a-zA-Z!][^<>]*>")
_ENTRY_END = re.compile(r"</(?:item|entry)\s*>")
_LAST_TAG = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>", re.I)
_ISO_DATE = re.compile(r"(\d{4})[-/年](\d\d?)[-/月](\d\d?)")


def read_feed(text: str, url: str) -> Document:
    is_json = text.lstrip().startswith("{")
    if is_json:
        feed, entries = _parse_json(text)
        skipped = 0
    else:
        shortened, skipped = _without_extra_entries(text)
        feed, entries = _parse_xml(shortened)
    title = _line(feed.get("title_detail"))
    parts = [_blocks(title and f"# {title}", _line(feed.get("subtitle_detail"), 2000))]
    sections = [Section(title, 1, 0, 0)] if title else []
    length = len(parts[0])
    for entry in entries[:MAX_ENTRIES]:
        name = _line(entry.get("title_detail")) or "Untitled"
        sections.append(Section(name, 2, length, 0, (slug(name),)))
        parts.append(_entry(entry, name, url))
        length += len(parts[-1])
    notes = []
    if not entries:
        notes.append("The feed has no entries.")
    if (total := len(entries) + skipped) > MAX_ENTRIES:
        notes.append(f"The feed has {total} entries; at most {MAX_ENTRIES} are read.")
    if not is_json and not _LAST_TAG.search(text):
        notes.append("The feed breaks off before its end.")
    older = next(iter(_addresses(feed, "next", url)), "")
    return Document("".join(parts), title, sections=closed(sections, length), notes=tuple(notes), next_page=older)


def _without_extra_entries(text: str) -> tuple[str, int]:
    """Also gives their number. Parsing them would take seconds."""
    ends = [found.end() for found in _ENTRY_END.finditer(text)]
    if len(ends) <= MAX_ENTRIES:
        return text, 0
    return text[: ends[MAX_ENTRIES - 1]] + text[ends[-1] :], len(ends) - MAX_ENTRIES


def _parse_xml(text: str) -> tuple[Fields, list[Fields]]:
    # A stream, since the library would open a string, or bytes, as a URL or a file's name.
    parsed = feedparser.parse(
        io.BytesIO(text.lstrip().encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,  # it would remove the styles that say what is hidden
        resolve_relative_uris=False,
    )
    if not parsed.entries and (parsed.bozo or not parsed.get("version")):
        raise _damaged()
    return parsed.feed, parsed.entries


def _parse_json(text: str) -> tuple[Fields, list[Fields]]:
    try:
        feed = json.loads(text)
        return _from_json(feed), [_from_json(item) for item in feed["items"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise _damaged() from None


def _from_json(item: Fields) -> Fields:
    """A JSON Feed, or one of its items."""

    def text(name: str) -> Fields:
        return {"value": str(item.get(name) or ""), "type": "text/html" if name == "content_html" else "text/plain"}

    authors = item.get("authors") or [item.get("author") or {}]
    files = [{"rel": "enclosure", "href": str(file["url"])} for file in item.get("attachments") or ()]
    return {
        "title_detail": text("title"),
        "subtitle_detail": text("description"),
        "summary_detail": text("summary"),
        "content": [text("content_html" if item.get("content_html") else "content_text")],
        "link": str(item.get("url") or item.get("external_url") or ""),
        "links": [*files, {"rel": "next", "href": str(item.get("next_url") or "")}],
        "published": str(item.get("date_published") or item.get("date_modified") or ""),
        "author": ", ".join(
            str(author.get("name", "")) if isinstance(author, dict) else str(author) for author in authors
        ),
    }


def _damaged() -> Unreadable:
    return Unreadable("This feed is damaged, and cannot be parsed.", Remedy.RAW_MODE)


def _entry(entry: Fields, name: str, feed_url: str) -> str:
    address = entry.get("link") or ""
    is_only_an_id = entry.get("guidislink") and not address.startswith("http")
    url = absolute(address, feed_url) if address and not is_only_an_id else ""
    texts = [text for text in (*entry.get("content", ()), entry.get("summary_detail")) if text and text.get("value")]
    body = max(texts, key=lambda text: len(text["value"]), default=None)
    return _blocks(
        f"## {link(name, url) if url.startswith('http') else name}",
        ", ".join(filter(None, [_date(entry), one_line(strip_invisible(entry.get("author") or ""))])),
        _body(body, url or feed_url) if body else "",
        *(link("Attachment", file) for file in _addresses(entry, "enclosure", feed_url)),
    )


def _addresses(holder: Fields, relation: str, feed_url: str) -> list[str]:
    found = (item.get("href") for item in holder.get("links", ()) if item.get("rel") == relation)
    return [url for href in found if href and (url := absolute(href, feed_url)).startswith("http")]


def _date(entry: Fields) -> str:
    """The day as the feed writes it. In UTC it may be another day."""
    written = entry.get("published") or entry.get("updated") or ""
    parts = found.groups() if (found := _ISO_DATE.search(written)) else parsedate_tz(written)
    return "{}-{:0>2}-{:0>2}".format(*parts) if parts else one_line(written, 40)


def _body(text: Fields, url: str) -> str:
    value = str(text["value"])
    if "html" not in text.get("type", ""):
        return strip_invisible(value)
    if not _TAG.search(value):  # RSS does not say what is plain text, whose line breaks count
        return strip_invisible(re.sub(r"(?m)^[ \t]+", "", html.unescape(value)))
    return fragment_markdown(value, absolute(text.get("base") or url, url))


def _line(text: Fields | None, max_length: int = 300) -> str:
    if not text:
        return ""
    value = _TAG.sub("", text["value"]) if "html" in text.get("type", "") else text["value"]
    return one_line(strip_invisible(html.unescape(value)), max_length)


def _blocks(*blocks: str) -> str:
    return "".join(f"{block.strip()}\n\n" for block in blocks if block.strip())
