"""How long a response may be reused, by RFC 9111."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC
from email.utils import parsedate_to_datetime

_DIRECTIVE = re.compile(r'([\w-]+)\s*(?:=\s*(?:"([^"]*)"|([^\s,;]*)))?')


@dataclass(frozen=True, slots=True)
class Freshness:
    lifetime: float | None = None  # the seconds that it stays fresh after it came; None if the site states none
    must_revalidate: bool = False  # an expired copy may not stand in, even if the site is down
    is_private: bool = False
    no_store: bool = False

    def limited_by(self, other: "Freshness") -> "Freshness":
        """A page may be reused only as long as what it depends on, such as the redirect that led to it."""
        if other.no_store or other.lifetime == 0:
            lifetime: float | None = 0
        elif self.lifetime is None:
            lifetime = None  # the other's long life says nothing of the page
        else:
            lifetime = self.strictest(other).lifetime
        return replace(self, lifetime=lifetime, is_private=self.is_private or other.is_private)

    def strictest(self, other: "Freshness") -> "Freshness":
        """For a page that is built from both responses."""
        return Freshness(
            min((seconds for seconds in (self.lifetime, other.lifetime) if seconds is not None), default=None),
            self.must_revalidate or other.must_revalidate,
            self.is_private or other.is_private,
            self.no_store or other.no_store,
        )


def freshness_of(headers: Mapping[str, str], now: float) -> Freshness:
    """`headers` have lower-case names."""
    found = _DIRECTIVE.findall(headers.get("cache-control", headers.get("pragma", "")).lower())
    directives = {name: quoted or plain for name, quoted, plain in reversed(found)}  # 4.2.1: the first one counts
    # With a value, `no-cache` and `private` name header fields, and we keep none of those.
    no_cache = directives.get("no-cache") == "" or "*" in headers.get("vary", "")
    return Freshness(
        0 if no_cache else _lifetime(directives, headers, now),
        must_revalidate=no_cache or "must-revalidate" in directives,
        is_private=directives.get("private") == "",
        no_store="no-store" in directives,
    )


def timestamp(http_date: str) -> float | None:
    try:
        date = parsedate_to_datetime(http_date)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def _lifetime(directives: Mapping[str, str], headers: Mapping[str, str], now: float) -> float | None:
    # The cache may be one user's or a team's, so the shorter of the two limits counts.
    limits = [_seconds(directives[name]) for name in ("max-age", "s-maxage") if name in directives]
    if not limits and "expires" not in headers:
        return None
    sent = timestamp(headers.get("date", "")) or now
    # 5.3: an Expires that is not a date means "already expired".
    lifetime = min(limits) if limits else (timestamp(headers["expires"]) or 0) - sent
    age = max(_seconds(headers.get("age", "")), int(now - sent))  # 4.2.3
    return max(0, lifetime - age)


def _seconds(text: str) -> float:
    return float(text) if re.fullmatch(r"[0-9]{1,20}", text.strip()) else 0
