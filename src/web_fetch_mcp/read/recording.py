"""Makes a Page of a download, and decides where it may be kept. No credential may reach a store."""

import hashlib
import time
from dataclasses import replace
from urllib.parse import unquote

from ..document import Document, Source
from ..net.download import Download
from ..net.trail import Trail
from ..page import NO_STORE, NO_TEXT, Page
from ..web.secrets import secrets_in, without_secrets
from ..web.variants import Variant

_KINDS_WITH_OTHER_MODES = ("html", "feed", "negotiated", "pdf", "office", "image")
_MIN_REPEATED_SECRET = 8  # characters; a shorter value turns up in a page by chance


def digest_of(source: Source) -> str:
    checksum = hashlib.sha256(f"{source.url}\n{source.content_type}\n".encode(errors="replace"))
    checksum.update(source.body)
    return checksum.hexdigest()[:24]


def record(trail: Trail, download: Download, variant: Variant, document: Document, digest: str) -> Page:
    source = download.source
    hops = [url.href if variant is Variant.RENDERED else url.href.partition("#")[0] for url in trail.visited]
    asked, arrived = hops[0], hops[-1]
    has_secret = bool(secrets_in(arrived))
    # The bare address that a cookie or a secret led to may show something else to another caller.
    is_for_anyone = not (has_secret or trail.sent_cookie or variant is Variant.RENDERED)
    document = replace(document, next_page=download.next_page) if download.next_page else document
    return Page(
        url=asked if has_secret else arrived,
        addresses=tuple(dict.fromkeys([asked, arrived] if is_for_anyone else [asked])),
        variant=variant,
        source=source if source.kind in _KINDS_WITH_OTHER_MODES else replace(source, body=b""),
        digest=digest,
        document=document,
        hops=(asked, *map(without_secrets, hops[1:])),
        peers=tuple(dict.fromkeys(trail.peers)),
        fetched=time.time(),
        freshness=download.freshness,
        validators=download.validators,
        linked_next_page=download.next_page,
        notes=download.notes,
        unstorable_because=_why_unstorable(trail, download, document),
    )


def _why_unstorable(trail: Trail, download: Download, document: Document) -> str:
    source = download.source
    if trail.sent_site_headers:
        return "It was read with SITE_HEADERS"
    if secrets_in(trail.visited[0].href):
        return "Its URL holds a secret"
    secrets = {
        form for url in trail.visited[1:] for secret in secrets_in(url.href) for form in (secret, unquote(secret))
    }
    if any(len(secret) >= _MIN_REPEATED_SECRET and secret.encode() in source.body for secret in secrets):
        return "It repeats a secret of the URL that it redirects to"
    if secrets_in(document.next_page):
        return "The URL of its next page holds a secret"
    if download.freshness.no_store:
        return NO_STORE
    if download.ended_early and b"</html>" not in source.body[-1000:].lower():
        return "The site's reply broke off"
    return "" if document.markdown or source.kind == "image" else NO_TEXT
