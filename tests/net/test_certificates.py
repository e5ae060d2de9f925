"""A missing intermediate certificate is fetched, and gives nobody new trust."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from typing import NamedTuple

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.programs import need_browser
from tests.support.site import PROSE, article

PEM, DER = serialization.Encoding.PEM, serialization.Encoding.DER


class Issued(NamedTuple):
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey


def issue(name, issuer=None, issuer_url=None, issuer_name=None, days=30):
    """A CA, unless the name is an address."""
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
    signer = issuer.certificate.subject if issuer else x509.Name.from_rfc4514_string(f"CN={issuer_name or name}")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(
        signer, subject, key.public_key(), x509.random_serial_number(), now - timedelta(9), now + timedelta(days)
    ).add_extension(x509.BasicConstraints(not name[0].isdigit(), None), critical=True)
    if name[0].isdigit():
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(name))]), critical=False)
    if issuer_url:
        where = x509.UniformResourceIdentifier(issuer_url)
        access = x509.AccessDescription(x509.oid.AuthorityInformationAccessOID.CA_ISSUERS, where)
        builder = builder.add_extension(x509.AuthorityInformationAccess([access]), critical=False)
    return Issued(builder.sign(issuer.key if issuer else key, hashes.SHA256()), key)


ROOT = issue("Root")


@pytest.fixture
def secure_site(new_site, site):
    """A site that sends only its own certificate, which names where its issuer's is."""

    def build(issuer, name="127.0.0.1", days=30):
        leaf = issue(name, issuer, site.add("/issuer.der", issuer.certificate.public_bytes(DER)), days=days)
        key = leaf.key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        secure = new_site(trustme.LeafCert(key, leaf.certificate.public_bytes(PEM), []))
        secure.add("/", article("Secure"))
        return secure

    return build


@pytest.fixture
def trusting(start, tmp_path):
    (file := tmp_path / "root.pem").write_bytes(ROOT.certificate.public_bytes(PEM))
    return lambda **settings: start(SSL_CERT_FILE=file, **settings)


@pytest.fixture(params=[False, True], ids=["download", "browser"])
def way(request):
    """The arguments for each way to read a page."""
    if request.param:
        need_browser()
    return {"useBrowser": request.param}


def test_missing_intermediates_are_fetched_once_and_through_the_guard(trusting, secure_site, site, way):
    upper = issue("Upper", ROOT)
    secure = secure_site(issue("Lower", upper, site.add("/upper.pem", upper.certificate.public_bytes(PEM))))
    assert "not trusted" in trusting(ALLOWED_PRIVATE_HOSTS=secure.address).fetch(secure.url, **way).error
    assert site.connections == 0
    server = trusting()
    assert all(PROSE in server.fetch(secure.url, fresh=True, **way).body for _ in range(2))
    assert [visit.path for visit in site.visits] == ["/issuer.der", "/upper.pem"]


def test_a_fetched_certificate_is_never_trusted_for_itself(trusting, secure_site, way):
    server, good = trusting(), issue("Intermediate", ROOT)
    for issuer, options in (
        (issue("Stranger"), {}),
        (issue("Stranger", issuer_name="STRANGER"), {}),  # OpenSSL takes this for a root too
        (issue("Intermediate", issue("Root")), {}),
        (good, {"name": "127.0.0.9"}),
        (good, {"days": -1}),
    ):
        secure = secure_site(issuer, **options)
        error = server.fetch(secure.url, **way).error
        assert ("not trusted" in error, "company CA" in error, secure.visits) == (True, not options, [])
