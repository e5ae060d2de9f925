"""HTML to Markdown."""

from typing import Any

import turbohtml

from web_fetch_mcp.convert.invisible import strip_invisible
from web_fetch_mcp.document import Document, Refresh
from web_fetch_mcp.errors import ScriptShell
from web_fetch_mcp.refresh import refresh_target


def read_html(text: str, url: str, *, full: bool = False, rendered: bool = False) -> Document | Refresh:
    page = turbohtml.parse(text, scripting=True)
    for meta in page.select("meta[http-equiv=refresh i]"):
        if target := refresh_target(meta.attr("content") or "", url):
            return Refresh(target)
    page.resolve_links(page.base_url(url))
    page.remove("script, style, noscript, template, [hidden]")
    root = page if full else page.select_one("main") or page
    markdown = strip_invisible(root.to_markdown())
    if not markdown and not rendered:
        raise ScriptShell("The page has no text until its scripts run. Call again with `useBrowser: true`.")
    return Document(markdown, title=page.article().title or "")


def page_links(text: str, url: str) -> list[tuple[str, str]]:
    page = turbohtml.parse(text)
    page.resolve_links(page.base_url(url))
    links = {a.attr("href") or "": " ".join(a.text.split()) for a in page.select("a[href^=http]")}
    return [(label, target) for target, label in links.items()]


def page_data(text: str, url: str) -> dict[str, Any]:
    page = turbohtml.parse(text)
    return {"json_ld": page.json_ld(), "opengraph": dict(page.opengraph(url))}


def fragment_markdown(html: str, url: str) -> str:
    page = turbohtml.parse(html)
    page.resolve_links(url)
    return strip_invisible(page.to_markdown())
