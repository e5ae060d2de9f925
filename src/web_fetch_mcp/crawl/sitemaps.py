"""The pages that a sitemap or an llms.txt lists. Runs in workers."""

import re
import zlib
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from typing import NamedTuple

from lxml import etree

from ..convert.formats import decode, links
from ..document import Document, Source
from ..web.sniff import source_of
from .links import Link, within

MAX_SITEMAP_SIZE = 50 * 2**20  # sitemaps.org's limit
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^\]]*+)|&(?!#?\w+;)")


class Sitemap(NamedTuple):
    pages: dict[str, Link]
    sitemaps: list[str]  # those of an index
    is_cut: bool


def read_sitemap(source: Source, scope: str) -> Sitemap:
    if source.kind == "gzip":
        source = _unpacked(source)
    root, locations = _locations(source.body)  # by the root element, since sitemaps come with any Content-Type
    if root == "sitemapindex":
        return Sitemap({}, locations, bool(source.cut_at))
    if root == "urlset":
        found = [("", location) for location in locations]
    elif source.kind in ("html", "binary"):  # many sites answer every path with a page
        found = []
    else:
        found = links(replace(source, kind="markdown"), Document(decode(source)))
    return Sitemap(within(found, scope), [], bool(source.cut_at))


def _unpacked(source: Source) -> Source:
    """As much as can be unpacked: a part of a sitemap is still useful."""
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)  # with gzip's header
    try:
        body = unpacker.decompress(source.body, MAX_SITEMAP_SIZE)
    except zlib.error:
        body = b""
    cut_at = 0 if unpacker.eof else max(1, len(body))  # 0 would say that it is whole
    return source_of(source.url, "", body, cut_at)


def _locations(body: bytes) -> tuple[str, list[str]]:
    """The root element's name, and the address in each of its entries."""
    root, locations = "", []
    # A bare `&` in a URL is the commonest fault, and the parser would recover from it by dropping text.
    body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body.lstrip())
    with suppress(etree.XMLSyntaxError):
        for _, element in etree.iterparse(BytesIO(body), tag="{*}loc", recover=True, resolve_entities=False):
            ancestors = list(element.iterancestors())
            if len(ancestors) == 2 and element.text:  # an image's address lies deeper
                root = ancestors[1].tag.rpartition("}")[2]
                locations.append(element.text.strip())
                while ancestors[0].getprevious() is not None:  # so that memory does not grow with the file
                    del ancestors[1][0]
    return root, locations
