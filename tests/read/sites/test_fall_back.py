"""Whatever the API does, the page is still read, and the reply says what may be missing."""

import json
import subprocess
import sys
import time

import pytest

from tests.support.client import eventually, on_disk
from tests.support.forges import API, REPOSITORY, commented, file, headings, issue
from tests.support.site import PROSE, article

ISSUE = f"{REPOSITORY}/issues/7"
TOKEN = "ghp_0123456789abcdef"
WITH_TOKEN = json.dumps({"api.github.com": {"Authorization": f"Bearer {TOKEN}"}})


@pytest.fixture
def api(web):
    web["github.com"].fallback = lambda visit: visit.answer(article("The page"))
    web["api.github.com"].json(f"{API}/issues/7/timeline", [])
    return web["api.github.com"]


def broken_off(visit):
    visit.begin("application/json", headers={"Content-Length": 9999})
    visit.wfile.write(b'{"id": 1')
    visit.close_connection = True


def answering(body="", status=200, headers=None):
    text = body if isinstance(body, str) else json.dumps(body)
    return lambda visit: visit.answer(text, "application/json", status, headers)


FAILURES = {
    "wrapped": (answering({"data": issue()}), "unknown shape"),
    "a field is missing": (answering({name: value for name, value in issue().items() if name != "body"}), "shape"),
    "a field has another type": (answering(issue(title=["a"])), "unknown shape"),
    "a web page": (lambda visit: visit.answer(article("Your network's login")), "unknown shape"),
    "deep JSON": (answering("[" * 300_000), "unknown shape"),
    "a huge count": (answering(issue(comments=10**400)), "OverflowError"),
    "an outage": (answering(status=500), "HTTP 500"),
    "private": (answering({}, 404), "SITE_HEADERS"),
    "broken off": (broken_off, "broke off"),
    "a redirect": (answering(status=302, headers={"Location": "https://evil.test/"}), "redirects to evil.test"),
}


@pytest.mark.parametrize(("answer", "cause"), FAILURES.values(), ids=FAILURES)
def test_a_failure_gives_the_page_with_a_note(api, serve, web, answer, cause):
    api.route(f"{API}/issues/7", answer)
    reply = serve().fetch(ISSUE)
    assert PROSE in reply.body
    assert "this is the page itself, which may lack comments" in reply.header["note"]
    assert cause in reply.header["note"]
    assert ("CONNECT", "evil.test") not in web.proxy.asked


def test_the_page_that_stood_in_is_not_stored(api, serve):
    server = serve()
    assert PROSE in server.fetch(ISSUE).body
    assert ISSUE not in server.call("web_recall", query="controller tank").text
    api.json(f"{API}/issues/7", issue())
    assert "It runs dry." in server.fetch(ISSUE).body


@pytest.mark.parametrize(
    ("status", "headers", "text"),
    [
        (403, {"x-ratelimit-remaining": 0}, ""),
        (403, {}, "You have exceeded a secondary rate limit."),
        (429, {"retry-after": 300}, ""),
        (200, {"x-ratelimit-remaining": 0}, ""),
    ],
)
def test_a_spent_quota_stops_the_asking(api, serve, web, status, headers, text):
    headers = headers | {"x-ratelimit-reset": int(time.time()) + 600}
    api.json(f"{API}/issues/7", issue(comments=1, message=text), status, headers)
    web["raw.githubusercontent.com"].text("/ann/pump/main/a.py", "x = 1\n")
    server = serve()
    for url in (ISSUE, f"{REPOSITORY}/pull/8"):
        note = server.fetch(url).header["note"]
        assert all(words in note for words in ("quota of api.github.com is spent", "SITE_HEADERS gives 5,000"))
    assert len(api.visits) == 1
    assert server.fetch(f"{REPOSITORY}/blob/main/a.py").body == "x = 1\n"


def test_the_api_is_asked_again_when_its_pause_is_over(api, serve):
    api.json(f"{API}/issues/7", {}, 403, {"retry-after": 1})
    server = serve()
    assert "quota" in server.fetch(ISSUE).header["note"]
    api.json(f"{API}/issues/7", issue())
    eventually(lambda: "It runs dry." in server.fetch(ISSUE).body)


def test_a_silent_or_slow_api_leaves_time_for_the_page(api, serve, web):
    api.route(f"{API}/issues/7", lambda visit: visit.hang())
    web["codeberg.org"].add("/ann/pump/issues/7", article("The page"))
    web["codeberg.org"].fallback = lambda visit: (visit.begin(headers={"Content-Length": 9}), visit.hang())
    server = serve(FETCH_TIMEOUT=6000)
    server.fetch("https://github.com/about")  # the workers have started
    for url in (ISSUE, ISSUE, "https://codeberg.org/ann/pump/issues/7"):
        reply = server.fetch(url)
        assert (PROSE in reply.body, "did not answer in time" in reply.header["note"]) == (True, True)
    assert len(api.visits) == 1


def test_the_domain_lists_hold_for_the_api(api, serve):
    api.json(f"{API}/issues/7", issue())
    assert "It runs dry." in serve().fetch(ISSUE).body
    reply = serve(BLOCKED_DOMAINS="api.github.com").fetch(ISSUE)
    assert (PROSE in reply.body, "BLOCKED_DOMAINS" in reply.header["note"], len(api.visits)) == (True, True, 2)


def test_the_issue_that_the_page_embeds_is_used(api, serve, web):
    def node(number, login, body):
        fields = {"databaseId": number, "author": login and {"login": login}, "createdAt": "2024-03-01T00:00:00Z"}
        return fields | {"__typename": "IssueComment", "body": body}

    embedded = node(70, "ann", "It runs dry.") | {"title": "Dry run", "number": 7, "state": "OPEN"}
    embedded["labels"] = {"edges": []}
    embedded["frontTimelineItems"] = {"totalCount": 40, "edges": [{"node": node(1, None, "First.")}]}
    embedded["backTimelineItems"] = {"edges": [{"node": node(2, "bob", "Last.")}]}
    data = {"payload": {"preloadedQueries": [{"result": {"data": {"repository": {"issue": embedded}}}}]}}
    script = f'<script type="application/json" data-target="react-app.embeddedData">{json.dumps(data)}</script>'
    web["github.com"].add("/ann/pump/issues/7", article("The page", f"<p>{PROSE}</p>{script}"))
    server = serve()
    reply = server.fetch(ISSUE)
    assert headings(reply)[2:] == ["## ghost · 2024-03-01", "## bob · 2024-03-01"]
    assert "leaves out 38 events after its first 1" in reply.header["note"]
    assert server.fetch(f"{ISSUE}#issuecomment-2").body.endswith("Last.")


def test_when_both_fail_the_error_names_both(api, serve, web):
    web["github.com"].add("/ann/pump/issues/7", "", status=404)
    error = serve().fetch(ISSUE).error
    assert error.startswith("github.com answered HTTP 404 Not Found. The API failed too: api.github.com answered")
    assert "opens private repositories" in error


def test_a_stale_copy_stands_in_when_both_refuse(api, serve, web):
    api.json(f"{API}/issues/7", issue(), headers={"Cache-Control": "max-age=0"})
    server = serve()
    server.fetch(ISSUE)
    api.json(f"{API}/issues/7", {}, 429)
    assert PROSE in server.fetch(ISSUE).body
    web["github.com"].add("/ann/pump/issues/7", "", status=403)
    reply = server.fetch(ISSUE)
    assert ("It runs dry." in reply.body, reply.header["note"].startswith("This is a stale copy.")) == (True, True)


def test_raw_reads_the_page_and_its_copy_does_not_pass_for_the_thread(api, serve):
    api.json(f"{API}/issues/7", issue())
    server = serve()
    assert server.fetch(ISSUE, mode="raw").body == article("The page")
    assert not api.visits
    assert "It runs dry." in server.fetch(ISSUE).body
    assert server.fetch(ISSUE, mode="raw").body == article("The page")


def test_an_offset_stays_in_the_page_that_gave_it(api, serve, web):
    web["github.com"].add("/ann/pump/issues/7", article("The page", f"<p>{PROSE}</p>" * 40))
    server = serve()
    offset = server.fetch(ISSUE, maxSize=2000).header["next"]
    api.json(f"{API}/issues/7", issue())
    reply = server.fetch(ISSUE, offset=offset)
    assert (PROSE in reply.body, "may lack" in reply.header["note"]) == (True, True)


def test_other_pages_of_the_site_are_read_as_they_are(api, serve):
    server = serve()
    for path in ("/ann", "/topics/pumps", "/ann/pump/issues", "/ann/pump/wiki/Home", "/ann/pump?tab=MIT-1-ov-file"):
        assert "note" not in server.fetch(f"https://github.com{path}").header
    assert not api.visits
    assert "note" not in server.fetch("https://github.com/why-github/now").header  # it only looks like a repository


def test_a_token_goes_to_the_api_alone_and_its_pages_are_not_stored(api, serve, web, store):
    api.json(f"{API}/issues/7", issue(body="For strangers."))
    assert "For strangers." in serve().fetch(ISSUE).body
    api.json(f"{API}/issues/7", issue(comments=1, body=f"Confidential. {TOKEN}"))
    api.json(f"{API}/issues/7/timeline", [commented(n, "bob", "Confidential. " * 30) for n in range(20)])
    api.json(f"{API}/contents/a.py", file("a.py", "Confidential = 1\n"))
    api.json(f"{API}/issues/8", {"message": "Bad credentials"}, 401)
    raw = web["raw.githubusercontent.com"]
    server = serve(SITE_HEADERS=WITH_TOKEN)
    first = server.fetch(ISSUE, maxSize=2000)
    assert "Confidential. [secret]" in first.body
    assert "Confidential" in server.fetch(ISSUE, offset=first.header["next"]).body
    assert server.fetch(f"{REPOSITORY}/blob/main/a.py").body == "Confidential = 1\n"
    assert "did not accept what SITE_HEADERS has" in server.fetch(f"{REPOSITORY}/issues/8").header["note"]
    assert [visit.headers["Authorization"] for visit in api.visits] == [None] * 2 + [f"Bearer {TOKEN}"] * 4
    assert [visit.headers["Authorization"] for visit in raw.visits + web["github.com"].visits] == [None, None]
    recalled = server.call("web_recall", query="Dry run").text
    assert ("For strangers." in recalled, "Confidential" in recalled) == (True, False)
    assert (on_disk(store, "Confidential"), on_disk(store, TOKEN)) == ([], [])


def test_a_redirect_leads_to_the_reader_but_not_to_the_token(api, serve, web):
    web["short.test"].redirect("/a", ISSUE)
    api.json(f"{API}/issues/7", issue())
    reply = serve(SITE_HEADERS=WITH_TOKEN, FOLLOW_CROSS_DOMAIN_REDIRECTS="true").fetch("https://short.test/a")
    assert (reply.header["url"], "It runs dry." in reply.body) == (ISSUE, True)
    assert [visit.headers["Authorization"] for visit in api.visits] == [None, None]


def test_no_reader_is_imported_until_its_site_comes_up():
    code = "import sys, web_fetch_mcp.read.reader; print(*(m for m in sys.modules if '.read.sites.' in m))"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name.rpartition(".")[2] for name in loaded} == {"api", "catalog", "plan", "quotas", "reading", "shapes"}
