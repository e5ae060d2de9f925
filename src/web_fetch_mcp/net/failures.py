"""Turns the errors of the network libraries into ours, once."""

import re
import ssl

import httpcore2
import httpx2
from ada_url import URL
from anyio import BrokenResourceError, EndOfStream
from h2.exceptions import H2Error
from socksio import SOCKSError

from ..errors import Remedy, Unreachable
from ..text.wording import one_line
from ..web.hosts import is_loopback
from ..web.urls import Url

NETWORK_ERRORS = (
    httpcore2.NetworkError,
    httpcore2.ProtocolError,
    httpcore2.ProxyError,
    httpcore2.TimeoutException,
    httpx2.DecodingError,
    H2Error,
    SOCKSError,
    OSError,
)
# OpenSSL's X509_V_ERR codes.
_NO_ISSUER = (2, 20, 21)
_WRONG_DATE_OR_NAME = (9, 10, 62, 64)


class Dropped(Unreachable):
    """The connection broke after it was made, which is worth one more try."""


class UnknownIssuer(Unreachable):
    """The certificate's issuer is not known. The site may have left out an intermediate certificate."""


def translate_error(error: Exception, url: Url, proxy: str | None) -> Unreachable:
    causes: list[BaseException] = [error]
    while len(causes) < 6 and (cause := causes[-1].__cause__ or causes[-1].__context__):
        causes.append(cause)
    if untrusted := next((cause for cause in causes if isinstance(cause, ssl.SSLCertVerificationError)), None):
        return _untrusted(untrusted, url.host)
    if isinstance(error, httpx2.DecodingError):
        return Unreachable(f"{url.host} sent a compressed body that is damaged.", Remedy.RETRY_LATER)
    if isinstance(error, httpcore2.RemoteProtocolError) and re.match("illegal|conflicting|bad ", str(error)):
        return Unreachable(f"{url.host} sent a reply that is not valid HTTP.", Remedy.USE_BROWSER)
    if isinstance(error, httpcore2.ProxyError | SOCKSError):
        return Unreachable(
            f"The proxy at {URL(proxy or '').host} could not reach {url.host}: {one_line(str(error), 80)}",
            "Check the URL, and the proxy's address and password.",
        )
    if isinstance(error, httpcore2.ConnectError | httpcore2.ConnectTimeout):
        if any(isinstance(cause, ssl.SSLError) for cause in causes):
            return Unreachable(f"The TLS handshake with {url.authority} failed.", "The site may serve only http://.")
        if any(isinstance(cause, BrokenResourceError | EndOfStream) for cause in causes):
            return Dropped(f"{url.host} closed the connection")
        if proxy:
            return Unreachable(
                f"Could not connect to the proxy at {URL(proxy).host}.",
                "Check that it is running. The user can set NO_PROXY=* to go without it.",
            )
        advice = "It may be down, or need a proxy (HTTPS_PROXY)."
        if is_loopback(url.host):
            advice = "Check that the server is running, and on that port."
        return Unreachable(f"Could not connect to {url.authority}.", advice)
    return Dropped(f"{url.host} closed the connection")


def _untrusted(error: ssl.SSLCertVerificationError, host: str) -> Unreachable:
    reason = one_line(getattr(error, "verify_message", None) or str(error), 100)
    cause, code = f"The TLS certificate of {host} is not trusted: {reason}", getattr(error, "verify_code", 0)
    if code in _WRONG_DATE_OR_NAME:
        return Unreachable(cause, Remedy.OTHER_SOURCE)
    advice = "If a company CA signs it, the user can set SSL_CERT_FILE to that CA's PEM file."
    return UnknownIssuer(cause, advice) if code in _NO_ISSUER else Unreachable(cause, advice)
