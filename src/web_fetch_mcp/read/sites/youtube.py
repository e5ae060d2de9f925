"""A YouTube video's title, description and chapters. Captions are given only to YouTube's own apps."""

import json
import re
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import parse_qs

from ...convert.formats import decode
from ...document import Document, Source
from ...errors import WebFetchError
from ...text.invisible import strip_invisible
from ...web.urls import Url
from .plan import Plan, UnexpectedReply, address, segments
from .writing import Part, document_of, facts, paragraphs, with_parts

if TYPE_CHECKING:
    from .api import Api

_NO_TRANSCRIPT = "There is no transcript: this says nothing of what is said or shown in the video."
_ID = re.compile(r"[\w-]{11}", re.A)
_PLAYER = re.compile(r"ytInitialPlayerResponse\s*=\s*(?=\{)")
_CHAPTER = re.compile(r"^[ \t(\[*•-]*((?:\d+:)?\d\d?:\d\d\b)[)\]]?[ \t:–—-]*(\S.*)\n?", re.M)
_MIN_CHAPTERS = 3  # as YouTube has it


@dataclass
class _Embed:
    title: str
    author_name: str


def plan(url: Url, root: str) -> Plan | None:
    match segments(url, root):
        case ["watch"]:
            video = parse_qs(url.query[1:]).get("v", [""])[0]
        case [name] if url.host.endswith("youtu.be"):
            video = name
        case ["shorts" | "live" | "embed", name] if name != "videoseries":
            video = name
        case _:
            return None
    if not _ID.fullmatch(video):
        return None
    watch = f"https://www.youtube.com/watch?v={video}"
    return Plan(lambda api: _read(api, watch), "the description, and has no transcript")


async def _read(api: "Api", url: str) -> Document:
    try:
        return await api.pool.run(_write, (await api.get(url, "text/html")).source)
    except WebFetchError as error:
        embed = await api.json(address("https://www.youtube.com/oembed", format="json", url=url), _Embed)
        api.note_gap("The description and the chapters are missing.", error)
    document = document_of(embed.title, facts(f"Video by {embed.author_name}"), notes=[_NO_TRANSCRIPT])
    return replace(document, author=embed.author_name)


def _write(page: Source) -> Document:
    text = decode(page)
    start = _PLAYER.search(text)
    try:
        player = json.JSONDecoder().raw_decode(text, start.end() if start else len(text))[0]
        video = player["videoDetails"]
        title, author, description = (strip_invisible(video[key]) for key in ("title", "author", "shortDescription"))
        date = player.get("microformat", {}).get("playerMicroformatRenderer", {}).get("publishDate", "")[:10]
        length = timedelta(seconds=int(video.get("lengthSeconds", 0)))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise UnexpectedReply("The video's page does not hold its details.") from None
    chapters = [f"- {time} {name}" for time, name in _CHAPTER.findall(description)]
    parts = [Part("Chapters", "\n".join(chapters))] if len(chapters) >= _MIN_CHAPTERS else []
    about = facts(f"Video by {author}", date, f"length {length}" if length else "")
    intro = paragraphs(about, _CHAPTER.sub("", description) if parts else description)
    return with_parts(replace(document_of(title, intro, notes=[_NO_TRANSCRIPT]), author=author, published=date), parts)
