"""An issue or a pull request as a discussion: its comments, reviews and line comments, in order of time."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from ....document import Document
from ....text.discussion import Post
from ....text.markdown import fenced, link
from ....text.wording import counted, one_line
from ..writing import as_shown, facts, listed, paragraphs
from .references import Reference, thread_document

THREAD_PAGE_LACKS = "comments, reviews and references"

_ROLES = ("OWNER", "MEMBER", "COLLABORATOR")
_REACTIONS = {"+1": "👍", "-1": "👎"}
_VERDICTS = {
    "APPROVED": "approved",
    "CHANGES_REQUESTED": "requested changes",
    "REQUEST_CHANGES": "requested changes",
    "DISMISSED": "dismissed review",
}
_SHOWN_LINES = 4  # of a diff, above a comment on one line, as on the page


@dataclass
class User:
    login: str


@dataclass
class Label:
    name: str


@dataclass
class _Milestone:
    title: str


@dataclass
class Asset:
    browser_download_url: str
    name: str = ""
    size: int | None = None


@dataclass(kw_only=True)
class Message:
    """The fields that an issue, a comment and a review share."""

    id: int
    body: str | None
    user: User | None
    html_url: str | None = None
    original_author: str = ""  # in a repository that was moved to Gitea
    author_association: str = ""
    reactions: dict[str, int | str] | None = None
    assets: list[Asset] | None = None
    anchors: tuple[str, ...] = field(default=(), repr=False)

    def post(self, date: datetime, url: str, *labels: str) -> Post:
        role = self.author_association.lower() if self.author_association in _ROLES else ""
        counts = self.reactions or {}
        votes = [f"{sign} {counts[name]}" for name, sign in _REACTIONS.items() if counts.get(name)]
        attached = [link(one_line(asset.name), asset.browser_download_url) for asset in self.assets or ()]
        fragment = (self.html_url or "").partition("#")[2]
        return Post(
            body=paragraphs(as_shown(self.body, url), listed("Attached", attached)),
            author=self.original_author or (self.user.login if self.user else "ghost"),
            date=str(date.date()),
            anchors=(fragment, *self.anchors) if fragment else self.anchors,
            labels=(role, *labels, *votes),
        )


@dataclass(kw_only=True)
class Comment(Message):
    created_at: datetime
    # The rest is for a comment on lines of a diff.
    path: str | None = None
    diff_hunk: str | None = None
    in_reply_to_id: int | None = None
    pull_request_review_id: int | None = None
    line: int | None = None
    start_line: int | None = None
    original_line: int | None = None
    original_start_line: int | None = None
    position: int | None = None
    original_position: int | None = None
    new_line: int | None = None
    resolver: User | None = None


@dataclass(kw_only=True)
class Review(Message):
    state: str
    submitted_at: datetime | None = None  # a pending review has none
    comments_count: int = 0
    dismissed: bool = False


@dataclass(kw_only=True)
class Issue(Message):
    title: str
    number: int | str
    state: str
    created_at: datetime
    closed_at: datetime | None = None
    state_reason: str | None = None
    labels: list[Label] | None = None
    assignees: list[User] | None = None
    milestone: _Milestone | None = None
    comments: int | None = None
    pull_request: dict[str, object] | None = None

    def summary(self) -> str:
        reason = f" as {self.state_reason.replace('_', ' ')}" if self.state == "closed" and self.state_reason else ""
        return facts(f"Issue #{self.number}", self._state(reason), *self._triage())

    def _state(self, reason: str = "") -> str:
        date = f" on {self.closed_at.date()}" if self.closed_at and self.state == "closed" else ""
        return f"{self.state}{reason}{date}"

    def _triage(self) -> list[str]:
        return [
            listed("labels", (label.name for label in self.labels or ())),
            listed("assigned to", (user.login for user in self.assignees or ())),
            f"milestone: {self.milestone.title}" if self.milestone else "",
        ]


@dataclass
class Branch:
    label: str | None


@dataclass(kw_only=True)
class Pull(Issue):
    head: Branch
    base: Branch
    merged_at: datetime | None
    draft: bool = False
    review_comments: int | None = None
    changed_files: int | None = None
    additions: int | None = None
    deletions: int | None = None
    diff_page: str = ""

    def summary(self) -> str:
        lines = "" if self.additions is None else f", +{self.additions} -{self.deletions}"
        return facts(
            f"Pull request #{self.number}",
            f"merged on {self.merged_at.date()}" if self.merged_at else self._state(),
            "draft" if self.draft else "",
            f"{self.head.label} into {self.base.label}",
            *self._triage(),
            "" if self.changed_files is None else counted(self.changed_files, "file") + lines,
            f"the diff: {self.diff_page}",
        )


def write_thread(
    url: str,
    issue: Issue,
    comments: Sequence[Comment],
    references: Sequence[Reference] = (),
    reviews: Sequence[Review] = (),
) -> Document:
    """A conversation about some lines stands under the review that began it."""
    submitted = {review.id: review.submitted_at for review in reviews if review.submitted_at}
    by_review: dict[int, list[Post]] = defaultdict(list)
    events: list[tuple[datetime, list[Post]]] = []
    for conversation in _conversations(comments):
        first, posts = conversation[0], list(_conversation_posts(conversation, url))
        if first.pull_request_review_id in submitted:
            by_review[first.pull_request_review_id] += posts
        else:
            events.append((first.created_at, posts))
    for review in reviews:
        if date := submitted.get(review.id):
            events.append((date, _review_posts(review, date, by_review[review.id], url)))
    events.sort(key=lambda event: event[0].timestamp())
    opening = replace(issue.post(issue.created_at, url), anchors=(f"issue-{issue.id}",))
    later = [post for _, posts in events for post in posts]
    return thread_document(url, issue.title, issue.summary(), [opening, *later], references)


def _conversations(comments: Sequence[Comment]) -> list[list[Comment]]:
    """Each is a comment and the replies to it."""
    conversations: dict[Hashable, list[Comment]] = defaultdict(list)
    first_of: dict[Hashable, Hashable] = {}
    for comment in sorted(comments, key=lambda comment: comment.created_at.timestamp()):
        # GitHub numbers line comments apart from the others.
        own, parent = (comment.id, bool(comment.path)), (comment.in_reply_to_id, bool(comment.path))
        first_of[own] = first_of.get(parent, own)
        conversations[first_of[own]].append(comment)
    return list(conversations.values())


def _conversation_posts(conversation: list[Comment], url: str) -> Iterator[Post]:
    first, *replies = conversation
    last_line = first.line or first.original_line or first.new_line
    first_line = first.start_line if first.line else first.original_start_line
    lines = f"{first_line}-{last_line}" if first_line and first_line != last_line else last_line
    place = f"{first.path}:{lines}" if first.path and lines else first.path or ""
    is_outdated = first.original_line and not first.line
    states = ("outdated" if is_outdated else "", "resolved" if first.resolver else "")
    post = first.post(first.created_at, url, place, *states)
    if first.diff_hunk:
        post = replace(post, body=paragraphs(_discussed_lines(first.diff_hunk, first_line, last_line), post.body))
    yield post
    yield from (replace(reply.post(reply.created_at, url), depth=1) for reply in replies)


def _discussed_lines(hunk: str, first: int | None, last: int | None) -> str:
    """A comment's hunk ends at its last line. Removed lines have no number in the new file, and are not counted."""
    lines = hunk.rstrip("\n").split("\n")
    wanted = last - first + 1 if first and last else 1
    numbered = [index for index, line in enumerate(lines) if not line.startswith("-")]
    start = numbered[-wanted] if 1 < wanted <= len(numbered) else len(lines) - wanted
    return fenced("\n".join(lines[max(0, min(start, len(lines) - _SHOWN_LINES)) :]), "diff")


def _review_posts(review: Review, date: datetime, line_posts: list[Post], url: str) -> list[Post]:
    verdict = _VERDICTS.get("DISMISSED" if review.dismissed else review.state)
    post = review.post(date, url, verdict or "review")
    if verdict or post.body or len([post for post in line_posts if not post.depth]) > 1:
        return [post, *(replace(post, depth=post.depth + 1) for post in line_posts)]
    # Every lone line comment and every reply comes with an empty review, which says nothing.
    return [replace(first, anchors=first.anchors + post.anchors) for first in line_posts[:1]] + line_posts[1:]
