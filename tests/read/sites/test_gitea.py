"""A real Gitea, under a path of its host, known only by its markup."""

import json

import pytest

from tests.support.client import eventually
from tests.support.forges import headings
from tests.support.gitea import gitea_server

CODE = "def start():\n    if low:\n        run()\n"


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    with gitea_server(tmp_path_factory.mktemp("gitea"), "/git") as gitea:
        gitea.post("/user/repos", name="pump", description="Keeps a tank full.", default_branch="main")
        files = {
            "README.md": "# Pump\n\nSee [the code](src/a.py).\n",
            "src/a.py": CODE,
            "水泵 说明.html": "<p>水泵</p>",
        }
        gitea.commit("ann/pump", files, message="Start")
        gitea.sha = gitea.commit("ann/pump", {"src/b.py": "x\ny\nz\n"}, message="Add b", new_branch="fix/b")
        gitea.post("/user/repos", name="secret", private=True)
        gitea.post("/repos/ann/secret/issues", title="Hidden", body="Confidential.")
        gitea.page = f"{gitea.url}/ann/pump"
        yield gitea


def test_a_repository_its_folders_and_its_files(gitea, server):
    front = server.fetch(gitea.page)
    assert (headings(front), "note" in front.header) == (["# ann/pump", "## Pump", "## Files"], False)
    assert "Keeps a tank full." in front.body
    assert f"[the code]({gitea.page}/src/branch/main/src/a.py)" in front.body
    assert server.fetch(f"{gitea.page}/src/branch/main/src/a.py#L2-L3").body == CODE.partition("\n")[2]
    assert server.fetch(f"{gitea.page}/src/branch/main/水泵 说明.html").body == "<p>水泵</p>"
    assert f"({gitea.page}/src/branch/fix/b/src/b.py)" in server.fetch(f"{gitea.page}/src/branch/fix/b/src").body
    assert server.fetch(f"{gitea.page}/src/commit/{gitea.sha}/src/b.py").body == "x\ny\nz\n"
    assert server.fetch(f"{gitea.page}/src/branch/fix/b/src/bb.py").error.endswith("b.py, a.py")
    assert "appSubUrl" in server.fetch(gitea.page, mode="raw").body


def test_an_issue_with_more_comments_than_a_page_of_the_api_holds(gitea, start):
    number = gitea.post("/repos/ann/pump/issues", title="Dry run", body="It runs dry.")["number"]
    comments = [gitea.post(f"/repos/ann/pump/issues/{number}/comments", body=f"Report {n}.") for n in range(55)]
    server = start()
    reply = server.fetch(f"{gitea.page}/issues/{number}")
    assert [line for line in reply.body.splitlines() if "Report" in line] == [f"Report {n}." for n in range(55)]
    assert f"Issue #{number} · open" in reply.body
    assert server.fetch(comments[52]["html_url"]).body.strip().partition("\n\n")[2] == "Report 52."


def test_a_pull_request_its_diff_and_its_commit(gitea, server):
    made = gitea.post("/repos/ann/pump/pulls", title="Add b", body="For speed.", head="fix/b", base="main")
    path, url = f"/repos/ann/pump/pulls/{made['number']}", made["html_url"]
    eventually(lambda: gitea.call("GET", path)["mergeable"])
    for review, text in (("Not yet.", "Why y?"), ("", "It is needed.")):
        line = {"path": "src/b.py", "new_position": 2, "body": text}
        gitea.post(f"{path}/reviews", event="COMMENT", body=review, comments=[line])
    reply = server.fetch(url)
    assert "fix/b into main · 1 file, +3 -0" in reply.body
    day = reply.header["published"]
    assert headings(reply)[2:] == [f"## ann · {day} · review", f"### ann · {day} · src/b.py:2", f"#### ann · {day}"]
    assert "+x\n+y\n```\n\nWhy y?" in reply.body
    assert server.fetch(url.replace("/pulls/", "/issues/")).body == reply.body
    for diff in (f"{url}/files", f"{gitea.page}/commit/{gitea.sha}"):
        assert "## src/b.py\n\nadded · +3 -0\n\n```diff\n@@ -0,0 +1,3 @@\n+x\n+y\n+z\n```" in server.fetch(diff).body


def test_the_pull_request_that_closed_an_issue_and_a_commit_that_mentions_it(gitea, server):
    repository = "/repos/ann/pump"
    made = gitea.post(f"{repository}/issues", title="Leak", body="It leaks.")
    for number in range(52):  # the references then lie on the timeline's second page
        gitea.call("PATCH", f"{repository}/issues/{made['number']}", title=f"Leak {number}")
    sha = gitea.commit("ann/pump", {"seal.py": "x\n"}, message=f"Try a <seal> for #{made['number']}", new_branch="seal")
    fix = gitea.post(f"{repository}/pulls", title="Seal it", body=f"Closes #{made['number']}", head="seal", base="main")
    path = f"{repository}/pulls/{fix['number']}"
    eventually(lambda: gitea.request("POST", f"{path}/merge", Do="merge").is_success)  # it checks the branch first
    eventually(lambda: sha in server.fetch(made["html_url"], fresh=True).body)
    reply = server.fetch(made["html_url"], fresh=True)
    assert f"\n\n- closed by merged pull request [Seal it]({fix['html_url']})\n" in reply.body
    assert f"- mentioned in commit [Try a <seal> for #{made['number']}]({gitea.page}/commit/{sha})" in reply.body
    assert "note" not in reply.header


def test_releases(gitea, server):
    gitea.post("/repos/ann/pump/releases", tag_name="v1", name="First", body="It pumps.")
    for path in ("releases", "releases/latest", "releases/tag/v1"):
        assert "v1 · First\n\nIt pumps." in server.fetch(f"{gitea.page}/{path}").body


def test_a_private_repository_needs_the_token(gitea, server, start):
    url = f"{gitea.url}/ann/secret/issues/1"
    assert "SITE_HEADERS opens private repositories" in server.fetch(url).error
    headers = {gitea.url.split("/")[2]: {"Authorization": f"token {gitea.token}"}}
    assert "Confidential." in start(SITE_HEADERS=json.dumps(headers)).fetch(url).body


def test_its_other_pages_are_ordinary(gitea, server):
    server.fetch(gitea.page)
    for path in ("/explore/repos", "/ann", "/ann/pump/branches"):
        assert "API" not in server.fetch(gitea.url + path).header.get("note", "")
