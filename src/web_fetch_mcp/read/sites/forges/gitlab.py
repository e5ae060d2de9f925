"""GitLab, on any host: its URLs, projects, files and diffs. `gitlab_threads` has issues and merge requests."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote

from ....document import Document, Source
from ....errors import HttpError, WebFetchError
from ....web.urls import Url
from ..files import file_of
from ..paging import read_list
from ..plan import Plan, address, is_missing, segments
from .changes import DIFF_PAGE_LACKS, Commit, Details, Parent, Signature, read_diff, write_commit, write_diff
from .code import FILE_PAGE_LACKS, FRONT_PAGE_LACKS, read_front_page, read_path
from .gitlab_threads import read_thread
from .repository import About, Entry, Repository
from .threads import THREAD_PAGE_LACKS

if TYPE_CHECKING:
    from ..api import Api

_NOT_GROUPS = ("-", "admin", "api", "assets", "dashboard", "explore", "groups", "help", "oauth", "uploads", "users")
_OLD_VIEWS = ("blob", "tree", "issues", "merge_requests", "commit")  # older links have no `/-/` before these


@dataclass(kw_only=True)
class _Project:
    path_with_namespace: str
    description: str | None
    default_branch: str | None = None
    archived: bool = False
    star_count: int | None = None
    forks_count: int | None = None
    topics: list[str] | None = None
    last_activity_at: datetime | None = None


@dataclass(kw_only=True)
class _Commit:
    id: str
    message: str
    author_name: str
    authored_date: datetime
    parent_ids: list[str]


@dataclass(frozen=True, kw_only=True)
class _Repository(Repository):
    async def about(self, api: "Api") -> About:
        project = await api.json(self.api_url, _Project)
        return About(
            full_name=project.path_with_namespace,
            description=project.description,
            default_branch=project.default_branch,
            archived=project.archived,
            stars_count=project.star_count,
            forks_count=project.forks_count,
            topics=project.topics,
            updated_at=project.last_activity_at,
        )

    async def contents(self, api: "Api", ref: str, path: str) -> list[Entry] | Source:
        """For a path that is no folder, older versions give an empty list, and newer ones a 404."""
        try:
            entries = await read_list(api, "entries", self.at("repository/tree", ref=ref, path=path), list[Entry])
            if entries or not path:
                return entries
        except HttpError as error:
            if not is_missing(error) or not path:
                raise
        source = (await api.get(address(f"{self.at('repository/files')}/{quote(path, safe='')}/raw", ref=ref))).source
        return file_of(self.files_url, f"{ref}/{path}", source.body, source.cut_at)


def plan(url: Url, root: str) -> Plan | None:
    project, view_parts = _split_project(segments(url, root))
    if len(project) < 2 or project[0] in _NOT_GROUPS:
        return None
    repository = _repository(root, "/".join(project).removesuffix(".git"))
    by = partial(Plan, token_advice=f"A token for {url.authority} in SITE_HEADERS opens private projects and comments.")
    match view_parts:
        case []:
            return by(lambda api: read_front_page(api, repository), FRONT_PAGE_LACKS, is_guess=True)
        case ["blob" | "tree" as view, *path] if path:
            return by(lambda api: read_path(api, repository, path, likely_file=view == "blob"), FILE_PAGE_LACKS)
        case ["issues" | "work_items", number] if number.isdecimal():
            return by(lambda api: read_thread(api, repository, "issues", number), THREAD_PAGE_LACKS)
        case ["merge_requests", number] if number.isdecimal():
            return by(lambda api: read_thread(api, repository, "merge_requests", number), THREAD_PAGE_LACKS)
        case ["merge_requests", number, "diffs"] if number.isdecimal() and "commit_id=" not in url.query:
            return by(lambda api: _read_changes(api, repository, number), DIFF_PAGE_LACKS)
        case ["commit", sha] if sha.isalnum():
            return by(lambda api: _read_commit(api, repository, sha), DIFF_PAGE_LACKS)
    return None


def _split_project(parts: list[str]) -> tuple[list[str], list[str]]:
    """The project's path, which may have any number of groups, and what follows it."""
    if "-" in parts:
        return parts[: parts.index("-")], parts[parts.index("-") + 1 :]
    end = next((index for index, part in enumerate(parts) if index > 1 and part in _OLD_VIEWS), len(parts))
    return parts[:end], parts[end:]


def _repository(root: str, name: str) -> Repository:
    url = address(root, name)
    return _Repository(
        name=name,
        url=url,
        api_url=f"{root}/api/v4/projects/{quote(name, safe='')}",
        folders_url=f"{url}/-/tree",
        files_url=f"{url}/-/blob",
        raw_url=f"{url}/-/raw",
    )


async def _read_changes(api: "Api", repository: Repository, number: str) -> Document:
    url = address(repository.url, "-/merge_requests", number)
    try:
        files = await read_diff(api, f"{url}.diff")
    except WebFetchError:  # only the API takes a token
        files = await read_diff(api, repository.at("merge_requests", number, "raw_diffs"))
    return await api.pool.run(write_diff, f"Changes of {repository.name}!{number}", url, files)


async def _read_commit(api: "Api", repository: Repository, sha: str) -> Document:
    found, files = await asyncio.gather(
        api.json(repository.at("repository/commits", sha), _Commit),
        read_diff(api, address(repository.url, "-/commit", f"{sha}.diff")),
    )
    details = Details(found.message, Signature(found.author_name, found.authored_date))
    commit = Commit(sha=found.id, commit=details, parents=list(map(Parent, found.parent_ids)))
    return await api.pool.run(write_commit, commit, files)
