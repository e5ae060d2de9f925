"""Bing, which redirects to cn.bing.com in mainland China. Paging and time ranges need JavaScript."""

import re
from base64 import urlsafe_b64decode
from urllib.parse import parse_qs, unquote, urlsplit

from turbohtml import Element

from ...retrieval.terms import query_terms, terms
from ..provider import Hit, Query
from ..syntax import keywords
from .base import Engine, EngineFailed, href_of, organic, parse_html, require_no_results, split_date, text_of

_DISTRUSTED_COUNTRIES = ("us", "cn", "ru")  # as `cc`, these draw results for another query
_OPERATOR = re.compile(r"(?<!\S)(?:-\w\w\w\S*|(?:site|filetype|ext|language|loc):\S+|OR(?!\S)|AND(?!\S))")


class Bing(Engine):
    name = "bing"
    host = "www.bing.com"
    path = "/search"
    redirect_hosts = ("bing.com",)
    time_ranges = ()

    def parameters(self, query: Query, page: int) -> dict[str, str]:
        language, country = query.locale
        if language == "zh":
            language = "zh-hant" if query.locale.is_traditional_chinese else "zh-hans"
        # Always sent, or a cookie would carry over the language of the last search.
        parameters = {"q": keywords(query), "setlang": language or "en"}
        return parameters | ({"cc": country} if country and country not in _DISTRUSTED_COUNTRIES else {})

    def parse(self, text: str, query: Query) -> list[Hit]:
        page = parse_html(text)
        page.remove(".algoSlug_icon")  # a label, such as WEB, inside the snippet
        results = page.select("#b_results > li.b_algo:not(:has(.b_adSlug))")
        links = ((result, result.select_one("h2 a, a:has(h2)")) for result in results)
        hits = organic(self._hit(result, link) for result, link in links if link)
        corrected_spelling = text_of(page.select_one("#sp_requery a"))
        if hits and is_decoy(hits, corrected_spelling or query.text):
            raise EngineFailed("results for another query")
        return hits or require_no_results(page, "#b_results .b_no", query)

    def _hit(self, result: Element, link: Element) -> Hit:
        snippet, published = split_date(text_of(result.select_one(".b_caption p") or result.select_one("p")))
        return Hit(text_of(link), _unwrapped(href_of(link)), snippet, self.name, published)


def is_decoy(hits: list[Hit], text: str) -> bool:
    """A client that Bing distrusts gets a well-formed page for another query, or for the first word alone."""
    words = _OPERATOR.sub(" ", text).split()
    wanted = _significant_terms(" ".join(words))
    terms_by_word = [shared for word in words if (shared := _significant_terms(word) & wanted)]
    if len(terms_by_word) >= 3:
        wanted = set().union(*terms_by_word[1:])
    found = terms(" ".join(f"{hit.title} {hit.snippet} {unquote(hit.url)}" for hit in hits)).split()
    return bool(wanted) and wanted.isdisjoint(found)


def _significant_terms(text: str) -> set[str]:
    """Any Chinese page shares a single character with any query, so those count only if there is nothing else."""
    every = set(query_terms(text))
    return {term for term in every if len(term) > 1} or every


def _unwrapped(href: str) -> str:
    if not re.match(r"(?:https://\w+\.bing\.com)?/ck/a\?", href):
        return href
    encoded = parse_qs(urlsplit(href).query).get("u", [""])[0].removeprefix("a1")
    try:
        return urlsafe_b64decode(f"{encoded}==").decode()
    except ValueError:
        return ""
