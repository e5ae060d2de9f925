"""What a response's status and headers mean."""

import time
from email.utils import parsedate_to_datetime
from http.client import responses

from httpx2 import Headers

from ..errors import HttpError

REDIRECTS = (301, 302, 303, 307, 308)


def forbids_storing(headers: Headers) -> bool:
    return "no-store" in headers.get("cache-control", "").lower()


def retry_after(status: int, headers: Headers) -> float | None:
    """The seconds that a busy site asks us to wait."""
    value = headers.get("retry-after", "").strip() if status in (429, 503) else ""
    if value.isdecimal():
        return float(value)
    try:
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def http_error(host: str, status: int, headers: Headers, in_browser: bool = False) -> HttpError:
    if headers.get("cf-mitigated") == "challenge":
        advice = "It shows a bot check, which this server does not try to pass. Use another source."
    elif (wait := retry_after(status, headers)) is not None:
        advice = f"It asks for a wait of {wait:.0f} s."
    elif status in (404, 410):
        advice = "Check the URL, or search for the page."
    elif status == 401:
        advice = "The page needs a login, which this server cannot give. Use another source."
    elif status == 403 and in_browser:
        advice = "It refuses the browser too. Use another source."
    elif status == 403:
        advice = "The site may refuse programs: try useBrowser: true, or another source."
    elif status == 407:
        advice = "The proxy wants a user name and password in its URL (HTTP_PROXY)."
    elif status == 429 or status >= 500:
        advice = "Try again later, or use another source."
    else:
        advice = "Check the URL, or use another source."
    # The standard phrase, not the site's: a status line is page text too.
    name = f"{status} {responses.get(status, '')}".strip()
    return HttpError(f"{host} answered HTTP {name}. {advice}", status)
