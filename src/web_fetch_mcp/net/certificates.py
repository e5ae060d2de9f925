"""The CAs that are trusted, and the intermediate certificates that some sites forget to send."""

import ssl
from collections.abc import Awaitable, Callable

import httpcore2

from ..errors import Unreachable
from ..settings import Settings


def trusted_certificates(settings: Settings) -> ssl.SSLContext:
    try:
        file = settings.ssl_cert_file
        context = ssl.create_default_context(cafile=file) if file else httpcore2.default_ssl_context()
    except ssl.SSLError:
        raise Unreachable("SSL_CERT_FILE holds no certificates.", "It must name a PEM file.") from None
    # Python 3.13 turns this on. It rejects company CAs for faults of form that browsers accept.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


async def with_intermediates(
    settings: Settings, site_certificate: bytes, download: Callable[[str], Awaitable[bytes]]
) -> ssl.SSLContext | None:
    """A context that also knows the issuers that the certificate names, if it names any.

    Those come from an untrusted place, so they must never end a chain. OpenSSL ends one only at a certificate that
    issued itself, or, with the flag for partial chains, at any that it knows. Both ways are closed here.
    """
    from .issuers import download_issuers  # its library is slow to load

    if not (issuers := await download_issuers(site_certificate, download)):
        return None
    context = trusted_certificates(settings)
    context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN
    context.load_verify_locations(cadata=issuers)
    return context
