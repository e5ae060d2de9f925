"""URLs, parsed once and as a browser parses them."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from ada_url import URL

from ..errors import BadInput, Refused
from ..text.wording import one_line
from .hosts import bare_host, is_local, literal_address

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

MAX_TYPED_URL_LENGTH = 2000
MAX_URL_LENGTH = 16_000  # a site may redirect to a signed link, and those are long
_ANOTHER_SPELLING = re.compile(r"(?:/index)?(?:\.html?)?(?:\.md)?(?=\?)")
_SCHEME = re.compile(r"https?:|[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.I)  # `host:8080` has no scheme
_LOGIN_NAME = re.compile(
    r"(?:[\w:]*|wp-)(?:log[-_]?(?:in|on)|sign[-_]?(?:in|on|up))(?:\.\w+)?|sso|o?auth2?|authorize|passport", re.I
)
_TRACKER = re.compile(r"(?:utm_\w+|gclid|fbclid|msclkid|yclid|mc_[ce]id|igshid|spm|_hs\w+|srsltid)(?:=|$)", re.I)


class Url(NamedTuple):
    href: str  # without the fragment, unless that is a script's route, as in `/#/guide`
    scheme: str
    host: str  # lower case ASCII, with no brackets or trailing dot
    port: int
    authority: str  # as in the Host header
    path: str
    query: str  # with its question mark
    fragment: str  # decoded

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def route(self) -> str:
        """The fragment that is part of `href`, decoded."""
        return unquote(self.href.partition("#")[2])


@lru_cache(256)
def parse_url(text: str, base: str | None = None, max_length: int = MAX_URL_LENGTH) -> Url:
    try:
        url = URL(text, base)
    except ValueError:
        shown = re.sub(r"(?<=//).*@", "…@", one_line(text, 300))
        raise BadInput(f"{shown[:100]!r} is not a valid URL.") from None
    scheme = url.protocol[:-1]
    if scheme not in ("http", "https"):
        raise Refused(f"Only http and https URLs can be read, not {one_line(scheme, 20)}.")
    if url.username or url.password:
        raise Refused("URLs with a user name or password are not read.", "Remove them from the URL.")
    href, _, fragment = url.href.partition("#")
    if fragment.startswith(("/", "!")):
        href, fragment = url.href, ""
    if len(href) > max_length:
        raise Refused(f"The URL has {len(href)} characters; the limit is {max_length}.")
    port = int(url.port or (443 if scheme == "https" else 80))
    return Url(href, scheme, bare_host(url.hostname), port, url.host, url.pathname, url.search, unquote(fragment))


def parse_typed_url(text: str) -> Url:
    """A URL as a model or a person gives it, perhaps with no scheme."""
    text = text.strip().removeprefix("<").removesuffix(">")
    if _SCHEME.match(text):
        return parse_url(text, max_length=MAX_TYPED_URL_LENGTH)
    if text.startswith(("/", ".")) and not text.startswith("//"):
        raise BadInput(f"{one_line(text, 100)!r} is a path.", "Give a whole URL, such as https://example.org/page.")
    secure, plain = (
        parse_url(f"{scheme}://{text.removeprefix('//')}", max_length=MAX_TYPED_URL_LENGTH)
        for scheme in ("https", "http")
    )
    return plain if is_local(plain.host) and plain.port != 443 else secure


def web_url(text: str, base: str | None = None) -> Url | None:
    """For links from outside, where one that cannot be read is simply left out."""
    try:
        return parse_url(text, base)
    except (BadInput, Refused):
        return None


def as_route(url: Url) -> Url:
    """For the browser, where a fragment such as `#tab=api` picks what a script shows, and so is part of the address."""
    if not re.search("[=/]", url.fragment) or re.match(r"page=\d|:~:", url.fragment):
        return url
    return url._replace(href=f"{url.href}#{quote(url.fragment, safe='/=&?:')}", fragment="")


def is_same_site(one: Url, other: Url) -> bool:
    """Whether both lie in one registrable domain."""
    return one.host == other.host or _site(one.host) == _site(other.host)


def is_login_url(url: str) -> bool:
    """Whether a whole part of its path, or the first of its host, names a login."""
    host, *segments = url.partition("?")[0].partition("://")[2].split("/")
    return any(map(_LOGIN_NAME.fullmatch, [host.partition(".")[0], *segments]))


def without_trackers(url: Url) -> str:
    kept = "&".join(pair for pair in url.query[1:].split("&") if pair and not _TRACKER.match(pair))
    return f"{url.origin}{url.path}{'?' if kept else ''}{kept}"


def canonical(url: Url) -> str:
    """The same for spellings of a URL that nearly always lead to one page. Not itself a URL."""
    path, _, query = without_trackers(url).partition("://")[2].removeprefix("www.").partition("?")
    route = url.href.partition("#")[2].strip("/!")
    return f"{unquote(path).rstrip('/')}?{'&'.join(sorted(query.split('&')))}#{route}"


def page_identity(url: Url) -> str:
    """Looser than `canonical`: `guide/`, `guide/index.html` and `guide.md` are one page."""
    return _ANOTHER_SPELLING.sub("", canonical(url), count=1)


def _site(host: str) -> str:
    return host if literal_address(host) else _public_suffixes().privatesuffix(host) or host


@cache
def _public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # slow to load, and needed only when two hosts differ

    return PublicSuffixList()
