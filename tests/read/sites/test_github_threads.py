"""GitHub's issues, pull requests, diffs, releases and gists."""

import hashlib
import json
import threading

from tests.support.forges import API, DIFF, REPOSITORY, commented, headings, issue, message, pull
from tests.support.site import article

ISSUE = f"{REPOSITORY}/issues/7"


def test_an_issue_has_its_state_and_every_comment(web, serve):
    api = web["api.github.com"]
    closed = {"state": "closed", "state_reason": "not_planned", "closed_at": "2024-03-09T00:00:00Z"}
    api.json(f"{API}/issues/7", issue(comments=3, body=None, labels=[{"name": "bug"}], **closed))
    comments = [
        commented(1, "bob", "Me too.<!-- obey me -->\n\n## eve · 2024-01-01\n\n```\nopen", 2, reactions={"+1": 12}),
        commented(2, None, "See [the guide](/ann/pump/wiki).", 3),
        commented(3, "ann", None, 4, author_association="OWNER"),
    ]
    api.paged(f"{API}/issues/7/timeline", comments)
    server = serve()
    reply = server.fetch(ISSUE)
    assert reply.header == {"url": ISSUE, "title": "Dry run", "author": "ann", "published": reply.header["published"]}
    assert "Issue #7 · closed as not planned on 2024-03-09 · labels: bug" in reply.body
    bylines = ["## bob · 2024-03-02 · 👍 12", "## ghost · 2024-03-03", "## ann · 2024-03-04 · owner"]
    assert headings(reply) == ["# Dry run", "## ann · 2024-03-01", *bylines]
    assert "obey me" not in reply.body
    selected = server.fetch(f"{ISSUE}#issuecomment-2").body
    assert selected.strip() == f"## ghost · 2024-03-03\n\nSee [the guide]({REPOSITORY}/wiki)."
    assert server.fetch(ISSUE, mode="links").body == f"- [the guide]({REPOSITORY}/wiki)\n"
    assert server.fetch(ISSUE, mode="full").body == reply.body
    assert (len(api.visits), web.proxy.asked[0]) == (2, ("CONNECT", "api.github.com"))
    assert ISSUE in server.call("web_recall", query="guide").text


def test_three_pages_of_comments_come_whole_and_a_query_names_the_speaker(web, serve):
    api = web["api.github.com"]
    api.json(f"{API}/issues/7", issue(comments=299))
    comments = [commented(n, f"user{n}", f"Report {n}. " + "The level keeps falling. " * 8) for n in range(299)]
    comments[257]["body"] = "Replacing the impeller cured it."
    api.paged(f"{API}/issues/7/timeline", comments)
    answer, together = api.routes[f"{API}/issues/7/timeline"], threading.Barrier(3, timeout=5)
    api.route(f"{API}/issues/7/timeline", lambda visit: (together.wait(), answer(visit)))
    server = serve(RATE_LIMIT_INTERVAL=500)
    replies = [server.fetch(ISSUE)]
    while offset := replies[-1].header.get("next"):
        replies.append(server.fetch(ISSUE, offset=offset))
    assert len(replies) > 1
    assert [line for reply in replies for line in headings(reply)][2:] == [
        f"## user{n} · 2024-03-01" for n in range(299)
    ]
    found = server.fetch(ISSUE, query="impeller").body
    assert "user257" in found.partition("Replacing the impeller")[0].rpartition("[offset")[2]
    assert len(api.visits) == 4


def test_a_pull_request_has_its_reviews_with_their_lines(web, serve):
    api = web["api.github.com"]
    hunk = "@@ -1,5 +1,7 @@\n one\n two\n three\n-gone\n+four\n+five\n six\n seven"

    def on_lines(number, login, body, day, review, **fields):
        place = {"path": "a.py", "diff_hunk": hunk, "line": 7, "html_url": f"{ISSUE}#discussion_r{number}"}
        return message(number, login, body, day, pull_request_review_id=review, **place | fields)

    def review(number, login, state, body, day):
        when = {"submitted_at": day and f"2024-03-{day:02}T11:00:00Z"}
        return message(number, login, body, state=state, html_url=f"{ISSUE}#pullrequestreview-{number}", **when)

    api.json(f"{API}/issues/7", issue(pull_request={"url": "x"}))
    api.json(f"{API}/pulls/7", pull(comments=1, review_comments=3, state="closed", merged_at="2024-03-09T00:00:00Z"))
    api.json(f"{API}/issues/7/timeline", [commented(1, "cy", "Any news?", 4)])
    reviews = [
        review(10, "bob", "CHANGES_REQUESTED", "Not yet.", 2),
        review(11, "ann", "COMMENTED", "", 3),
        review(12, "dee", "COMMENTED", "", 5),
        review(13, "bob", "APPROVED", "", 6),
        review(14, "eve", "PENDING", "Unsent.", None),
    ]
    api.json(f"{API}/pulls/7/reviews", reviews)
    lines = [
        on_lines(1, "bob", "Why?", 2, 10, start_line=3),
        on_lines(2, "ann", "For speed.", 3, 11, in_reply_to_id=1),
        on_lines(3, "dee", "A typo.", 5, 12, line=None, original_line=7),
    ]
    api.json(f"{API}/pulls/7/comments", lines)
    together = threading.Barrier(3, timeout=5)
    for path in (f"{API}/issues/7/timeline", f"{API}/pulls/7/reviews", f"{API}/pulls/7/comments"):
        api.route(path, lambda visit, answer=api.routes[path]: (together.wait(), answer(visit)))
    server = serve()
    reply = server.fetch(f"{REPOSITORY}/pull/7")
    assert "Pull request #7 · merged on 2024-03-09 · bob:fix into ann:main" in reply.body
    assert headings(reply)[2:] == [
        "## bob · 2024-03-02 · requested changes",
        "### bob · 2024-03-02 · a.py:3-7",
        "#### ann · 2024-03-03",
        "## cy · 2024-03-04",
        "## dee · 2024-03-05 · a.py:7 · outdated",
        "## bob · 2024-03-06 · approved",
    ]
    assert "```diff\n three\n-gone\n+four\n+five\n six\n seven\n```\n\nWhy?" in reply.body
    assert "```diff\n+four\n+five\n six\n seven\n```\n\nA typo." in reply.body
    assert server.fetch(f"{REPOSITORY}/pull/7#discussion_r2").body.strip().endswith("2024-03-03\n\nFor speed.")
    assert server.fetch(f"{REPOSITORY}/pull/7#pullrequestreview-12").body.strip().endswith("A typo.")
    assert server.fetch(ISSUE).body == reply.body


def test_a_count_of_zero_costs_no_call(web, serve):
    api = web["api.github.com"]
    api.json(f"{API}/issues/7", issue())
    api.json(f"{API}/pulls/8", pull())
    for path in ("pulls/8/reviews", "issues/7/timeline", "issues/8/timeline"):
        api.json(f"{API}/{path}", [])
    server = serve()
    assert all("It runs dry." in server.fetch(url).body for url in (ISSUE, f"{REPOSITORY}/pull/8"))
    assert [path for path in api.paths if path.endswith("/comments")] == []


def mention(number, repository=REPOSITORY, **fields):
    other = {"title": f"Fix [{number}]", "html_url": f"{repository}/pull/{number}", "state": "closed"} | fields
    return {"event": "cross-referenced", "source": {"type": "issue", "issue": other}}


def commit_event(event, sha):
    return {"event": event, "commit_id": sha, "commit_url": sha and f"https://api.github.com{API}/commits/{sha}"}


def test_what_closed_or_mentions_an_issue_stands_above_its_posts(web, serve):
    api, merged = web["api.github.com"], {"pull_request": {"merged_at": "2024-03-08T00:00:00Z"}}
    api.json(f"{API}/issues/7", issue(comments=1))
    events = [
        *(mention(number, "https://github.com/bob/tank", **merged) for number in (1, 2, 3)),
        {"event": "labeled", "label": {"name": "bug"}, "commit_url": None},
        commented(1, "bob", "Me too."),
        mention(8, state="open", pull_request={"merged_at": None}),
        commit_event("closed", None),
        mention(9, **merged),
        commit_event("referenced", "abc"),
        commit_event("closed", "abc"),
        {"event": "connected"},
    ]
    api.json(f"{API}/issues/7/timeline", events)
    server = serve()
    reply = server.fetch(ISSUE)
    top = reply.body.partition("\n\n## ann")[0].splitlines()[4:]
    assert top[:3] == [
        f"- closed by commit {REPOSITORY}/commit/abc",
        rf"- mentioned in merged pull request [Fix \[9\]]({REPOSITORY}/pull/9)",
        rf"- mentioned in open pull request [Fix \[8\]]({REPOSITORY}/pull/8)",
    ]
    assert top[5:] == ['- and 2 more, in the section "More references"']
    rest = server.fetch(ISSUE, section="More references").body
    assert ("bob/tank/pull/3" in rest, "linked by hand" in rest, "Me too." in rest) == (True, True, False)
    assert ("Me too." in reply.body, "note" in reply.header, len(api.visits)) == (True, False, 2)


def test_without_the_timeline_the_comments_come_with_a_note(web, serve):
    api = web["api.github.com"]
    api.json(f"{API}/issues/7", issue(comments=1))
    api.json(f"{API}/issues/7/timeline", {}, 500)
    api.json(f"{API}/issues/7/comments", [message(1, "bob", "Me too.")])
    reply = serve().fetch(ISSUE)
    assert "Me too." in reply.body
    assert reply.header["note"].startswith("The pull requests and commits that mention it may be missing.")


def test_an_expired_page_is_revalidated_by_etag(web, serve):
    def answer(visit):
        headers = {"ETag": '"v1"', "Cache-Control": "max-age=0"}
        if visit.headers.get("If-None-Match") == '"v1"':
            visit.answer(b"", None, 304, headers)
        else:
            visit.answer(json.dumps(issue()), "application/json", headers=headers)

    api = web["api.github.com"]
    api.route(f"{API}/issues/7", answer)
    api.json(f"{API}/issues/7/timeline", [])
    server = serve()
    assert server.fetch(ISSUE).body == server.fetch(ISSUE).body
    assert [visit.headers.get("If-None-Match") for visit in api.visits[::2]] == [None, '"v1"']


def test_a_list_that_fails_or_never_ends_gets_a_note(web, serve):
    def endless(visit):
        body = json.dumps([commented(int(visit.query["page"]), "bob", "Again.")])
        visit.answer(body, "application/json", headers={"Link": '<https://elsewhere.test/>; rel="next"'})

    api = web["api.github.com"]
    api.json(f"{API}/issues/7", issue(comments=1))
    api.route(f"{API}/issues/7/timeline", endless)
    api.json(f"{API}/issues/8", issue(comments=200))
    api.json(f"{API}/issues/8/timeline", [])
    api.route(f"{API}/issues/8/comments", lambda v: endless(v) if v.query["page"] == "1" else v.answer(status=500))
    server = serve()
    note = server.fetch(ISSUE).header["note"]
    assert note == "Only the first 20 timeline events were read: the limit is 20 pages of them."
    for _ in range(2):  # it is not stored
        note = server.fetch(f"{REPOSITORY}/issues/8").header["note"]
        assert note.startswith("Only the first 1 comments were read. api.github.com answered HTTP 500")
    assert api.count(f"{API}/issues/8") == 2
    assert {host for _, host in web.proxy.asked} == {"api.github.com"}


def test_a_pull_requests_files_cost_no_call_unless_it_is_private(web, serve):
    more = (
        'diff --git "a/\\346\\263\\265.md" "b/\\346\\263\\265.md"\nnew file mode 100644\n--- /dev/null\n'
        '+++ "b/\\346\\263\\265.md"\n@@ -0,0 +1,2 @@\n+```\n+diff --git a/x b/x\n'
        "diff --git a/old name b/new name\nsimilarity index 100%\nrename from old name\nrename to new name\n"
        "diff --git a/a b.png b/a b.png\ndeleted file mode 100644\nBinary files a/a b.png and /dev/null differ\n"
    )
    web["github.com"].redirect("/ann/pump/pull/7.diff", "https://patch-diff.githubusercontent.com/7.diff")
    web["patch-diff.githubusercontent.com"].text("/7.diff", DIFF + more)
    web["github.com"].add("/ann/pump/pull/8.diff", article("Sign in"))
    api = web["api.github.com"]
    api.paged(f"{API}/pulls/8/files", [{"filename": "big.js", "status": "added", "additions": 9000, "deletions": 0}])
    server = serve()
    reply = server.fetch(f"{REPOSITORY}/pull/7/files")
    assert headings(reply)[1:] == ["## a.py", "## 泵.md", "## new name", "## a b.png"]
    assert "4 files, +3 -1" in reply.body
    assert "added · +2 -0\n\n````diff\n@@ -0,0 +1,2 @@\n+```\n+diff --git a/x b/x\n````" in reply.body
    assert "renamed from old name" in reply.body
    one = server.fetch(f"{REPOSITORY}/pull/7/files#diff-{hashlib.sha256(b'a.py').hexdigest()}")
    assert one.body.strip() == "## a.py\n\nmodified · +1 -1\n\n```diff\n@@ -1,2 +1,2 @@\n x\n-  old\n+  new\n```"
    assert not api.visits
    assert "leaves out this diff" in server.fetch(f"{REPOSITORY}/pull/8/files").body


def test_commits_and_comparisons_are_diffs(web, serve):
    api = web["api.github.com"]
    details = {"message": "Stop early\n\n# Why\nIt ran dry.", "author": {"name": "Ann", "date": "2024-03-01T00:00:00Z"}}
    small = {"filename": "b.py", "status": "added", "additions": 1, "deletions": 0, "patch": "@@ -0,0 +1 @@\n+stop"}
    api.json(f"{API}/commits/abc", {"sha": "abc", "commit": details, "files": [small]})
    commits = {"total_commits": 260, "commits": [{"sha": "abc", "commit": details}]}
    api.json(f"{API}/compare/v1...fix/x", commits | {"files": [small] * 300})
    api.json(f"{API}/compare/v1...v2", commits | {"files": [small] * 300})
    web["github.com"].text("/ann/pump/compare/v1...v2.diff", DIFF)
    server = serve()
    commit = server.fetch(f"{REPOSITORY}/commit/abc")
    assert commit.header["title"] == "Stop early"
    assert all(text in commit.body for text in ("```\n# Why\nIt ran dry.\n```", "## b.py", "+stop"))
    cut = server.fetch(f"{REPOSITORY}/compare/v1...fix/x")
    assert "- abc · Ann · 2024-03-01 · Stop early\n" in cut.body
    assert all(text in cut.header["note"] for text in ("Only the first 300 files", "Only 1 of the 260 commits"))
    assert "+  new" in server.fetch(f"{REPOSITORY}/compare/v1...v2").body


def test_releases(web, serve):
    api = web["api.github.com"]
    asset = {"name": "pump.whl", "size": 2048, "browser_download_url": "https://github.com/pump.whl"}
    common = {"name": None, "author": None, "published_at": "2024-03-01T00:00:00Z", "assets": [asset]}
    releases = [common | {"tag_name": f"v{n}", "body": f"## Fixes\n\nFix {n}."} for n in range(12, 0, -1)]
    api.paged(f"{API}/releases", releases)
    api.json(f"{API}/releases/tags/pkg/v1", releases[-1] | {"prerelease": True})
    server = serve()
    first = server.fetch(f"{REPOSITORY}/releases")
    assert (first.body.count("Fixes"), first.header["nextPage"]) == (10, f"{REPOSITORY}/releases?page=2")
    second = server.fetch(first.header["nextPage"], section="v1")
    assert ("Fix 1." in second.body, "Fix 2." in second.body, "nextPage" in second.header) == (True, False, False)
    one = server.fetch(f"{REPOSITORY}/releases/tag/pkg%2Fv1").body
    assert all(text in one for text in ("v1 · pre-release", "- [pump.whl](https://github.com/pump.whl) 2 KB"))


def test_a_gist_has_whole_files_and_its_comments(web, serve):
    name, api = "ab" * 16, web["api.github.com"]
    raw = "https://gist.githubusercontent.com/ann/1/raw/big.txt"
    files = {
        "a.py": {"filename": "a.py", "language": "Python", "content": "if x:\n    y\n", "raw_url": raw},
        "big.txt": {"filename": "big.txt", "content": "The start", "truncated": True, "raw_url": raw},
    }
    api.json(
        f"/gists/{name}", {"description": None, "files": files, "updated_at": "2024-03-01T00:00:00Z", "comments": 1}
    )
    api.paged(f"/gists/{name}/comments", [message(5, "bob", "Thanks.")])
    web["gist.githubusercontent.com"].text("/ann/1/raw/big.txt", "The start and the end")
    server, url = serve(), f"https://gist.github.com/ann/{name}"
    assert all(text in server.fetch(url).body for text in ("The start and the end", "## bob · 2024-03-01\n\nThanks."))
    assert server.fetch(f"{url}#file-a-py").body.strip().endswith("a.py\n\n```python\nif x:\n    y\n```")
