"""What a page states about itself: its title, author and date."""

import re
from collections.abc import Iterator
from html import escape, unescape
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from turbohtml import Element, Node, Text
from turbohtml.extract import DateExtraction, dates

from ...text.cjk import HAN, UNSPACED_LETTERS
from ...text.invisible import strip_invisible
from ..addresses import lean_address
from .dom import Dom, collapse_spaces, has_more_text

MAX_TITLE_LENGTH = 300
MAX_AUTHOR_LENGTH = 100
MAX_AUTHORS = 12
MIN_ARTICLE_LENGTH = 50  # characters; an <article> with less is only a header
NEARBY_NODES = 300
LINES_ABOVE = 2
NEARBY_LINES = 12  # of text after the headline, among which a byline or a date may stand
SAME_TITLE = 0.35  # the share of their words that a heading and a title have in common

_DATE_METAS = (
    "article:published_time", "og:published_time", "og:article:published_time", "datepublished", "pubdate",
    "publishdate", "publish-date", "publish_date", "date", "dc.date.issued", "dcterms.issued", "dc.date",
    "dcterms.created", "citation_publication_date", "citation_date", "parsely-pub-date", "sailthru.date",
)  # fmt: skip
_AUTHOR_METAS = ("author", "article:author", "citation_author", "dc.creator", "parsely-author", "sailthru.author")
_BYLINES = (
    "[itemprop=author] [itemprop=name], a[rel~=author], [itemprop=author], .author-name, .author__name, .byline__name,"
    ".post-author, .entry-author, .article-author, .byline, .author, #js_name, .username"
)
_DATELINES = (
    "[itemprop=datePublished], time, .published, .post-date, .entry-date, .publish-date, .article-date, .date,"
    ".pubdate, .post-meta, .entry-meta, .byline, #publish_time, .time"
)
_OTHER_ITEMS = (
    "aside, nav, .comment, .comments, #comments, .comment-list, [itemtype$=Comment], [itemtype$=Review],"
    ":is(div, section, ul):is([class*=related i], [class*=recommend i]):not(:has(h1))"
)
_BEYOND_DOUBT = "article, main :is(footer, .byline), [itemprop], [rel~=author], .vcard, .post, .post-footer"
_OTHER_TYPES = ("Comment", "Review", "Answer")
_TITLE_SEPARATOR = re.compile(rf"\s+[|–—·•»:-]{{1,2}}\s+|\s*[|｜]\s*|(?<=[{HAN}])[_-]")
_BY = re.compile(r"^(?:(?:written|posted|published|story)\s+)?(?:by|von|par|por|author|作者)\b[:：\s]*", re.IGNORECASE)
_AFTER_NAME = re.compile(r"\s(?:[|•·–—/-]|on|updated|published|posted|last)\s.*|,?\s\w+\.? \d.*", re.IGNORECASE)
_NO_NAME = re.compile(r"https?:|@|^\W*$|^(?:admin\w*|author|unknown|null|undefined)|\d{4}$", re.IGNORECASE)
_TITLE_WORD = re.compile(rf"[^\W{UNSPACED_LETTERS}]+|\w")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CJK_DATE = re.compile(r"(\d{4})\s*年\s*(\d\d?)\s*月\s*(\d\d?)\s*日")
_MONTH_FIRST = re.compile(r"\b(0?\d|1[0-2])/(\d\d?)/(\d{4})")
_FIRST_PUBLISHED = DateExtraction(original=True, extensive_search=False)


class Metadata(NamedTuple):
    title: str
    author: str
    published: str


class MetadataReader:
    """Made before scripts leave the tree; `metadata` comes when only the visible text is left."""

    def __init__(self, dom: Dom) -> None:
        self._dom = dom
        self._metas: dict[str, str] = {}
        self._listed_authors: list[str] = []
        for meta in dom.tree.iter_elements("meta"):
            if content := meta.attr("content"):
                name = meta.attr("property") or meta.attr("name") or meta.attr("itemprop") or ""
                self._metas.setdefault(name.lower(), content)
                if name.lower() in ("citation_author", "dc.creator"):
                    self._listed_authors.append(_clean(content)[:MAX_AUTHOR_LENGTH])
        self._items = [item for item in dom.json_ld if item.get("@type") not in _OTHER_TYPES]
        self._site = _clean(self._metas.get("og:site_name", "")).casefold()
        title = dom.tree.select_one("title:not(svg *)")
        self._title = _clean(title.text) if title else ""

    def metadata(self) -> Metadata:
        title, heading = self._headline()
        title = _clean(self._metas.get("citation_title", "")) or title
        nearby = _lines(heading.following, NEARBY_LINES) if heading else []
        above = _lines(heading.preceding, LINES_ABOVE) if heading and heading.closest("article, main") else []
        dates = map(self._date, self._dates(heading, nearby + above))
        author = self._all_authors() or self._author(heading, nearby)
        return Metadata(title[:MAX_TITLE_LENGTH], author, next(filter(None, dates), ""))

    def notes(self) -> list[str]:
        """A paper's page gives only its abstract."""
        stated = self._metas.get("citation_pdf_url")
        url = self._dom.resolve(stated) if stated else ""
        return [f"The full text is a PDF: {lean_address(url)}"] if url.startswith("http") and len(url) < 500 else []

    def _all_authors(self) -> str:
        """Semicolons, since these names are often written as "Ash, Ann"."""
        names = list(dict.fromkeys(self._listed_authors))
        rest = f"; and {len(names) - MAX_AUTHORS} more" if len(names) > MAX_AUTHORS else ""
        return "; ".join(names[:MAX_AUTHORS]) + rest if len(names) > 1 else ""

    def _own(self, selectors: str, heading: Element | None) -> list[Element]:
        """The first few that are about this page, and not about a teaser, a comment or a widget."""
        article = heading.closest("article") if heading else None
        found = self._dom.select(selectors)[:20]
        if heading and found:  # far from the headline, only markup that leaves no doubt counts
            near = {*islice(heading.following, NEARBY_NODES), *islice(heading.preceding, NEARBY_NODES)}
            found = [element for element in found if element in near or element.closest(_BEYOND_DOUBT)]
        return list(islice((element for element in found if not self._is_of_another(element, article)), 3))

    def _is_of_another(self, element: Element, article: Element | None) -> bool:
        card = element.closest("a[href]:has(h2, h3, h4), li:has(h2, h3, h4), article:has(:is(h2, h3, h4) > a)")
        if element.closest(_OTHER_ITEMS) or (card and not card.select_one("h1")):
            return True
        if article is None or not has_more_text(article, than=MIN_ARTICLE_LENGTH):
            return False
        return (article.closest("main") or article) not in element.ancestors

    def _headline(self) -> tuple[str, Element | None]:
        """The heading that the stated titles confirm, or else a stated title without the site's name."""
        headline = next((item["headline"] for item in self._items if isinstance(item.get("headline"), str)), "")
        stated = [title for title in (_clean(self._metas.get("og:title", "")), _clean(headline), self._title) if title]
        headings = {_clean(h1.text).strip("¶#§ "): h1 for h1 in self._dom.body.select("h1")[:5]}
        headings = {text: h1 for text, h1 in headings.items() if text and text.casefold() != self._site}
        if not stated:
            return next(iter(headings.items()), ("", None))
        title = self._without_site(stated[0])
        best = max(headings, key=lambda text: _likeness(text, title), default="")
        is_confirmed = best and max(_likeness(best, other) for other in [title, *stated[1:]]) >= SAME_TITLE
        opening = _TITLE_SEPARATOR.split(title)[0].casefold()  # as in "Reddit - The heart of the internet"
        is_site = opening == self._site or opening in self._dom.url.partition("//")[2].partition("/")[0].split(".")
        is_only_the_site = is_site and len(headings) == 1
        return best if is_confirmed or is_only_the_site else title, headings.get(best)

    def _without_site(self, title: str) -> str:
        *_, last = [None, *_TITLE_SEPARATOR.finditer(title[:MAX_TITLE_LENGTH])]
        if last and (title[last.end() :].casefold() == self._site or last.start() > len(title) / 2):
            return title[: last.start()]
        return title

    def _author(self, heading: Element | None, nearby: list[str]) -> str:
        """The site's own name counts only if no person is named."""
        fallback = ""
        for stated in filter(None, self._authors(heading, nearby)):
            name = _AFTER_NAME.sub("", _BY.sub("", _clean(stated[: 10 * MAX_AUTHOR_LENGTH]))).strip(" ,")
            if len(name) <= MAX_AUTHOR_LENGTH and not _NO_NAME.search(name):
                if name.casefold() != self._site:
                    return name
                fallback = name
        return fallback

    def _authors(self, heading: Element | None, nearby: list[str]) -> Iterator[str]:
        names = {item["@id"]: item.get("name") for item in self._items if isinstance(item.get("@id"), str)}
        for item in self._items:
            people = item.get("author") if isinstance(item.get("author"), list) else [item.get("author")]
            found = [p.get("name") or names.get(str(p.get("@id"))) if isinstance(p, dict) else p for p in people or []]
            yield ", ".join(dict.fromkeys(name for name in found if isinstance(name, str)))
        yield from (self._metas[name] for name in _AUTHOR_METAS if name in self._metas)
        for line, after in pairwise([*nearby, ""]):
            if (by := _BY.match(line)) and (name := line[by.end() :] or after) and not name[0].islower():
                yield name
        for byline in self._own(_BYLINES, heading):
            yield byline.attr("content") or (byline.select_one("a, [class*=name]") or byline).text

    def _dates(self, heading: Element | None, nearby: list[str]) -> Iterator[str]:
        yield from (item["datePublished"] for item in self._items if isinstance(item.get("datePublished"), str))
        yield from (self._metas[name] for name in _DATE_METAS if name in self._metas)
        for dateline in self._own(_DATELINES, heading):
            yield dateline.attr("datetime") or dateline.attr("content") or dateline.text
        yield from filter(_YEAR.search, nearby)

    def _date(self, text: str) -> str:
        text = _CJK_DATE.sub(r"\1-\2-\3", collapse_spaces(text[:1000])[:100])
        if self._dom.tree.select_one("html[lang=en i], html[lang=en-us i]"):
            text = _MONTH_FIRST.sub(r"\3-\1-\2", text)
        is_more_than_a_year = re.search(r"\d\D+\d|\d{8}", text)
        found = dates(f"<time>{escape(text)}</time>", _FIRST_PUBLISHED) if is_more_than_a_year else None
        return found.date if found else ""


def _lines(nodes: Iterator[Node], count: int) -> list[str]:
    """The short ones among the first texts, up to where a teaser or a comment starts."""
    texts = islice((node for node in islice(nodes, 150) if type(node) is Text and node.data.strip()), count)
    own = takewhile(
        lambda text: not (text.parent and text.parent.closest("a :is(h2, h3, h4), :is(h2, h3, h4) a")), texts
    )
    return [line for text in own if len(line := text.data.strip()) <= MAX_AUTHOR_LENGTH]


def _clean(text: str) -> str:
    return collapse_spaces(strip_invisible(unescape(text[:2000])))


def _likeness(one: str, other: str) -> float:
    words, others = (set(_TITLE_WORD.findall(text.casefold())) for text in (one, other))
    return 2 * len(words & others) / (len(words) + len(others) or 1)
