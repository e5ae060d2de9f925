"""GitLab's issues and merge requests."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from ....document import Document
from ....errors import WebFetchError
from ....text.discussion import Post
from ..paging import PAGE_SIZE, read_list, read_pages
from ..plan import UnexpectedReply, address
from ..writing import as_shown, facts, listed
from .references import REFERENCES_MISSING, Reference, thread_document
from .repository import Repository

if TYPE_CHECKING:
    from ..api import Api

# Such as `mentioned in commit 1a2b3c4d`, `closed via merge request !12`, and `... duplicate of group/project#3`.
_REFERENCE = re.compile(
    r"(?P<words>(?:mentioned in|closed via|closed with|marked .{0,30}duplicate of)[a-z ]{0,20}) "
    r"(?:(?P<project>\w[\w.-]*(?:/\w[\w.-]*)*)?(?P<sign>[!#@]))?(?P<id>[\da-f]+)"
)
_VIEWS = {"!": "merge_requests", "#": "issues", "@": "commit"}


@dataclass
class _User:
    username: str


@dataclass
class _Milestone:
    title: str


@dataclass(kw_only=True)
class _Issue:
    iid: int
    title: str
    description: str | None
    state: str
    author: _User | None
    created_at: datetime
    labels: list[str]
    user_notes_count: int | None = None
    assignees: list[_User] | None = None
    milestone: _Milestone | None = None
    closed_at: datetime | None = None
    # The rest is for a merge request.
    merged_at: datetime | None = None
    source_branch: str = ""
    target_branch: str = ""


@dataclass(kw_only=True)
class _Position:
    new_path: str | None = None
    new_line: int | None = None
    old_line: int | None = None


@dataclass(kw_only=True)
class _Note:
    id: int | str
    author: _User | None
    created_at: datetime
    system: bool  # an event, such as a change of labels
    body: str | None = None  # the API's name for the text
    note: str | None = None  # the page's name for it
    position: _Position | None = None
    resolved: bool | None = None

    @property
    def text(self) -> str:
        return self.body or self.note or ""


@dataclass(kw_only=True)
class _Discussion:
    notes: list[_Note]
    position: _Position | None = None


async def read_thread(api: "Api", repository: Repository, kind: str, number: str) -> Document:
    url = address(repository.url, "-", kind, number)
    issue = await api.json(repository.at(kind, number), _Issue)
    discussions: list[_Discussion] = []
    # The page loads its comments by script, so falling back to it would gain nothing.
    count = issue.user_notes_count
    with api.optional(REFERENCES_MISSING if count == 0 else f"Its comments ({count}) and references are missing."):
        discussions = await _discussions(api, repository.at(kind, number, "discussions"), url, count)
    return await api.pool.run(_write, repository, url, issue, discussions)


async def _discussions(api: "Api", api_url: str, page_url: str, comment_count: int | None) -> list[_Discussion]:
    """The API wants a token even for a public project. The address that the page's script asks does not."""
    found = None
    if not api.has_token(api_url):
        with suppress(WebFetchError):
            found = await _page_discussions(api, page_url)
    if found is None or (not found and comment_count != 0):
        found = await read_list(api, "threads", api_url, list[_Discussion])
    if any(note.body is None and note.note is None for discussion in found for note in discussion.notes):
        raise UnexpectedReply("They came in an unknown shape.")
    return found


async def _page_discussions(api: "Api", page_url: str) -> list[_Discussion]:
    cursor = ""

    async def read_page(_: int) -> tuple[list[_Discussion], bool]:
        nonlocal cursor
        reply = await api.get(
            address(page_url, "discussions.json", per_page=PAGE_SIZE, cursor=cursor), "application/json"
        )
        cursor = reply.headers.get("x-next-page-cursor", "")
        return await api.parse(reply, list[_Discussion]), bool(cursor)

    return await read_pages(api, "threads", read_page)


def _write(repository: Repository, url: str, issue: _Issue, discussions: list[_Discussion]) -> Document:
    posts = [_post(issue.description, issue.author, issue.created_at, url)]
    for discussion in discussions:
        notes = [note for note in discussion.notes if not note.system or _is_verdict(note)]
        for note in notes:
            post = _post(note.text, note.author, note.created_at, url)
            post = replace(post, anchors=(f"note_{note.id}",))
            labels = (_place(note.position or discussion.position), "resolved" if note.resolved else "")
            posts.append(replace(post, labels=labels) if note is notes[0] else replace(post, depth=1))
    ended = None if issue.state == "opened" else issue.merged_at or issue.closed_at
    intro = facts(
        f"Merge request !{issue.iid}" if issue.source_branch else f"Issue #{issue.iid}",
        f"{issue.state} on {ended.date()}" if ended else issue.state.replace("opened", "open"),
        issue.source_branch and f"{issue.source_branch} into {issue.target_branch}",
        listed("labels", issue.labels),
        listed("assigned to", (user.username for user in issue.assignees or ())),
        f"milestone: {issue.milestone.title}" if issue.milestone else "",
        issue.source_branch and f"the diff: {url}/diffs",
    )
    events = (note.text for discussion in discussions for note in discussion.notes if note.system)
    references = [reference for text in events if (reference := _reference(text, repository))]
    return thread_document(url, issue.title, intro, posts, references)


def _reference(event: str, repository: Repository) -> Reference | None:
    if not (found := _REFERENCE.fullmatch(event.strip())):
        return None
    # A project in the same group is named without the group.
    root, project = repository.url.removesuffix(address("", repository.name)), found["project"]
    if project and "/" not in project:
        project = f"{repository.name.rpartition('/')[0]}/{project}"
    url = address(root, project or repository.name, "-", _VIEWS[found["sign"] or "@"], found["id"])
    return Reference(words=found["words"], url=url, closes=event.startswith("closed"), is_pull=found["sign"] == "!")


def _is_verdict(note: _Note) -> bool:
    return note.text.startswith(("approved this", "unapproved this", "requested changes"))


def _post(body: str | None, author: _User | None, date: datetime, url: str) -> Post:
    return Post(body=as_shown(body, url), author=author.username if author else "ghost", date=str(date.date()))


def _place(position: _Position | None) -> str:
    if not position or not position.new_path:
        return ""
    line = position.new_line or position.old_line
    return f"{position.new_path}:{line}" if line else position.new_path
