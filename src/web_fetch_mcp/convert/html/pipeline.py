"""The steps from a page's source to its Document, in order."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from turbohtml import Element

from ...document import Document, Refresh, Section
from ...errors import Remedy, Unreadable
from ...text.discussion import Discussion, write_discussion
from ...web.refresh import refresh_target
from ..addresses import lean_address
from . import gaps, more
from .content import lean
from .content.model import ContentModel, shipped_model
from .content.selection import keep_main_content, score_blocks
from .css.cascade import Styles
from .dom import Dom
from .elements import code, definitions, inline, links, maths, notes, tables, tabs, widgets
from .embedded import structured_data
from .hidden import visibility
from .metadata import MetadataReader
from .obstacles import Obstacles
from .posts.dates import iso_date
from .posts.model import PostModel, shipped_post_model
from .posts.stated import count_stated_posts, stated_posts
from .posts.thread import find_discussion
from .render import render

MODEL, POST_MODEL = shipped_model(), shipped_post_model()  # on import, so a worker is ready for its first page
UNCERTAIN = "The main content was hard to tell from the rest; web_fetch with `mode: full` gives all of the page's text."
MAX_STATE_LENGTH = 30  # characters of a state such as "Closed"
FROM_JSON_LD = "These posts are from the page's JSON-LD, since its HTML holds fewer."

_TAG_NAME = re.compile(r"^<(?!font)[\w-]+")
_NEVER_SHOWN = re.compile(r"<(?:script|style|template|noscript)\b")
_MAY_HIDE = re.compile(rf"{_NEVER_SHOWN.pattern}|<(?:[a-z][\w-]*|[A-Z]+)\s")


def read_html(
    text: str,
    url: str,
    *,
    full: bool = False,
    rendered: bool = False,
    allow_login_page: bool = True,
    model: ContentModel = MODEL,
    post_model: PostModel = POST_MODEL,
) -> Document | Refresh:
    """The main content, or all visible text if `full`. `rendered` text is a browser's snapshot of what it shows."""
    dom = Dom(text, url)
    if not rendered and (target := _refresh(dom)):
        return Refresh(target)
    metadata_reader, obstacles = MetadataReader(dom), Obstacles(dom)
    styles = normalise(dom, rendered=rendered, full=full)
    obstacles.check(rendered=rendered, allow_login_page=allow_login_page)
    title, author, published = metadata_reader.metadata()
    next_page = lean_address(more.find_next_page(dom))
    page = Document("", title, author, published, notes=tuple(metadata_reader.notes()), next_page=next_page)
    if full:
        remarks = gaps.ClosedTabs(dom).note(dom) + ([] if rendered else gaps.note_empty_tables(dom))
        page = _with_text(page, _write_all(dom, styles), remarks)
    else:
        page = _read_content(page, dom, styles, rendered, model, post_model)
    if not page.markdown:
        raise Unreadable("The page has no text.", Remedy.RAW_MODE)
    return page


def _read_content(
    page: Document, dom: Dom, styles: Styles, rendered: bool, model: ContentModel, post_model: PostModel
) -> Document:
    comments, load_more, footnotes = more.Comments(dom), more.LoadMore(dom), notes.find_footnotes(dom)
    closed_tabs, references = gaps.ClosedTabs(dom), gaps.References(dom)
    scored = score_blocks(dom, model)
    discussion = scored and find_discussion(dom, scored, post_model, page.title, partial(_write_post, dom, styles))
    remarks = []
    if count_stated_posts(dom) > (len(discussion.posts) + 1 if discussion else 1):
        discussion = Discussion(title=page.title, posts=stated_posts(dom, partial(fragment_markdown, url=dom.url)))
        remarks.append(FROM_JSON_LD)
    if discussion:
        if len(discussion.intro) < MAX_STATE_LENGTH:  # or else the intro is an opening post that has no byline
            first = discussion.posts[0]
            page = replace(page, author=first.author, published=iso_date(first.date) or page.published)
        remarks += comments.note_for_discussion(len(discussion.posts)) + load_more.note()
        return _with_text(page, write_discussion(discussion), remarks)
    if scored and not keep_main_content(dom, scored, footnotes):
        remarks.append(UNCERTAIN)
    remarks += comments.note_for_article(dom, rendered) + load_more.note(after_content_of=dom)
    remarks += references.note(dom) + closed_tabs.note(dom) + ([] if rendered else gaps.note_empty_tables(dom))
    notes.write_footnotes(dom, footnotes)
    links.settle_images(dom)
    remarks += lean.thin_images(dom) + lean.thin_links(dom)
    return _with_text(page, render(dom, styles), remarks)


def _write_all(dom: Dom, styles: Styles) -> tuple[str, tuple[Section, ...]]:
    notes.write_footnotes(dom, notes.find_footnotes(dom))
    links.settle_images(dom)
    return render(dom, styles)


def _write_post(dom: Dom, styles: Styles, body: Element) -> str:
    return _write_all(dom.with_body(body), styles)[0]


def _with_text(page: Document, text: tuple[str, tuple[Section, ...]], remarks: list[str]) -> Document:
    return replace(
        page, markdown=text[0], sections=text[1], notes=(*page.notes, *remarks, *gaps.note_drawings(text[0]))
    )


def fragment_markdown(html: str, url: str) -> str:
    """All of a snippet, such as the body of a feed's entry."""
    dom = Dom(html, url)
    return _write_all(dom, normalise(dom))[0]


def page_links(text: str, url: str) -> list[tuple[str, str]]:
    """The label and absolute URL of each visible link, in page order, once each."""
    dom = Dom(text, url)
    visibility.unfold(dom)
    visibility.drop_unseen(dom, Styles(dom))
    return links.list_links(dom)


def page_data(text: str, url: str) -> dict[str, Any]:
    """Those of `json_ld`, `opengraph`, `microdata` and `embedded` (the JSON for its scripts) that the page has."""
    return structured_data(Dom(text, url))


def unseen_tags(opening_tags: list[str], sheets: str) -> set[str]:
    """Of the HTML tags in a Markdown text, those that hide what they hold. `sheets` is its <style> elements."""
    # A name with a capital is a component of MDX, whatever its attributes are.
    tags = [tag for tag in dict.fromkeys(opening_tags) if _MAY_HIDE.match(tag)]
    if not tags:
        return set()
    probes = "".join(f"<div>{_TAG_NAME.sub('<span', tag)}{number};</span></div>" for number, tag in enumerate(tags))
    dom = Dom(f"{sheets}<body>{probes}", "")
    visibility.drop_unseen(dom, Styles(dom))
    seen = set(dom.body.text.replace(" ", "").split(";"))
    return {tag for number, tag in enumerate(tags) if str(number) not in seen or _NEVER_SHOWN.match(tag)}


def normalise(dom: Dom, *, rendered: bool = False, full: bool = False) -> Styles:
    """Leaves the tree that the model chooses from. Maths and tabs come first, as they are partly hidden."""
    visibility.unfold(dom)
    maths.write_maths_as_tex(dom)
    tabs.label_tabs(dom)
    styles = Styles(dom)
    visibility.drop_unseen(dom, styles, rendered=rendered)
    widgets.describe_widgets(dom, full=full)
    inline.unmask_addresses(dom)
    inline.apply_styles(dom, styles)
    inline.write_readings(dom)
    notes.bracket_sidenotes(dom)
    code.simplify_code(dom)
    definitions.mark_definitions(dom)
    tables.adopt_aria_tables(dom)
    return styles


def _refresh(dom: Dom) -> str | None:
    meta = dom.tree.select_one("meta[http-equiv=refresh i][content]:not(template *)")
    return refresh_target(meta.attr("content") or "", dom.url, dom.base) if meta else None
