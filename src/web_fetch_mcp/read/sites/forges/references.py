"""The pull requests, commits and issues that close or mention a thread, and where they stand in its Document."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from ....document import Document
from ....text.discussion import Post
from ....text.invisible import strip_invisible
from ....text.markdown import link
from ....text.wording import one_line
from ..writing import Part, document_of, paragraphs, with_parts

REFERENCES_MISSING = "The pull requests and commits that mention it may be missing."
_MAX_AT_TOP = 5
_LAST_SECTION = "More references"


@dataclass(frozen=True, slots=True, kw_only=True)
class Reference:
    words: str  # such as "mentioned in merged pull request"
    url: str = ""
    title: str = ""
    closes: bool = False
    is_pull: bool = False
    is_merged: bool = False

    def line(self) -> str:
        url = one_line(self.url, 2000)
        target = link(one_line(strip_invisible(self.title)), url) if self.title else url
        return f"- {one_line(strip_invisible(self.words))} {target}".rstrip()


@dataclass
class _PullState:
    merged_at: datetime | None = None


@dataclass(kw_only=True)
class OtherThread:
    """An issue or a pull request that mentions this one, as GitHub and Gitea give it."""

    title: str
    html_url: str
    state: str
    pull_request: _PullState | None = None

    def reference(self, *, says_it_closes: bool = False) -> Reference:
        is_merged = bool(self.pull_request and self.pull_request.merged_at)
        closes = says_it_closes and is_merged
        state = "merged" if is_merged else self.state
        kind = "pull request" if self.pull_request else "issue"
        return Reference(
            words=f"{'closed by' if closes else 'mentioned in'} {state} {kind}",
            url=self.html_url,
            title=self.title,
            closes=closes,
            is_pull=bool(self.pull_request),
            is_merged=is_merged,
        )


def thread_document(
    url: str, title: str, summary: str, posts: Sequence[Post], references: Iterable[Reference]
) -> Document:
    """The references that are most likely to be the fix stand above the posts, and any others below."""
    repository = url.rsplit("/", 2)[0].lower()

    def likelihood(reference: Reference) -> tuple[bool, ...]:
        is_in_repository = reference.url.lower().startswith(f"{repository}/")
        return reference.closes, is_in_repository, reference.is_merged, reference.is_pull

    by_target: dict[str, str] = {}  # a commit that closes an issue also mentions it
    for reference in sorted(references, key=likelihood, reverse=True):
        by_target.setdefault(reference.url or reference.words, reference.line())
    lines = list(by_target.values())
    top, rest = lines[:_MAX_AT_TOP], lines[_MAX_AT_TOP:]
    if rest:
        top.append(f'- and {len(rest)} more, in the section "{_LAST_SECTION}"')
    document = document_of(title, paragraphs(summary, "\n".join(top)), posts)
    return with_parts(document, [Part(_LAST_SECTION, "\n".join(rest))]) if rest else document
