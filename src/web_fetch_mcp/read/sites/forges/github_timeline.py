"""The timeline of a GitHub issue or pull request. It has the comments too, so the references cost no further call."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ..paging import read_list
from .references import REFERENCES_MISSING, OtherThread, Reference
from .repository import Repository
from .threads import Comment, Issue

if TYPE_CHECKING:
    from ..api import Api

_COMMIT = re.compile(r"https://api\.github\.com/repos/([^/]+/[^/]+)/commits/(\w+)")


@dataclass(kw_only=True)
class _Commented(Comment):
    event: Literal["commented"]


@dataclass
class _Source:
    issue: OtherThread | None = None


@dataclass(kw_only=True)
class _Event:
    event: str = ""
    commit_url: str | None = None
    source: _Source | None = None


async def read_timeline(
    api: "Api", repository: Repository, number: str, issue: Issue
) -> tuple[list[Comment], list[Reference]]:
    count = issue.comments or 0
    events: list[_Commented | _Event] = []
    with api.optional(REFERENCES_MISSING):
        url = repository.at("issues", number, "timeline")
        events = await read_list(api, "timeline events", url, list[_Commented | _Event], at_least=count)
    comments: list[Comment] = [event for event in events if isinstance(event, _Commented)]
    if len(comments) < count:  # the timeline failed, or other events took it past the limit
        url = repository.at("issues", number, "comments")
        comments = await read_list(api, "comments", url, list[Comment], count)
    return comments, [found for event in events if isinstance(event, _Event) and (found := _reference(event))]


def _reference(event: _Event) -> Reference | None:
    if event.event == "cross-referenced" and event.source and event.source.issue:
        return event.source.issue.reference()
    if event.event == "connected":
        return Reference(words="linked by hand to a pull request or an issue, which only the page names", is_pull=True)
    commit = _COMMIT.fullmatch(event.commit_url or "")
    verb = {"closed": "closed by", "merged": "merged as", "referenced": "mentioned in"}.get(event.event)
    if not commit or not verb:
        return None
    url = f"https://github.com/{commit[1]}/commit/{commit[2]}"
    return Reference(words=f"{verb} commit", url=url, closes=event.event != "referenced")
