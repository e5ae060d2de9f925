"""Asks a site for Markdown first, and for HTML when it cannot cope with that."""

import re

from ..net.download import Download, NotModified, revalidate
from ..net.statuses import StatusError
from ..net.trail import Trail
from ..page import Page
from ..runtime.lru import LruCache

_HTML = "text/html,application/xhtml+xml,*/*;q=0.8"
_MARKDOWN = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8"
_FAILS_ON_MARKDOWN = (400, 404, 406, 415, 500, 501, 502)
_SITE_INDEX = re.compile(r"/llms(?:-\w+)?\.txt$")
_LINK_ITEM = re.compile(rb"\s*[-*] \[[^\]]+\]\(")


class Negotiator:
    def __init__(self) -> None:
        self._html_only: LruCache[str, bool] = LruCache(256)  # origins that failed on Markdown, and not on HTML

    async def download(
        self, trail: Trail, stored: Page | None, *, markdown: bool, fresh: bool
    ) -> tuple[Download | NotModified, bool]:
        """The answer, and whether it answers a request for Markdown. The site may confirm the `stored` copy."""

        async def ask(accept: str) -> Download | NotModified:
            headers = {"Accept": accept} | ({"Cache-Control": "no-cache"} if fresh else {})
            url, validators = (stored.source.url, stored.validators) if stored and not fresh else ("", {})
            return await revalidate(trail, headers, url, validators)

        asked, hops = trail.url, len(trail.visited)
        if not markdown or self._html_only.get(asked.origin):
            return await ask(_HTML), False
        try:
            answer = await ask(_MARKDOWN)
            wanted_index = _SITE_INDEX.search(asked.path)
            if isinstance(answer, NotModified) or wanted_index or not _is_site_index(answer, trail):
                return answer, True
            has_failed = False
        except StatusError as error:
            if error.status not in _FAILS_ON_MARKDOWN:
                raise
            has_failed = True
        del trail.visited[hops:]
        stored = None  # its validators may be those of the Markdown
        answer = await ask(_HTML)
        if has_failed:
            self._html_only.put(asked.origin, True)
        return answer, False


def _is_site_index(answer: Download, trail: Trail) -> bool:
    """Whether the site sent its llms.txt in place of the page. A wrong guess only costs a second request."""
    if _SITE_INDEX.search(trail.url.path) or _SITE_INDEX.search(answer.headers.get("content-location", "")):
        return True
    if answer.source.kind not in ("negotiated", "text") or not answer.source.body.lstrip().startswith(b"# "):
        return False
    lines = [line for line in answer.source.body[:20_000].splitlines() if line.strip() and line[:1] not in b"#>"]
    return sum(bool(_LINK_ITEM.match(line)) for line in lines) > len(lines) / 2
