"""Lets the page's proxy end TLS: for SSL_CERT_FILE, which the browser has no setting for, and to watch a clicked page.

The page's proxy makes each TLS connection itself, and verifies it. The browser gets the bytes under a
throwaway certificate that it is told to accept; it has no other way out, so nothing goes unverified.
"""

import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from anyio.abc import ByteStream
from anyio.streams.tls import TLSStream
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from httpcore2 import AsyncNetworkStream

from ..net.certificates import trusted_certificates
from ..net.network import Network
from ..runtime.lru import LruCache
from ..web.urls import Url


class TlsBridge:
    def __init__(self, network: Network) -> None:
        self._transport = network.transport
        # These are not shared with a pool, which would offer HTTP/2 on them: both sides here speak HTTP/1.1.
        self._outward = trusted_certificates(network.settings)
        self._completed: LruCache[str, ssl.SSLContext] = LruCache(8)  # by origin
        self._inward = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with TemporaryDirectory() as folder:
            (path := Path(folder, "throwaway.pem")).write_bytes(_key_and_certificate())
            self._inward.load_cert_chain(path)

    async def connect(self, site: AsyncNetworkStream, url: Url) -> AsyncNetworkStream:
        return await site.start_tls(self._completed.get(url.origin) or self._outward, url.host)

    async def complete_chain(self, url: Url) -> None:
        """Fetches the intermediate certificates that the site left out, for its next connections."""
        if not self._completed.get(url.origin) and (context := await self._transport.tls_with_intermediates(url)):
            self._completed.put(url.origin, context)

    async def accept(self, browser: ByteStream) -> ByteStream:
        return await TLSStream.wrap(browser, server_side=True, ssl_context=self._inward, standard_compatible=False)


def _key_and_certificate() -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "web-fetch-mcp")])
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now, now + timedelta(365)
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + builder.sign(key, hashes.SHA256()).public_bytes(pem)
