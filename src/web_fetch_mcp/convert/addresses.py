"""Addresses as they are written in a reply: without trackers, and readable."""

import re
from urllib.parse import unquote

from ..text.invisible import strip_invisible
from ..web.urls import web_url, without_trackers

_ENCODED_RUN = re.compile(r"(?:%[89a-f][\da-f])+", re.IGNORECASE)
_NESTED_PARENTHESES = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")


def lean_address(address: str) -> str:
    """Leads to the same page, and can stand between the parentheses of a Markdown link."""
    if "?" in address and "@" not in address and (url := web_url(address)):
        _, mark, fragment = address.partition("#")
        address = without_trackers(url) + mark + fragment
    if "%" in address:
        address = _ENCODED_RUN.sub(_readable, address)
    if " " in address or not address.isprintable():
        address = "%20".join(strip_invisible(address).split())
    return address if _NESTED_PARENTHESES.fullmatch(address) else address.replace("(", "%28").replace(")", "%29")


def _readable(encoded: re.Match[str]) -> str:
    """Other encodings than UTF-8, such as GBK, stay as they are. So do characters that cannot be seen."""
    text = unquote(encoded[0])
    return text if "\ufffd" not in text and text.isprintable() and strip_invisible(text) == text else encoded[0]
