"""Small replies in the shapes of GitHub's API, which Gitea and Gitee share."""

import base64

REPOSITORY = "https://github.com/ann/pump"
API = "/repos/ann/pump"
DIFF = "diff --git a/a.py b/a.py\nindex 1..2 100644\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n x\n-  old\n+  new\n"
ABOUT = {"full_name": "ann/pump", "description": "Keeps a tank full.", "default_branch": "main"}


def message(number, login, body, day=1, **fields):
    return {
        "id": number,
        "user": login and {"login": login},
        "body": body,
        "created_at": f"2024-03-{day:02}T10:00:00Z",
        "html_url": f"{REPOSITORY}/issues/7#issuecomment-{number}",
    } | fields


def commented(*arguments, **fields):
    """A comment as GitHub's timeline has it."""
    return message(*arguments, **fields) | {"event": "commented"}


def issue(**fields):
    return (
        message(70, "ann", "It runs dry.") | {"title": "Dry run", "number": 7, "state": "open", "comments": 0} | fields
    )


def pull(**fields):
    return issue(head={"label": "bob:fix"}, base={"label": "ann:main"}, merged_at=None, review_comments=0) | fields


def listing(*names):
    return [{"name": name.rstrip("/"), "type": "dir" if name.endswith("/") else "file", "size": 9} for name in names]


def file(name, text):
    return {"name": name, "type": "file", "size": len(text), "content": base64.encodebytes(text.encode()).decode()}


def headings(reply):
    return [line for line in reply.body.splitlines() if line.startswith("#")]
