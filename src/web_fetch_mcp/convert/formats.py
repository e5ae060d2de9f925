"""Sends a source to the converter for its kind. Converters load on first use, and only in workers."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from ..document import Document, Picture, Refresh, Source
from ..errors import Remedy, Unreadable
from ..text.markdown import MAX_SECTIONS, link
from ..text.wording import byte_count, one_line
from ..web.sniff import WHOLE_FILES, has_document_limit, media_type

Derived = Literal["full", "links", "data", "raw"]
MAX_TEXT_LENGTH = 20_000_000  # characters of converted text. A file that is kept exactly has only its download limit
_MARKDOWN_LINK = re.compile(
    r"(?<!!)\[((?:[^\[\]\\\n]|\\.)*+)\]\(<?((?:[^()\s<>]|\([^()\s]*+\))++)[^()\n]*+\)|https?://[^\s<>()\"'`\\]++"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class ConvertOptions:
    full: bool = False  # all visible text, and not only the main content
    allow_login_page: bool = True  # false where a login form would stand in place of the page asked for


_DEFAULTS = ConvertOptions()


def convert(source: Source, options: ConvertOptions = _DEFAULTS) -> Document | Picture | Refresh:
    result = _convert(source, options)
    if not isinstance(result, Document):
        return result
    notes = [*result.notes, *_cut_notes(source)]
    if len(result.markdown) > MAX_TEXT_LENGTH and not result.syntax:
        result = _cut_short(result)
        notes.append(f"The text was cut at {MAX_TEXT_LENGTH:,} characters, so its end is missing.")
    if len(result.sections) > MAX_SECTIONS:
        notes.append(f"Only the first {MAX_SECTIONS} sections are in the outline.")
    return replace(result, sections=result.sections[:MAX_SECTIONS], notes=tuple(notes))


def derive(source: Source, mode: Derived, content: Document) -> Document:
    """The text of a mode other than `content`. A source with no body is a file whose content is all there is."""
    if mode == "full":
        result = convert(source, ConvertOptions(full=True)) if source.body else content
        return result if isinstance(result, Document) else content
    if mode == "raw" and (not source.body or source.kind in WHOLE_FILES):
        return content
    if mode == "raw":
        text, if_empty = decode(source), "The page is empty."
    elif mode == "links":
        lines = (f"- {link(label, url) if label else url}\n" for label, url in links(source, content))
        text, if_empty = "".join(lines), "The page has no links."
    else:
        text, if_empty = _data(source), "The page has no JSON-LD, OpenGraph, microdata or embedded JSON."
    notes = ([] if text else [if_empty]) + _cut_notes(source)
    return replace(content, markdown=text, sections=(), notes=tuple(notes), syntax="")


def _data(source: Source) -> str:
    from .html import page_data

    data = page_data(decode(source), source.url) if _is_html(source) else {}
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")) if data else ""


def links(source: Source, content: Document) -> list[tuple[str, str]]:
    """Labels and absolute URLs, in page order. In a PDF, addresses that are only text come after its links."""
    if _is_html(source):
        from .html import page_links

        return page_links(decode(source), source.url)
    from .markdown import absolute

    labels: dict[str, str] = {}
    if source.kind == "pdf" and source.body:
        from .pdf import read_links

        for label, url in read_links(source.body, content):
            labels[url] = labels.get(url) or label
    for found in _MARKDOWN_LINK.finditer(content.markdown):
        url = absolute(found[2] or found[0].rstrip(".,;:!?"), source.url)
        if url.startswith(("http://", "https://")):
            labels.setdefault(url, re.sub(r"\\(.)", r"\1", found[1] or ""))
    return [(label, url) for url, label in labels.items()]


def decode(source: Source) -> str:
    from w3lib.encoding import html_to_unicode

    if "charset" not in source.content_type.lower() and not _is_html(source):
        with suppress(UnicodeDecodeError):  # a <meta charset> in a text file is only something that it quotes
            return source.body.decode("utf-8-sig")
    return html_to_unicode(source.content_type, source.body, url=source.url)[1]


def _convert(source: Source, options: ConvertOptions) -> Document | Picture | Refresh:
    if not source.body.strip():
        # Some sites give their HTML only to browsers. No browser can fill an empty file.
        remedies = [Remedy.USE_BROWSER] if _is_html(source) else []
        raise Unreadable("The site sent an empty page.", Remedy.CHECK_URL, *remedies)
    match source.kind:
        case "html":
            from .html import read_html

            return read_html(
                decode(source),
                source.url,
                full=options.full,
                rendered=source.rendered,
                allow_login_page=options.allow_login_page,
            )
        case "text":
            from .source_code import definition_sections

            text = decode(source)
            return Document(text, sections=definition_sections(text, source.url), syntax="text")
        case "csv":
            return Document(decode(source), syntax="csv")
        case "json" | "yaml":
            from .data import read_data

            return read_data(decode(source), source.kind)
        case "markdown":
            from .markdown import read_markdown_file

            return replace(read_markdown_file(decode(source)), syntax="markdown")
        case "negotiated":
            from .markdown import read_markdown_page

            return read_markdown_page(decode(source), source.url)
        case "feed":
            from .feed import read_feed

            return read_feed(decode(source), source.url)
        case "pdf":
            from .pdf import read_pdf

            return read_pdf(source.body, full=options.full)
        case "office":
            from .office import read_office

            return read_office(source.body, full=options.full)
        case "image":
            from .image import read_image

            return read_image(source.body)
        case "gzip":
            raise Unreadable("This file is still compressed with gzip, and cannot be read.", Remedy.OTHER_SOURCE)
        case "binary":
            raise Unreadable(
                f"This is binary data ({one_line(media_type(source.content_type), 80) or 'no type given'}), not a "
                "page.",
                "Web pages, text, PDF, Office files, EPUB, feeds and images can be read.",
            )


def _cut_short(document: Document) -> Document:
    end = document.markdown.rfind("\n", MAX_TEXT_LENGTH // 2, MAX_TEXT_LENGTH) + 1 or MAX_TEXT_LENGTH
    sections = [section._replace(end=min(section.end, end)) for section in document.sections if section.start < end]
    return replace(document, markdown=document.markdown[:end], sections=tuple(sections))


def _is_html(source: Source) -> bool:
    return source.kind == "html"


def _cut_notes(source: Source) -> list[str]:
    if not source.cut_at:
        return []
    setting = "MAX_DOCUMENT_SIZE" if has_document_limit(source.kind) else "MAX_RESPONSE_SIZE"
    return [f"The download stopped at {byte_count(source.cut_at)} ({setting}), so the page's end is missing."]
