import gzip
import io
import json
import tarfile

import pytest

from tests.support import pdfs
from web_fetch_mcp.convert.formats import convert
from web_fetch_mcp.convert.gzipped import unpack
from web_fetch_mcp.errors import Unreadable
from web_fetch_mcp.web.sniff import source_of


def read(packed, name="a.gz", content_type="application/gzip"):
    return convert(unpack(source_of(f"https://example.org/{name}", content_type, packed), 2000, 20_000))


def tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return file.getvalue()


@pytest.mark.parametrize("content_type", ["application/pdf", "application/x-gzip"])
def test_a_pdf_is_read(content_type):
    assert "Left." in read(gzip.compress(pdfs.pdf([("Wiring", "Left.")])), "a.pdf.gz", content_type).markdown


def test_the_name_inside_gives_the_kind_and_all_members_are_read():
    document = read(gzip.compress(b"a,b\n") + gzip.compress(b"1,2\n"), "a.csv.gz?v=1")
    assert (document.syntax, document.markdown) == ("csv", "a,b\n1,2\n")


def test_text_is_cut_at_its_limit():
    document = read(gzip.compress("水泵\n".encode() * 10**6))
    assert document.markdown == "水泵\n" * 285
    assert "MAX_RESPONSE_SIZE" in document.notes[0]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (tar, "tar archive"),
        (lambda: gzip.compress(b"%PDF-" + bytes(10**6)), "unpacks to more than"),
        (lambda: gzip.compress(b"some text")[:-9], "damaged"),
        (lambda: gzip.compress(gzip.compress(b"text")), "compressed with gzip"),
        (lambda: gzip.compress(bytes(10**6)), "binary data"),
    ],
)
def test_what_cannot_be_read_gets_its_cause(make, cause):
    with pytest.raises(Unreadable, match=cause):
        read(make())


def test_a_gzipped_file_is_fetched_as_the_file_inside(start, site):
    server = start(MAX_RESPONSE_SIZE=500)
    url = site.add("/a.pdf.gz", gzip.compress(pdfs.pdf([("Wiring", "Left.")])), "application/pdf")
    assert "Left." in server.fetch(url).body
    assert "Left." in server.fetch(url, mode="full").body
    assert server.fetch(site.add("/a.txt.gz", gzip.compress(b"fine"), "application/gzip")).body == "fine"
    assert "tar archive" in server.fetch(site.add("/a.tgz", tar(), "application/gzip")).error


def test_a_secret_inside_the_file_is_blanked_before_it_can_be_cut_in_two(start, site):
    token = "hunter2" * 300  # longer than a reply, so no reply could be blanked afterwards
    server = start(SITE_HEADERS=json.dumps({site.address: {"Authorization": f"Bearer {token}"}}))
    url = site.add("/log.txt.gz", gzip.compress(f"Seen: {token}.".encode()), "application/gzip")
    assert server.fetch(url, maxSize=1000).body == "Seen: [secret]."
