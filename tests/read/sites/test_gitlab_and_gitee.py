"""GitLab and Gitee, and how a self-hosted forge is known."""

import json

from tests.support.forges import ABOUT, DIFF, headings, issue, listing, message, pull
from tests.support.site import PROSE, article

PROJECT = "/api/v4/projects/plant%2Fwater%2Fpump"
PAGE = "https://gitlab.com/plant/water/pump"
ISSUE = {
    "iid": 7,
    "title": "Dry run",
    "description": None,
    "state": "opened",
    "author": {"username": "ann"},
    "created_at": "2024-03-01T00:00:00.000Z",
    "labels": ["bug"],
    "user_notes_count": 3,
}
SHELL = '<html><head><script>gon.relative_url_root="{}";</script></head><body><div id="app"></div><script src="a.js">'


def note(number, name, system=False, **text):
    return {"id": number, "author": {"username": name}, "created_at": ISSUE["created_at"], "system": system} | text


def test_a_gitlab_project_its_files_and_its_diffs(web, serve):
    def tree(visit):
        entries = {None: [{"name": "README.md", "type": "blob"}, {"name": "src", "type": "tree"}]}
        entries["src"] = [{"name": "a.py", "type": "blob"}]
        visit.answer(json.dumps(entries.get(visit.query.get("path"), [])), "application/json")

    site = web["gitlab.com"]
    site.json(PROJECT, {"path_with_namespace": "plant/water/pump", "description": None, "default_branch": "main"})
    site.route(f"{PROJECT}/repository/tree", tree)
    site.text("/plant/water/pump/-/raw/main/README.md", PROSE)
    site.text(f"{PROJECT}/repository/files/src%2Fa.py/raw", "a\n  b\n")
    site.text("/plant/water/pump/-/merge_requests/7.diff", DIFF)
    site.text("/plant/water/pump/-/commit/abc.diff", DIFF)
    commit = {"id": "abc", "message": "Renew", "author_name": "Ann", "authored_date": ISSUE["created_at"]}
    site.json(f"{PROJECT}/repository/commits/abc", commit | {"parent_ids": []})
    site.add("/plant/water", article("A subgroup"))
    server = serve()
    assert all(text in server.fetch(PAGE).body for text in (PROSE, f"[src/]({PAGE}/-/tree/main/src)"))
    assert f"[a.py]({PAGE}/-/blob/main/src/a.py)" in server.fetch(f"{PAGE}/-/tree/main/src?ref_type=heads").body
    assert server.fetch(f"{PAGE}/blob/main/src/a.py#L2-2").body == "  b\n"
    assert server.fetch(f"{PAGE}/-/blob/main/src/b.py").error.endswith(": a.py")
    assert all("+  new" in server.fetch(f"{PAGE}/-/{path}").body for path in ("merge_requests/7/diffs", "commit/abc"))
    assert "note" not in server.fetch("https://gitlab.com/plant/water").header


def test_gitlabs_comments_come_without_a_token_or_are_said_to_be_missing(web, serve):
    def discussions(visit):
        on_line = {"position": {"new_path": "a.py", "new_line": 4}}
        first = [on_line | {"notes": [note("1", "bob", note="Why?"), note("2", "ann", note="For speed.")]}]
        events = [note("a", "cy", True, note="added 1 commit"), note("3", "cy", True, note="approved this request")]
        body, cursor = ([{"notes": [event]} for event in events], None) if "cursor" in visit.query else (first, "x")
        visit.answer(json.dumps(body), "application/json", headers={"X-Next-Page-Cursor": cursor})

    site = web["gitlab.com"]
    site.json(f"{PROJECT}/merge_requests/7", ISSUE | {"source_branch": "fix", "target_branch": "main"})
    site.route("/plant/water/pump/-/merge_requests/7/discussions.json", discussions)
    site.json(f"{PROJECT}/issues/7", ISSUE)
    site.json(f"{PROJECT}/issues/7/discussions", {"message": "401 Unauthorized"}, 401)
    server = serve()
    reply = server.fetch(f"{PAGE}/-/merge_requests/7")
    assert "Merge request !7 · open · fix into main · labels: bug" in reply.body
    assert headings(reply)[2:] == ["## bob · 2024-03-01 · a.py:4", "### ann · 2024-03-01", "## cy · 2024-03-01"]
    assert server.fetch(f"{PAGE}/-/merge_requests/7#note_2").body.strip().endswith("01\n\nFor speed.")
    missing = server.fetch(f"{PAGE}/-/issues/7").header["note"]
    assert all(words in missing for words in ("Its comments (3) and references are missing", "SITE_HEADERS"))
    site.json(f"{PROJECT}/issues/7/discussions", [{"notes": [note(1, "bob", body="Me too.")]}])
    with_token = serve(SITE_HEADERS=json.dumps({"gitlab.com": {"PRIVATE-TOKEN": "glpat-0123456789"}}))
    assert "Me too." in with_token.fetch(f"{PAGE}/-/work_items/7").body


def test_gitlabs_references_come_from_its_events(web, serve):
    events = [
        "mentioned in issue tank#3",
        "changed the description",
        "mentioned in commit other/valve@1a2b3c4d",
        "mentioned in commit 5e6f7a8b",
        "mentioned in merge request !12",
        "closed via merge request !12",
    ]
    site = web["gitlab.com"]
    site.json(f"{PROJECT}/issues/7", ISSUE | {"user_notes_count": 0})
    discussions = [{"notes": [note(1, "cy", True, note=text)]} for text in events]
    site.json("/plant/water/pump/-/issues/7/discussions.json", discussions)
    assert [line for line in serve().fetch(f"{PAGE}/-/issues/7").body.splitlines() if line.startswith("- ")] == [
        f"- closed via merge request {PAGE}/-/merge_requests/12",
        f"- mentioned in commit {PAGE}/-/commit/5e6f7a8b",
        "- mentioned in issue https://gitlab.com/plant/water/tank/-/issues/3",
        "- mentioned in commit https://gitlab.com/other/valve/-/commit/1a2b3c4d",
    ]


def test_a_gitlab_list_that_never_ends_gets_a_note(web, serve):
    site, discussions = web["gitlab.com"], [{"notes": [note(1, "bob", note="Again.")]}]
    site.json(f"{PROJECT}/issues/7", ISSUE)
    site.json("/plant/water/pump/-/issues/7/discussions.json", discussions, headers={"X-Next-Page-Cursor": "x"})
    assert "the limit is 20 pages" in serve().fetch(f"{PAGE}/-/issues/7").header["note"]


def test_a_self_hosted_gitlab_is_known_even_by_a_script_shell_or_its_login_page(web, serve):
    site = web["code.test"]
    site.add("/lab/plant/water/pump/-/issues/7", SHELL.format("/lab"))
    site.json(f"/lab{PROJECT}/issues/7", ISSUE | {"user_notes_count": 0})
    site.json(f"/lab{PROJECT}/issues/8", ISSUE | {"user_notes_count": 0})
    for number in "78":
        site.json(f"/lab/plant/water/pump/-/issues/{number}/discussions.json", [])
    site.redirect("/lab/plant/water/pump/-/issues/8", "/lab/users/sign_in")
    site.add("/lab/users/sign_in", SHELL.format("/lab"))
    url = "https://code.test/lab/plant/water/pump/-/issues/"
    server = serve()
    assert [server.fetch(url + number).header["title"] for number in "78"] == ["Dry run"] * 2
    assert site.count("/lab/plant/water/pump/-/issues/8") == 0
    assert serve(CACHE_ENABLED="false").fetch(url + "8").header["url"] == url + "8"


def test_markup_cannot_lead_to_another_origin_and_the_page_is_read_once(web, serve):
    def page(head, body=""):
        return f"<html><head><script>{head}</script></head><body><p>{PROSE}</p><pre>{body}</pre></body></html>"

    site = web["blog.test"]
    site.add("/a/b/issues/1", page("appSubUrl: '//evil.test'"))
    site.add("/a/b/issues/2", page("", "appSubUrl: ''"))
    site.add("/a/b/issues/3", page("appSubUrl: ''"))
    server = serve()
    notes = [server.fetch(f"https://blog.test/a/b/issues/{n}").header.get("note", "") for n in (1, 2, 3)]
    assert ["API failed" in note for note in notes] == [False, False, True]
    assert (site.count("/a/b/issues/3"), {host for _, host in web.proxy.asked}) == (1, {"blog.test"})


def test_gitee(web, serve):
    site, api, page = web["gitee.com"], "/api/v5/repos/ann/pump", "https://gitee.com/ann/pump"
    site.json(api, ABOUT | {"license": "MulanPSL-2.0"})
    site.json(f"{api}/contents", listing("README.md"))
    site.json(f"{api}/contents/READ.md", [])
    site.redirect("/ann/pump/raw/main/README.md", "https://raw.giteeusercontent.com/1?signature=0123456789")
    web["raw.giteeusercontent.com"].text("/1", "# 水泵\n\n水位低时启动。")
    site.json(f"{api}/issues/I4CD5P", issue(number="I4CD5P"))
    comments = [message(n, "bob", f"第{n}条", html_url=None) for n in range(101)]
    site.route(
        f"{api}/issues/I4CD5P/comments",  # with no Link header
        lambda v: v.answer(
            json.dumps(comments[100:] if v.query["page"] == "2" else comments[:100]), "application/json"
        ),
    )
    site.json(f"{api}/pulls/7", pull())
    on_line = message(1, "bob", "为什么？", path="a.py", new_line=3)
    site.json(f"{api}/pulls/7/comments", [on_line, message(2, "ann", "更快。", 2, path="a.py", in_reply_to_id=1)])
    site.text("/ann/pump/pulls/7.diff", DIFF)
    server = serve()
    assert all(text in server.fetch(page).body for text in ("MulanPSL-2.0", "水位低时启动。"))
    assert server.fetch(f"{page}/blob/main/README.md").header["url"] == f"{page}/blob/main/README.md"
    assert server.fetch(f"{page}/blob/main/READ.md").error.endswith(": README.md")
    assert server.fetch(f"{page}/issues/I4CD5P#note_100_link").body.endswith("\n\n第100条")
    assert "linked to it are not shown" in server.fetch(f"{page}/issues/I4CD5P").header["note"]
    assert headings(server.fetch(f"{page}/pulls/7"))[2:] == ["## bob · 2024-03-01 · a.py:3", "### ann · 2024-03-02"]
    assert "+  new" in server.fetch(f"{page}/pulls/7/files").body
    for path in ("pulls/8", "pulls/8/comments"):
        site.add(f"{api}/{path}", "403 Forbidden (Rate Limit Exceeded)", "text/plain", 403)
    assert "quota of gitee.com is spent" in server.fetch(f"{page}/pulls/8").error
