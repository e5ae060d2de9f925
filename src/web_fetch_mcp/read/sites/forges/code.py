"""A repository's front page, its folders and its files."""

import asyncio
import posixpath
import re
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import TYPE_CHECKING

from ....convert.formats import decode
from ....document import Document, Source
from ....errors import HttpError, Remedy, Unreadable, Wall, WebFetchError
from ....net.statuses import StatusError
from ....text.markdown import fenced, link, prose_spans
from ....text.wording import byte_count, one_line
from ..files import read_file
from ..plan import NoSuchPath, UnexpectedReply, address, is_missing
from ..writing import Part, as_shown, document_of, paragraphs, with_parts
from .repository import Entry, Repository

if TYPE_CHECKING:
    from ..api import Api

FRONT_PAGE_LACKS = "the README or the list of files"
FILE_PAGE_LACKS = "entries of a folder, or lines and indentation of a file"

_README = re.compile(r"readme(?:\.(md|markdown|rst|txt|adoc|org))?", re.I)
_SYMBOLIC_LINK = re.compile(rb"[\w./-]+\.(?:md|markdown|rst)", re.I)  # its raw text is the path that it points to
_WHOLE_REF = re.compile(r"HEAD|main|master|[0-9a-f]{40}")
_MAX_REF_PARTS = 4
_MAX_NEARBY = 40


async def read_front_page(api: "Api", repository: Repository) -> Document:
    about, entries = await asyncio.gather(repository.about(api), _entries(api, repository, "", ""))
    ref = about.default_branch or "HEAD"
    readme = await _readme(api, repository, ref, "", entries)
    for folder in (entry.name for entry in entries if entry.is_folder and entry.name in (".github", "docs")):
        with api.optional("The README may be missing."):
            readme = readme or await _readme(api, repository, ref, folder, await _entries(api, repository, ref, folder))
    return await api.pool.run(_write, repository, about.full_name, about.summary(), ref, "", entries, readme)


async def read_path(api: "Api", repository: Repository, parts: list[str], *, likely_file: bool) -> Document | Source:
    """`parts` are a ref and a path. A ref may hold slashes, so only the site knows where it ends."""
    if parts[:2] in (["refs", "heads"], ["refs", "tags"]) and parts[2:]:
        parts = parts[2:]
    if likely_file and parts[1:] and (file := await _raw_file(api, repository, "/".join(parts))):
        return await read_file(api, file)
    ref, path, found = await _locate(api, repository, parts)
    if isinstance(found, Source):
        return await read_file(api, found)
    readme = await _readme(api, repository, ref, path, found)
    title = f"{posixpath.join(repository.name, path).rstrip('/')} at {ref}"
    return await api.pool.run(_write, repository, title, "", ref, path, found, readme)


async def _raw_file(api: "Api", repository: Repository, ref_and_path: str) -> Source | None:
    """None where the API may still have it: the repository is private, or the raw host is blocked."""
    try:
        return await repository.raw_file(api, ref_and_path)
    except WebFetchError as error:
        if isinstance(error, Unreadable) and not isinstance(error, Wall):  # too large, by any route
            raise
        return None


async def _locate(api: "Api", repository: Repository, parts: list[str]) -> tuple[str, str, list[Entry] | Source]:
    """The ref, the path, and what is there. Tries the shortest ref first."""
    max_length = 1 if _WHOLE_REF.fullmatch(parts[0]) else min(len(parts), _MAX_REF_PARTS)
    for length in range(1, max_length + 1):
        ref, path = "/".join(parts[:length]), "/".join(parts[length:])
        try:
            return ref, path, await repository.contents(api, ref, path)
        except HttpError as error:
            if not is_missing(error):
                raise
            is_unknown_ref = isinstance(error, StatusError) and b"No commit found" in error.source.body
        if is_unknown_ref:
            continue
        if path and (nearby := await _nearest_folder(api, repository, ref, path)):
            raise _no_such_path(address(repository.folders_url, ref), path, *nearby)
        if length == 1 and max_length > 1:
            await repository.about(api)  # if the repository is missing, this raises before longer refs are tried
    raise HttpError("The API has no such repository, branch or tag.", status=404)


async def _nearest_folder(api: "Api", repository: Repository, ref: str, path: str) -> tuple[str, list[Entry]] | None:
    """The deepest folder of `path` that exists, with its entries. None if the ref does not exist."""

    async def entries_of(folder: str) -> list[Entry] | None:
        try:
            found = await repository.contents(api, ref, folder)
        except HttpError as error:
            if is_missing(error):
                return None
            raise
        return None if isinstance(found, Source) else found

    parent = posixpath.dirname(path)
    if parent and (entries := await entries_of(parent)):
        return parent, entries
    if not (entries := await entries_of("")):
        return None
    folder = ""
    for name in parent.split("/"):
        if not any(entry.name == name and entry.is_folder for entry in entries):
            break
        folder = posixpath.join(folder, name)
        entries = await _entries(api, repository, ref, folder)
    return folder, entries


def _no_such_path(top_url: str, path: str, folder: str, entries: list[Entry]) -> NoSuchPath:
    names = [entry.name + "/" * entry.is_folder for entry in entries]
    wanted = path.removeprefix(folder).lstrip("/").partition("/")[0]
    nearest = get_close_matches(wanted[:100], names, _MAX_NEARBY, cutoff=0)
    more = f", and {len(names) - len(nearest)} more" if len(names) > len(nearest) else ""
    return NoSuchPath(
        f"The repository has no such path (HTTP 404). Below is what {address(top_url, folder)} holds, the most "
        "similar names first.",
        Remedy.CHECK_URL,
        status=404,
        reason=one_line(", ".join(nearest), 900) + more,
    )


async def _entries(api: "Api", repository: Repository, ref: str, folder: str) -> list[Entry]:
    found = await repository.contents(api, ref, folder)
    if isinstance(found, Source):
        raise UnexpectedReply("The API gave a file in place of a folder.")
    return found


async def _readme(api: "Api", repository: Repository, ref: str, folder: str, entries: list[Entry]) -> Source | None:
    async def read(path: str) -> Source:
        found = await _raw_file(api, repository, f"{ref}/{path}") or await repository.contents(api, ref, path)
        if not isinstance(found, Source):
            raise UnexpectedReply("The API gave a folder in place of a file.")
        return found

    names = [entry.name for entry in entries if not entry.is_folder and _README.fullmatch(entry.name)]
    if not names:
        return None
    with api.optional("The README is missing."):
        readme = await read(posixpath.join(folder, min(names, key=lambda name: not name.lower().endswith(".md"))))
        if _SYMBOLIC_LINK.fullmatch(readme.body):
            with suppress(HttpError):
                return await read(posixpath.normpath(posixpath.join(folder, readme.body.decode())))
        return readme
    return None


def _write(
    repository: Repository, title: str, summary: str, ref: str, folder: str, entries: list[Entry], readme: Source | None
) -> Document:
    """The front page starts with its README, and a folder with its files."""
    text = _readme_text(readme, address(repository.files_url, ref)) if readme else ""
    ordered = sorted(entries, key=lambda entry: not entry.is_folder)
    listing = "\n".join(_entry_line(repository, ref, folder, entry) for entry in ordered) or "There are no files."
    notes = [f"The README was cut at {byte_count(readme.cut_at)}."] if readme and readme.cut_at else []
    if folder:
        document = document_of(title, paragraphs(listing, text), notes=notes)
    else:
        document = with_parts(document_of(title, paragraphs(summary, text), notes=notes), [Part("Files", listing)])
    top, *others = document.sections
    return replace(document, sections=(top._replace(anchors=("readme", "readme-ov-file")), *others))


def _readme_text(readme: Source, top_url: str) -> str:
    text = decode(readme)
    if readme.kind != "markdown":
        return fenced(text, posixpath.splitext(readme.url)[1].removeprefix("."))
    # In a repository, a link that starts with a slash starts at the repository's top.
    pieces, done = [], 0
    for start, end in prose_spans(text):
        pieces += [text[done:start], re.sub(r"\]\(/(?!/)", lambda _: f"]({top_url}/", text[start:end])]
        done = end
    return as_shown("".join(pieces), readme.url)


def _entry_line(repository: Repository, ref: str, folder: str, entry: Entry) -> str:
    base = repository.folders_url if entry.is_folder else repository.files_url
    label = one_line(entry.name, 255) + "/" * entry.is_folder
    size = f" {byte_count(entry.size)}" if entry.size and not entry.is_folder else ""
    return f"- {link(label, address(base, ref, folder, entry.name))}{size}"
