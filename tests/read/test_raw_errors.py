"""An error whose body is read with `mode: raw` has the same effect on the store as in any other mode."""

from tests.support.site import PROSE, article


def test_a_page_that_is_gone_is_marked_in_the_library(server, site):
    server.fetch(url := site.add("/", article("Bilby")))
    site.add("/", "Removed.", status=410)
    assert "web_recall" in server.fetch(url, mode="raw", fresh=True).header["note"]
    assert "is gone" in server.call("web_recall", query="bilby", site=site.url).pages[0].header["note"]
    assert "410" in server.fetch(url).error


def test_an_outage_leaves_the_copy_that_can_stand_in(server, site):
    server.fetch(url := site.add("/", article("Pump"), headers={"Cache-Control": "max-age=0"}))
    site.add("/", "Back soon.", status=503)
    assert "Back soon." in server.fetch(url, mode="raw", fresh=True).error
    reply = server.fetch(url)
    assert (PROSE in reply.body, "stale copy" in reply.header["note"]) == (True, True)
