"""gist.github.com: a gist's files and comments."""

import asyncio
import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ....convert.formats import decode
from ....document import Document
from ....text.discussion import Post
from ....text.markdown import fenced
from ....web.urls import Url
from ..paging import read_list
from ..plan import Plan, address, segments
from ..writing import as_shown, document_of
from .github import API, TOKEN_ADVICE
from .threads import Comment, User

if TYPE_CHECKING:
    from ..api import Api

_ID = re.compile(r"[0-9a-f]{20,32}|\d+")
_MAX_LARGE_FILES = 10


@dataclass(kw_only=True)
class _File:
    filename: str
    raw_url: str
    content: str
    truncated: bool = False
    language: str | None = None
    encoding: str = "utf-8"


@dataclass(kw_only=True)
class _Gist:
    description: str | None
    files: dict[str, _File]
    updated_at: datetime
    comments: int
    owner: User | None = None
    truncated: bool = False


def plan(url: Url, root: str) -> Plan | None:
    match segments(url, root):
        case [name] | [_, name] if _ID.fullmatch(name):
            return Plan(lambda api: _read(api, name), "comments, and the indentation of files", TOKEN_ADVICE)
    return None


async def _read(api: "Api", name: str) -> Document:
    gist = await api.json(address(API, "gists", name), _Gist)
    large = [file for file in gist.files.values() if file.truncated][:_MAX_LARGE_FILES]
    comments, _ = await asyncio.gather(
        read_list(api, "comments", address(API, "gists", name, "comments"), list[Comment], gist.comments),
        asyncio.gather(*(_complete(api, file) for file in large)),
    )
    return await api.pool.run(_write, address("https://gist.github.com", name), gist, comments)


async def _complete(api: "Api", file: _File) -> None:
    with api.optional("A large file is not whole."):
        source = (await api.get(f"https://gist.githubusercontent.com/{urlsplit(file.raw_url).path[1:]}")).source
        if source.kind not in ("binary", "image", "pdf", "office", "gzip"):
            file.content, file.truncated = await api.pool.run(decode, source), bool(source.cut_at)


def _write(url: str, gist: _Gist, comments: list[Comment]) -> Document:
    opening = Post(body="", author=gist.owner.login if gist.owner else "ghost", date=str(gist.updated_at.date()))
    posts = [
        replace(opening, body=_body(file, url), labels=(file.filename,), anchors=(_anchor(file),))
        for file in gist.files.values()
    ]
    posts += [
        replace(comment.post(comment.created_at, url), anchors=(f"gistcomment-{comment.id}",)) for comment in comments
    ]
    notes = [f"The API gives only the first {len(gist.files)} files."] if gist.truncated else []
    return document_of(gist.description or next(iter(gist.files), "Gist"), posts=posts, notes=notes)


def _body(file: _File, url: str) -> str:
    if file.encoding == "base64":
        return f"A binary file: {file.raw_url}"
    text = (
        as_shown(file.content, url)
        if file.language == "Markdown"
        else fenced(file.content, (file.language or "").lower())
    )
    return f"The end of this file is missing. All of it: {file.raw_url}\n\n{text}" if file.truncated else text


def _anchor(file: _File) -> str:
    return "file-" + re.sub(r"\W+", "-", file.filename.lower()).strip("-")
