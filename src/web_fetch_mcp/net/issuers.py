"""Downloads the issuers that a certificate names (RFC 5280, 4.2.2.1)."""

import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.hazmat.primitives.serialization.pkcs7 import load_der_pkcs7_certificates

_MAX_INTERMEDIATES = 3


async def download_issuers(site_certificate: bytes, download: Callable[[str], Awaitable[bytes]]) -> bytes:
    """In DER, one after another. A certificate that may have issued itself is left out."""
    issuers: list[x509.Certificate] = []
    latest = _parse(site_certificate)
    for _ in range(_MAX_INTERMEDIATES):
        if not (address := next(_issuer_addresses(latest), None)):
            break
        latest = [issuer for issuer in _parse(await download(address)) if not _may_be_self_issued(issuer)]
        issuers += latest
    return b"".join(issuer.public_bytes(Encoding.DER) for issuer in issuers)


def _parse(data: bytes) -> list[x509.Certificate]:
    with suppress(ValueError):
        return [x509.load_der_x509_certificate(data)]
    with suppress(ValueError):
        return x509.load_pem_x509_certificates(data)
    with suppress(ValueError):
        return load_der_pkcs7_certificates(data)
    return []


def _issuer_addresses(certificates: list[x509.Certificate]) -> Iterator[str]:
    for certificate in certificates:
        with suppress(x509.ExtensionNotFound, ValueError):
            for access in certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value:
                is_issuer = access.access_method == x509.oid.AuthorityInformationAccessOID.CA_ISSUERS
                if is_issuer and str(access.access_location.value).startswith("http"):
                    yield access.access_location.value


def _may_be_self_issued(certificate: x509.Certificate) -> bool:
    """OpenSSL compares names without case, spacing or string type, so this compares only their letters."""

    def letters(name: x509.Name) -> list[str]:
        text = "".join(attribute.value for attribute in name if isinstance(attribute.value, str))
        return sorted(re.sub("[^A-Za-z0-9]", "", text).lower())

    try:
        return letters(certificate.subject) == letters(certificate.issuer)
    except ValueError:
        return True
