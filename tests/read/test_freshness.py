"""An old page never passes for a new one."""

import json
import shutil
import sys
import time
from pathlib import Path

import pytest

import web_fetch_mcp
from tests.support.client import eventually, over_stdio, run_command, server_process
from tests.support.proxy import Proxy
from tests.support.site import PROSE, article
from web_fetch_mcp.read.request import Request
from web_fetch_mcp.web.urls import parse_url

TEXT = "text/plain"
SECTIONS = "# Guide\n\n## One\n\nFirst part.\n\n## Two\n\nSecond part.\n"


@pytest.mark.parametrize(
    "headers",
    [
        {"Cache-Control": "no-cache", "ETag": '"1"'},
        {"Cache-Control": "max-age=0, must-revalidate"},
        {"Cache-Control": "max-age=600", "Age": 600},
        {"Cache-Control": None, "Expires": "0"},
        {"Vary": "*"},
        {"Cache-Control": None},
    ],
    ids=json.dumps,
)
def test_an_expired_page_is_asked_for_again(server, site, headers):
    server.fetch(site.add("/", "running", TEXT, headers=headers))
    assert server.fetch(site.add("/", "failed", TEXT, headers=headers)).body == "failed"


@pytest.mark.parametrize("rule", [None, "no-cache", "max-age=0, must-revalidate"])
def test_a_page_that_must_be_checked_does_not_stand_in_for_a_crash(server, site, rule):
    server.fetch(site.add("/", "running", TEXT, headers={"Cache-Control": rule}))
    assert "KeyError" in server.fetch(site.add("/", "KeyError", TEXT, status=500)).error


def test_another_part_of_a_public_page_is_the_same_visit_and_a_repeat_is_not(start, keep, site):
    server = start(ALL_PROXY=keep(Proxy({"docs.test": site})).address)
    local = site.add("/guide.md", SECTIONS, TEXT, headers={"Cache-Control": "no-cache"})
    for arguments in ({}, {"section": "One"}, {"query": "second"}, {"mode": "outline"}):
        server.fetch("http://docs.test/guide.md", **arguments)
    assert len(site.visits) == 1
    server.fetch("http://docs.test/guide.md", section="One")
    assert len(site.visits) == 2
    for section in ("One", "Two"):
        server.fetch(local, section=section)
    assert len(site.visits) == 4


def test_a_copy_over_a_minute_old_says_when_it_was_fetched(store, site, tmp_path):
    url = site.add("/", "text", TEXT)
    assert "fetched" not in run_command(store, "fetch", url).stdout
    (tmp_path / "sitecustomize.py").write_text("import time\nnow = time.time\ntime.time = lambda: now() + 120")
    later = run_command(store | {"PYTHONPATH": tmp_path}, "fetch", url).stdout
    assert f'fetched: "{time.gmtime().tm_year}-' in later
    assert len(site.visits) == 1


@pytest.fixture
def publish(site):
    """Sets the word on a page that the site offers as Markdown and as HTML."""

    def set_page(word, headers=None):
        def page(visit):
            is_markdown = visit.headers["Accept"].startswith("text/markdown")
            body = (f"# Pump\n\n{word}", "text/markdown") if is_markdown else (article("Pump", word),)
            visit.answer(*body, headers=headers)

        return site.route("/docs/", page)

    return set_page


@pytest.mark.parametrize(("rule", "requests"), [("max-age=900", 2), ("max-age=0", 3), ("no-store", 3)])
def test_once_newer_html_was_read_the_older_markdown_is_not_given(server, site, publish, rule, requests):
    server.fetch(url := publish("bronze"))
    publish("steel", {"Cache-Control": rule})
    assert "steel" in server.fetch(url, section="Pump").body
    assert "steel" in server.fetch(url).body
    assert len(site.visits) == requests


def test_after_fresh_no_text_and_no_alias_goes_back_to_the_older_page(server, site, publish):
    url, alias = publish("bronze"), site.redirect("/docs", "/docs/")
    server.fetch(alias)
    server.fetch(url, section="Pump")
    publish("steel")
    assert "steel" in server.fetch(url, fresh=True).body
    assert "steel" in server.fetch(url, section="Pump").body
    assert "steel" in server.fetch(alias).body


@pytest.mark.skipif(sys.platform != "linux", reason="sets another process's limits")
def test_on_a_full_disk_the_call_after_fresh_does_not_go_back(store, start, site):
    import resource

    with over_stdio(store) as server:
        server.fetch(site.add("/", "bronze", TEXT))
    server = start()
    url = site.add("/", "steel", TEXT)
    assert server.fetch(url).body == "bronze"
    server_process().rlimit(resource.RLIMIT_FSIZE, (0, 0))
    assert server.fetch(url, fresh=True).body == "steel"
    eventually(lambda: server.fetch(url).body == "steel" and len(site.visits) > 2)
    assert run_command(store, "fetch", url).stdout.endswith("steel\n")


@pytest.mark.anyio
async def test_an_unchanged_body_is_not_converted_again(services, site):
    request = Request.of(parse_url(site.add("/", article("Pump"), headers={"Cache-Control": None})), services.settings)
    first, second = [await services.reader.read(request) for _ in range(2)]
    assert (len(site.visits), second.fetched > first.fetched) == (2, True)
    assert second.document is first.document


def test_a_changed_converter_does_not_get_the_old_conversion(store, site, tmp_path):
    copy = shutil.copytree(Path(web_fetch_mcp.__file__).parent, tmp_path / "code/web_fetch_mcp")
    url, settings = site.add("/", article("Pump")), store | {"PYTHONPATH": copy.parent}
    for _ in range(2):
        assert PROSE in run_command(settings, "fetch", url).stdout
    assert len(site.visits) == 1
    with (copy / "convert/html/render.py").open("a") as source:
        source.write("# changed\n")
    assert PROSE in run_command(settings, "fetch", url).stdout
    assert len(site.visits) == 2


def test_the_next_page_follows_the_link_header_when_the_body_is_unchanged(server, site):
    def next_page(status, link):
        headers = {"Cache-Control": "no-cache", "ETag": '"1"', "Link": link}
        return server.fetch(site.add("/", "[1]" if status == 200 else "", TEXT, status, headers)).header.get("nextPage")

    found = [next_page(200, None), next_page(304, "</2>; rel=next"), next_page(304, None), next_page(200, None)]
    assert found == [None, f"{site.url}/2", f"{site.url}/2", None]
