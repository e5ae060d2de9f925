"""github.com. Without a token its API allows 60 calls an hour, so raw addresses come first."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import parse_qs

from ....document import Document
from ....errors import WebFetchError
from ....web.urls import Url
from ..paging import read_list
from ..plan import Plan, address, segments
from .changes import (
    DIFF_PAGE_LACKS,
    ChangedFile,
    Commit,
    Comparison,
    read_diff,
    write_commit,
    write_comparison,
    write_diff,
)
from .code import FILE_PAGE_LACKS, FRONT_PAGE_LACKS, read_front_page, read_path
from .github_page import issue_in_page
from .github_timeline import read_timeline
from .releases import releases_plan
from .repository import Repository
from .threads import THREAD_PAGE_LACKS, Comment, Issue, Pull, Review, write_thread

if TYPE_CHECKING:
    from ..api import Api

API = "https://api.github.com"
TOKEN_ADVICE = "A token for api.github.com in SITE_HEADERS gives 5,000 calls an hour, and opens private repositories."
_MAX_FILES = 300  # that the API gives with a commit or a comparison
# The site's own pages, which look like a user's.
_NOT_OWNERS = (
    "about account advisories apps codespaces collections contact copilot customer-stories education enterprise "
    "enterprises events explore features issues login marketplace mcp models notifications organizations orgs pricing "
    "pulls readme resources search security sessions settings site solutions sponsors stars team topics trending "
    "user-attachments users"
)


def plan(url: Url, root: str) -> Plan | None:
    parts = segments(url, root)
    if len(parts) < 2 or parts[0] in _NOT_OWNERS.split():
        return None
    repository = _repository(f"{parts[0]}/{parts[1].removesuffix('.git')}")
    by = partial(Plan, token_advice=TOKEN_ADVICE)
    match parts[2:]:
        case [] if parse_qs(url.query[1:]).get("tab", ["readme-ov-file"]) == ["readme-ov-file"]:
            return by(lambda api: read_front_page(api, repository), FRONT_PAGE_LACKS, is_guess=True)
        case ["blob" | "raw" | "tree" as view, *path] if path:
            return by(lambda api: read_path(api, repository, path, likely_file=view != "tree"), FILE_PAGE_LACKS)
        case ["issues", number] if number.isdecimal():
            return by(lambda api: _read_issue(api, repository, number), THREAD_PAGE_LACKS, from_page=issue_in_page)
        case ["pull", number] if number.isdecimal():
            return by(lambda api: _read_pull(api, repository, number), THREAD_PAGE_LACKS)
        case ["pull", number, "files" | "changes"] if number.isdecimal():
            return by(lambda api: _read_pull_files(api, repository, number), DIFF_PAGE_LACKS)
        case ["commit", sha] | ["pull", _, "commits", sha] if not sha.endswith((".diff", ".patch")):
            return by(lambda api: _read_commit(api, repository, sha), DIFF_PAGE_LACKS)
        case ["compare", *refs] if "..." in "/".join(refs) and not refs[-1].endswith((".diff", ".patch")):
            return by(lambda api: _read_comparison(api, repository, "/".join(refs)), DIFF_PAGE_LACKS)
        case ["releases", *rest]:
            return releases_plan(repository, rest, url, TOKEN_ADVICE)
    return None


def _repository(name: str) -> Repository:
    url = address("https://github.com", name)
    return Repository(
        name=name,
        url=url,
        api_url=address(API, "repos", name),
        folders_url=f"{url}/tree",
        files_url=f"{url}/blob",
        raw_url=address("https://raw.githubusercontent.com", name),
    )


async def _read_issue(api: "Api", repository: Repository, number: str) -> Document:
    issue = await api.json(repository.at("issues", number), Issue)
    if issue.pull_request:
        return await _read_pull(api, repository, number)
    comments, references = await read_timeline(api, repository, number, issue)
    return await api.pool.run(write_thread, address(repository.url, "issues", number), issue, comments, references)


async def _read_pull(api: "Api", repository: Repository, number: str) -> Document:
    pull = await api.json(repository.at("pulls", number), Pull)
    (comments, references), reviews, line_comments = await asyncio.gather(
        read_timeline(api, repository, number, pull),
        read_list(api, "reviews", repository.at("pulls", number, "reviews"), list[Review]),
        read_list(
            api, "line comments", repository.at("pulls", number, "comments"), list[Comment], pull.review_comments
        ),
    )
    comments += [replace(comment, anchors=(f"r{comment.id}",)) for comment in line_comments]
    url = address(repository.url, "pull", number)
    return await api.pool.run(write_thread, url, replace(pull, diff_page=f"{url}/files"), comments, references, reviews)


async def _read_pull_files(api: "Api", repository: Repository, number: str) -> Document:
    url = address(repository.url, "pull", number)
    try:
        files = await read_diff(api, f"{url}.diff", "githubusercontent.com")
    except WebFetchError:  # the repository is private, or that host is blocked
        files = await read_list(api, "files", repository.at("pulls", number, "files"), list[ChangedFile])
    return await api.pool.run(write_diff, f"Changes of {repository.name}#{number}", url, files)


async def _read_commit(api: "Api", repository: Repository, sha: str) -> Document:
    commit = await api.json(repository.at("commits", sha), Commit)
    files = await _all_files(api, commit.files or [], address(repository.url, "commit", sha))
    return await api.pool.run(write_commit, commit, files)


async def _read_comparison(api: "Api", repository: Repository, refs: str) -> Document:
    comparison = await api.json(repository.at("compare", refs), Comparison)
    files = await _all_files(api, comparison.files, address(repository.url, "compare", refs))
    return await api.pool.run(write_comparison, f"{repository.name}: {refs}", replace(comparison, files=files))


async def _all_files(api: "Api", files: list[ChangedFile], page_url: str) -> list[ChangedFile]:
    """The API leaves out large diffs, and all files past its limit. The raw diff has them."""
    is_cut = len(files) >= _MAX_FILES
    if is_cut or any(file.patch is None and (file.additions or file.deletions) for file in files):
        with api.optional(f"Only the first {len(files)} files are shown." if is_cut else "Large diffs are missing."):
            return await read_diff(api, f"{page_url}.diff", "githubusercontent.com")
    return files
