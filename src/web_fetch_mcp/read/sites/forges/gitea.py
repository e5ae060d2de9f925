"""Gitea and Forgejo, on any host. Codeberg is one."""

import asyncio
import html
import re
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from pydantic import RootModel

from ....document import Document, Source
from ....web.urls import Url, web_url
from ..paging import read_list, read_pages
from ..plan import Plan, address, segments
from .changes import DIFF_PAGE_LACKS, Commit, read_diff, write_commit, write_diff
from .code import FILE_PAGE_LACKS, FRONT_PAGE_LACKS, read_front_page, read_path
from .references import REFERENCES_MISSING, OtherThread, Reference
from .releases import releases_plan
from .repository import Repository
from .threads import THREAD_PAGE_LACKS, Comment, Issue, Pull, Review, write_thread

if TYPE_CHECKING:
    from ..api import Api

_NOT_OWNERS = ("-", ".well-known", "admin", "api", "assets", "attachments", "avatars", "explore", "org", "repo", "user")
_PAGE_SIZE = 50  # the most that it allows by default
_MAX_REVIEWS_WITH_LINES = 30  # each costs a call
_COMMIT_LINK = re.compile(r'<a href="([^"]+)">([^<]*)')


@dataclass(frozen=True, kw_only=True)
class _Repository(Repository):
    async def large_file(self, api: "Api", ref: str, path: str) -> Source:
        return await self.raw_file(api, f"{ref}/{path}")


@dataclass(kw_only=True)
class _Event:
    type: str
    body: str = ""  # for a commit, a link to it in HTML
    ref_issue: OtherThread | None = None
    ref_action: str = ""

    def reference(self, repository: Repository) -> Reference | None:
        if self.ref_issue and self.ref_action != "neutered":  # that is a mention which was edited out
            return self.ref_issue.reference(says_it_closes=self.ref_action == "closes")
        commit = _COMMIT_LINK.match(self.body) if self.type == "commit_ref" else None
        if commit and (url := web_url(html.unescape(commit[1]), repository.url)):
            return Reference(words="mentioned in commit", url=url.href, title=html.unescape(commit[2]))
        return None


class _Timeline(RootModel[list[_Event] | None]):
    """An empty page is `null`."""


def plan(url: Url, root: str) -> Plan | None:
    parts = segments(url, root)
    if len(parts) < 2 or parts[0] in _NOT_OWNERS or parts[1].endswith((".rss", ".atom")):
        return None
    repository = _repository(root, f"{parts[0]}/{parts[1].removesuffix('.git')}")
    advice = f"A token for {url.authority} in SITE_HEADERS opens private repositories."
    by = partial(Plan, token_advice=advice)
    match parts[2:]:
        case []:
            return by(lambda api: read_front_page(api, repository), FRONT_PAGE_LACKS, is_guess=True)
        case ["src", "branch" | "tag" | "commit" as kind, *path] if path:
            tree = f"{repository.url}/src/{kind}"
            repository = replace(repository, folders_url=tree, files_url=tree)
            return by(lambda api: read_path(api, repository, path, likely_file=True), FILE_PAGE_LACKS)
        case ["issues" | "pulls", number] if number.isdecimal():
            return by(lambda api: _read_thread(api, repository, number), THREAD_PAGE_LACKS)
        case ["pulls", number, "files"] if number.isdecimal():
            return by(lambda api: _read_pull_files(api, repository, number), DIFF_PAGE_LACKS)
        case ["commit", sha] | ["pulls", _, "commits", sha] if sha.isalnum():
            return by(lambda api: _read_commit(api, repository, sha), DIFF_PAGE_LACKS)
        case ["releases", *rest]:
            return releases_plan(repository, rest, url, advice)
    return None


def _repository(root: str, name: str) -> Repository:
    url, api_url = address(root, name), address(root, "api/v1/repos", name)
    tree = f"{url}/src/branch"
    # `media` is `raw` with Git LFS resolved.
    return _Repository(
        name=name, url=url, api_url=api_url, folders_url=tree, files_url=tree, raw_url=f"{api_url}/media"
    )


async def _read_thread(api: "Api", repository: Repository, number: str) -> Document:
    issue, comments, references = await asyncio.gather(
        api.json(repository.at("issues", number), Issue),
        api.json(repository.at("issues", number, "comments"), list[Comment]),  # it has no pages
        _references(api, repository, number),
    )
    if not issue.pull_request:
        return await api.pool.run(write_thread, address(repository.url, "issues", number), issue, comments, references)
    pull, reviews = await asyncio.gather(
        api.json(repository.at("pulls", number), Pull),
        read_list(api, "reviews", repository.at("pulls", number, "reviews", limit=_PAGE_SIZE), list[Review]),
    )
    comments += await _line_comments(api, repository, number, reviews)
    url = address(repository.url, "pulls", number)
    pull = replace(pull, id=issue.id, assets=issue.assets, original_author=issue.original_author)
    return await api.pool.run(write_thread, url, replace(pull, diff_page=f"{url}/files"), comments, references, reviews)


async def _references(api: "Api", repository: Repository, number: str) -> list[Reference]:
    async def read_page(page: int) -> tuple[list[_Event], bool]:
        # Events are filtered after paging, and the total counts one page. So only an empty page shows the end.
        url = repository.at("issues", number, "timeline", limit=_PAGE_SIZE, page=page)
        return (await api.json(url, _Timeline)).root or [], True

    events: list[_Event] = []
    with api.optional(REFERENCES_MISSING):
        events = await read_pages(api, "timeline events", read_page)
    return [reference for event in events if (reference := event.reference(repository))]


async def _line_comments(api: "Api", repository: Repository, number: str, reviews: list[Review]) -> list[Comment]:
    async def of_review(review: Review) -> list[Comment]:
        with api.optional("Line comments are missing."):
            return await api.json(repository.at("pulls", number, "reviews", review.id, "comments"), list[Comment])
        return []

    with_lines = [review for review in reviews if review.comments_count]
    if len(with_lines) > _MAX_REVIEWS_WITH_LINES:
        api.notes.append(f"Line comments were read for only {_MAX_REVIEWS_WITH_LINES} of {len(with_lines)} reviews.")
    found = await asyncio.gather(*map(of_review, with_lines[:_MAX_REVIEWS_WITH_LINES]))
    comments = sorted((comment for some in found for comment in some), key=lambda comment: comment.id)
    # It does not say what a comment answers: those on one line are one conversation.
    first_on: dict[object, int] = {}
    for comment in comments:
        comment.line = comment.position or comment.original_position
        comment.in_reply_to_id = first_on.setdefault((comment.path, comment.position, comment.line), comment.id)
    return comments


async def _read_pull_files(api: "Api", repository: Repository, number: str) -> Document:
    files = await read_diff(api, repository.at("pulls", f"{number}.diff"))
    url = address(repository.url, "pulls", number)
    return await api.pool.run(write_diff, f"Changes of {repository.name}#{number}", url, files)


async def _read_commit(api: "Api", repository: Repository, sha: str) -> Document:
    commit, files = await asyncio.gather(
        api.json(repository.at("git/commits", sha), Commit), read_diff(api, repository.at("git/commits", f"{sha}.diff"))
    )
    return await api.pool.run(write_commit, commit, files)
