"""Diffs: of a pull request, a commit or a comparison. Each file is a section."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from ....convert.formats import decode
from ....document import Document, Source
from ....text.discussion import Post
from ....text.invisible import strip_invisible
from ....text.markdown import fenced
from ....text.wording import byte_count, counted
from ..plan import UnexpectedReply
from ..writing import Part, document_of, facts, listed, paragraphs, with_parts

if TYPE_CHECKING:
    from ..api import Api

DIFF_PAGE_LACKS = "files of the diff"

_FILE_START = re.compile(r"^diff --git ", re.M)
_NEW_PATH = re.compile(r'^(?:\+\+\+ "?b/|(?:rename|copy) to "?)(.*?)"?\t?$', re.M)
_STATUSES = {"new file": "added", "deleted file": "removed", "rename from": "renamed", "copy from": "copied"}


@dataclass(kw_only=True)
class ChangedFile:
    filename: str
    status: str = "modified"
    previous_filename: str | None = None
    additions: int | None = None
    deletions: int | None = None
    patch: str | None = None  # None for a binary file, or one that is too large


@dataclass
class Signature:
    name: str
    date: datetime


@dataclass
class Details:
    message: str
    author: Signature
    comment_count: int = 0


@dataclass
class Parent:
    sha: str


@dataclass(kw_only=True)
class Commit:
    sha: str
    commit: Details
    parents: list[Parent] | None = None
    files: list[ChangedFile] | None = None


@dataclass(kw_only=True)
class Comparison:
    total_commits: int
    commits: list[Commit]
    files: list[ChangedFile]
    behind_by: int = 0


async def read_diff(api: "Api", url: str, redirects_to: str = "") -> list[ChangedFile]:
    """From an address that gives the output of `git diff`."""
    source = (await api.get(url, redirects_to=redirects_to)).source
    if source.body.strip() and not source.body.startswith(b"diff --git "):
        raise UnexpectedReply("The address of the diff gave something else.")
    if source.cut_at:
        api.notes.append(f"The diff was cut at {byte_count(source.cut_at)} (MAX_RESPONSE_SIZE), so its end is missing.")
    return await api.pool.run(_split, source)


def write_diff(title: str, thread_url: str, files: Sequence[ChangedFile]) -> Document:
    return _with_files(document_of(title, facts(_totals(files), f"the discussion: {thread_url}")), files)


def write_commit(commit: Commit, files: Sequence[ChangedFile]) -> Document:
    details = commit.commit
    subject, _, rest = strip_invisible(details.message).partition("\n")
    parents = listed("parents", (parent.sha[:12] for parent in commit.parents or ()))
    # The message is plain text, where a line may start with `#`.
    post = Post(body=fenced(rest.strip("\n")) if rest.strip() else "", author=details.author.name, date=_date(commit))
    notes = [f"Not shown: {counted(details.comment_count, 'comment')}."] if details.comment_count else []
    intro = facts(f"Commit {commit.sha}", parents, _totals(files))
    return _with_files(document_of(subject or commit.sha, intro, [post], notes), files)


def write_comparison(title: str, comparison: Comparison) -> Document:
    commits, total = comparison.commits, comparison.total_commits
    behind = f"{counted(comparison.behind_by, 'commit')} behind" if comparison.behind_by else ""
    lines = [_commit_line(commit) for commit in commits]
    notes = [f"Only {len(commits)} of the {total} commits are listed."] if len(commits) < total else []
    document = document_of(title, facts(counted(total, "commit"), behind, _totals(comparison.files)), notes=notes)
    return _with_files(with_parts(document, [Part("Commits", "\n".join(lines))] if lines else []), comparison.files)


def _commit_line(commit: Commit) -> str:
    subject = commit.commit.message.partition("\n")[0]
    return f"- {facts(commit.sha[:12], commit.commit.author.name, _date(commit), subject)}"


def _date(commit: Commit) -> str:
    return str(commit.commit.author.date.date())


def _totals(files: Sequence[ChangedFile]) -> str:
    added, removed = sum(file.additions or 0 for file in files), sum(file.deletions or 0 for file in files)
    return f"{counted(len(files), 'file')}, +{added} -{removed}"


def _with_files(document: Document, files: Sequence[ChangedFile]) -> Document:
    return with_parts(document, map(_file_part, files))


def _file_part(file: ChangedFile) -> Part:
    status = f"{file.status} from {file.previous_filename}" if file.previous_filename else file.status
    has_lines = file.additions or file.deletions
    absent = "The API leaves out this diff, as too large." if has_lines else "No lines changed, or the file is binary."
    counts = f"+{file.additions} -{file.deletions}" if has_lines else ""
    name = file.filename.encode(errors="replace")
    # GitHub's anchor, then those of GitLab and Gitea.
    sha256, sha1 = hashlib.sha256(name).hexdigest(), hashlib.sha1(name, usedforsecurity=False).hexdigest()
    body = paragraphs(facts(status, counts), fenced(file.patch, "diff") if file.patch else absent)
    return Part(file.filename, body, (file.filename, f"diff-{sha256}", sha1, f"diff-{sha1}"))


def _split(source: Source) -> list[ChangedFile]:
    return [_changed_file(text) for text in _FILE_START.split(decode(source))[1:]]


def _changed_file(text: str) -> ChangedFile:
    header, marker, hunks = text.partition("\n@@")
    both = header.partition("\n")[0]  # `a/PATH b/PATH`, where the two are the same unless the header says more
    path = found[1] if (found := _NEW_PATH.search(header)) else both[len(both) // 2 + 1 :].strip('"').removeprefix("b/")
    previous = re.search(r'^(?:rename|copy) from "?(.*?)"?$', header, re.M)
    status = next((status for words, status in _STATUSES.items() if f"\n{words} " in header), "modified")
    mode = re.search(r"^new mode (\d+)", header, re.M)
    return ChangedFile(
        filename=_unescaped(path),
        status=f"mode {mode[1]}, {status}" if mode else status,
        previous_filename=_unescaped(previous[1]) if previous else None,
        additions=hunks.count("\n+"),
        deletions=hunks.count("\n-"),
        patch=f"@@{hunks}" if marker else None,
    )


def _unescaped(path: str) -> str:
    """Git writes the bytes of a name outside ASCII in octal."""
    raw = re.sub(rb"\\([0-3][0-7]{2})", lambda found: bytes([int(found[1], 8)]), path.encode(errors="replace"))
    return raw.decode(errors="replace")
