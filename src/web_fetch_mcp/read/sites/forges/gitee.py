"""gitee.com."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ....document import Document
from ....web.urls import Url
from ..paging import read_list
from ..plan import Plan, address, segments
from .changes import DIFF_PAGE_LACKS, read_diff, write_diff
from .code import FILE_PAGE_LACKS, FRONT_PAGE_LACKS, read_front_page, read_path
from .repository import Repository
from .threads import THREAD_PAGE_LACKS, Comment, Issue, Pull, write_thread

if TYPE_CHECKING:
    from ..api import Api

_NOT_OWNERS = ("api", "enterprises", "explore", "features", "gvp", "help", "organizations", "profile", "terms")
_TOKEN_ADVICE = "A token for gitee.com in SITE_HEADERS raises its limit, and opens private repositories."
_RAW_DOMAIN = "giteeusercontent.com"


def plan(url: Url, root: str) -> Plan | None:
    parts = segments(url, root)
    if len(parts) < 2 or parts[0] in _NOT_OWNERS:
        return None
    repository = _repository(f"{parts[0]}/{parts[1].removesuffix('.git')}")
    by = partial(Plan, token_advice=_TOKEN_ADVICE)
    match parts[2:]:
        case []:
            return by(lambda api: read_front_page(api, repository), FRONT_PAGE_LACKS, is_guess=True)
        case ["blob" | "tree" as view, *path] if path:
            return by(lambda api: read_path(api, repository, path, likely_file=view == "blob"), FILE_PAGE_LACKS)
        case ["issues", number] if number.isalnum() and number.isupper():  # such as I4CD5P
            return by(lambda api: _read_thread(api, repository, "issues", number), THREAD_PAGE_LACKS)
        case ["pulls", number] if number.isdecimal():
            return by(lambda api: _read_thread(api, repository, "pulls", number), THREAD_PAGE_LACKS)
        case ["pulls", number, "files"] if number.isdecimal():
            return by(lambda api: _read_pull_files(api, repository, number), DIFF_PAGE_LACKS)
    return None


def _repository(name: str) -> Repository:
    url = address("https://gitee.com", name)
    return Repository(
        name=name,
        url=url,
        api_url=address("https://gitee.com/api/v5/repos", name),
        folders_url=f"{url}/tree",
        files_url=f"{url}/blob",
        raw_url=f"{url}/raw",
        raw_domain=_RAW_DOMAIN,
    )


async def _read_thread(api: "Api", repository: Repository, kind: str, number: str) -> Document:
    issue, comments = await asyncio.gather(
        api.json(repository.at(kind, number), Pull if kind == "pulls" else Issue),
        read_list(api, "comments", repository.at(kind, number, "comments"), list[Comment]),
    )
    if kind == "issues":
        api.notes.append("The pull requests and commits that are linked to it are not shown.")
    url = address(repository.url, kind, number)
    comments = [replace(comment, anchors=(f"note_{comment.id}", f"note_{comment.id}_link")) for comment in comments]
    issue = replace(issue, diff_page=f"{url}/files") if isinstance(issue, Pull) else issue
    return await api.pool.run(write_thread, url, issue, comments)


async def _read_pull_files(api: "Api", repository: Repository, number: str) -> Document:
    url = address(repository.url, "pulls", number)
    files = await read_diff(api, f"{url}.diff", _RAW_DOMAIN)
    return await api.pool.run(write_diff, f"Changes of {repository.name}!{number}", url, files)
