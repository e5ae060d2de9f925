"""What kind of thing a response holds, from its first bytes and its Content-Type."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from urllib.parse import urlsplit

from ..document import Kind, Source

WHOLE_FILES: tuple[Kind, ...] = ("pdf", "office", "image")  # useless when cut short
_DATA: tuple[Kind, ...] = ("json", "yaml")
SNIFFED_BYTES = 1024

_SIGNATURES: dict[Kind, re.Pattern[bytes]] = {
    "pdf": re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-"),
    "office": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf"),
    "image": re.compile(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftypavif|BM....\0\0\0\0|II\*\0|MM\0\*", re.S
    ),
    "gzip": re.compile(rb"\x1f\x8b"),
}
_PROLOG = rb"(?:\s|<\?.*?\?>|<!--.*?-->)*+"
_FEED = re.compile(
    _PROLOG + rb"(?:<!doctype rss[^>]*>\s*)?<(?:rss|(?:\w+:)?feed|rdf:RDF(?=.*purl\.org/rss))[\s>]"
    rb'|\s*\{.*"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org',
    re.S | re.I,
)
_HTML = re.compile(_PROLOG + rb"<(?:!doctype\s+html|html|head|body|title|meta|script|div|h1|p|table)[\s>]", re.S | re.I)
_JSON = re.compile(rb'\s*(?:\{\s*"[^"]*"\s*:|\[\s*(?:\{\s*"|"))')
_CONTROLS = bytes([*range(9), *range(0x0E, 0x1B), *range(0x1C, 0x20)])
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNLABELLED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown")
_FILE_TYPES: dict[Kind, re.Pattern[str]] = {
    "json": re.compile(r".*[/+](?:x-)?json"),
    "yaml": re.compile(r".*[/+](?:x-)?ya?ml|application/vnd\.oai\.openapi"),
    "csv": re.compile(r".*/(?:x-)?(?:csv|(?:tab|comma)-separated-values)"),
}
_EXTENSIONS: dict[Kind, tuple[str, ...]] = {
    "json": (".json", ".geojson", ".jsonc"),
    "yaml": (".yaml", ".yml"),
    "csv": (".csv", ".tsv"),
}
_API_IN_YAML = re.compile(rb"(?:\s|#[^\n]*+|---)*+(?:openapi|swagger): *[\"']?\d")


def has_document_limit(kind: Kind) -> bool:
    """Whether a body of this kind is read up to MAX_DOCUMENT_SIZE. The others stop at MAX_RESPONSE_SIZE."""
    return kind in WHOLE_FILES or kind in _DATA or kind == "gzip"  # which may hold either


def media_type(content_type: str) -> str:
    """Empty if there is none. Sites repeat the header, and put commas for semicolons."""
    return found[0].lower() if (found := re.search(r"[\w.+-]+/[\w.+-]+", content_type)) else ""


def may_be_a_page(content_type: str) -> bool:
    return media_type(content_type) in ("", *_HTML_TYPES)


def source_of(url: str, content_type: str, body: bytes, cut_at: int = 0) -> Source:
    return Source(url, content_type, body, kind_of(url, content_type, body), cut_at)


def kind_of(url: str, content_type: str, body: bytes) -> Kind:
    head, label = body[:SNIFFED_BYTES], media_type(content_type)
    for kind, signature in _SIGNATURES.items():
        if signature.match(head):
            return kind
    if label == "application/pdf" and b"%PDF-" in head:
        return "pdf"
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or "utf-16" in content_type.lower():
        from w3lib.encoding import html_to_unicode  # slow to load, and rarely needed here

        # The patterns below are for bytes in which ASCII stands for itself.
        head = html_to_unicode(content_type, head)[1].encode()
    head = head.removeprefix(BOM_UTF8)
    control_count = len(head) - len(head.translate(None, _CONTROLS))
    if control_count > max(2, len(head) // 32):
        return "binary"
    if _FEED.match(head):
        return "feed"
    if label in _HTML_TYPES:
        return "json" if _JSON.match(head) else "html"
    path = urlsplit(url).path.lower()
    if path.endswith((".md", ".markdown", ".mdx", "/llms.txt", "/llms-full.txt")):
        return "markdown"
    if label in ("text/markdown", "text/x-markdown"):
        return "negotiated"
    if label in ("application/rss+xml", "application/atom+xml", "application/feed+json") and not _HTML.match(head):
        return "feed"
    if label in ("text/xml", "application/xml"):
        return "html" if re.match(_PROLOG + rb"<(?:!doctype\s+)?html[\s>]", head, re.S | re.I) else "text"
    # A file sent as text is source code, even if it is HTML; a PDF link that gives HTML is a page.
    is_vague = label in _UNLABELLED or label == "application/pdf" or label.startswith(("image/", "application/vnd."))
    return "html" if is_vague and _HTML.match(head) else _kind_of_text(path, label, head)


def _kind_of_text(path: str, label: str, head: bytes) -> Kind:
    named = [kind for kind, pattern in _FILE_TYPES.items() if pattern.fullmatch(label)]
    named += [kind for kind, extensions in _EXTENSIONS.items() if path.endswith(extensions)]
    if _JSON.match(head) and "csv" not in named:  # YAML may be written as JSON
        return "json"
    if named:
        return named[0]
    return "yaml" if _API_IN_YAML.match(head) else "text"
