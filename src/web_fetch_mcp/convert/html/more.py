"""Signs that a page goes on: a next page, comments that it announces, a button that loads more."""

import re
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from turbohtml import Element, Node, Text

from ...text.wording import counted, one_line
from .dom import Dom, collapse_spaces

_NEXT_WORDS = (
    r"next|older|more|weiter|nächste|suivante?|siguiente|successiva|avanti|próxim[ao]|seguinte|volgende|następna|далее"
    r"|след\w*|下一?页|下一?頁|后页|次へ|次のページ|다음"
)
_NEXT = re.compile(
    rf"\W*(?:page )?(?:{_NEXT_WORDS})(?: (?:page|seite|posts|entries|страница))?\W*|[›»>→]", re.IGNORECASE
)
_NUMBER_IN_PATH = re.compile(r"(?:/(?:page|seite|pagina|p)[/-]?|[_-]page-?)(\d+)(?:\.\w+|/)?$", re.IGNORECASE)
_NUMBERED_FILE = re.compile(r"(?:[_/-]p?(\d{1,3}))?(?:\.\w+|/)?$")
_PAGE_PARAMETER = re.compile(
    r"\w*page(?:d|no|num|number|index|_?id)?|pg|pn|start|offset|after|cursor|seite", re.IGNORECASE
)
_CURRENT = "[aria-current=page], .current, .active, .selected, .cur, .on, strong, b, em"
_PAGERS = "[class*=pagin i], [class*=pager i], .pages, .page-links, .pg, .page-numbers, nav[aria-label*=pag i]"

_COMMENT_WORDS = r"comments?|responses?|replies|kommentare?|antworten|commentaires?|comentarios?|commenti|reacties"
_ANNOUNCED = re.compile(
    rf"(?:^|\W)(\d[\d,]{{0,6}}) ?(?:(?:{_COMMENT_WORDS}|thoughts|answers)\b"
    r"|[条个則件]?の?(?:评论|回复|回答|評論|コメント))"
    rf"|^\W*(?:{_COMMENT_WORDS}|(?:全部)?评论|回复)\s*[(（:：]\s*(\d[\d,]{{0,6}})",
    re.IGNORECASE,
)
_COUNT_ATTRIBUTES = ("comment-count", "data-comment-count", "data-comments-count")
_COUNTS = (
    "[comment-count], [data-comment-count], [data-comments-count], [itemprop=commentCount], [itemprop=answerCount],"
    ":is(h2, h3, h4, a, button, span):is([class*=omment], [id*=omment]), :is(#comments, .comments) > :is(h2, h3, h4)"
)
_COMMENTS = (
    "[itemtype$='/Comment'], .commentlist > li, .comment-list > li, .comment:is(li, div, article),"
    ".comment-item:is(li, div, article), .CommentItem:is(li, div, article), .comment-list-item:is(li, div, article)"
)
_LOAD_MORE = re.compile(
    r"load (?:\d+ )?more"
    r"|(?:show|view|see) (?:all |\d+ )*(?:more |older |earlier |previous )?(?:comments|replies|answers)"
    r"|(?:show|view|see) more (?:results|posts|items|products)"
    r"|\d+ (?:more|hidden|remaining) (?:repl|comment|item|answer)"
    r"|continue this thread|加载更多|載入更多"
    r"|(?:查看|展开|显示)(?:更多|全部|剩余|其他) ?\d* ?[条个]?(?:回复|评论|回答)"
    r"|mehr laden|weitere \w+ laden|charger plus|cargar más|もっと読み込む|(?:показать|загрузить) ещ[её]",
    re.IGNORECASE,
)
_MAX_LABEL_LENGTH = 50
_TEXTS_ABOVE_BUTTON = 3


def find_next_page(dom: Dom) -> str:
    """Blogs and manuals also call the next article "next", so the address must be that of a numbered page."""
    stated = dom.tree.select("link[rel~=next i], a[rel~=next i], a[class*=next i], a[aria-label*=next i]")
    links = [(link, link.text.strip()) for link in dom.body.iter_elements("a")]
    numbered = {link.attr("href") for link, label in links if len(label) < 4 and label.isdecimal()}
    named = [link for link, label in links if len(label) < 20 and _NEXT.fullmatch(label)]
    for link in (*stated, *named, *(_after_current_number(dom) if numbered else ())):
        reference = link.attr("href") or ""
        target = dom.resolve(reference).partition("#")[0]
        is_elsewhere = target.startswith("http") and target != dom.url and "comment-page" not in target
        if is_elsewhere and (reference in numbered or _is_a_later_page(dom.url, target)):
            return target
    return ""


def _after_current_number(dom: Dom) -> list[Element]:
    """In a pager that has only numbers."""
    for pager in dom.select(_PAGERS)[:5]:
        current = [text for part in pager.select(_CURRENT) if (text := part.text.strip()).isdecimal() and len(text) < 6]
        if current:
            return [link for link in pager.select("a[href]") if link.text.strip() == str(int(current[0]) + 1)]
    return []


def _is_a_later_page(url: str, target: str) -> bool:
    here, there = urlsplit(url), urlsplit(target)
    changed = set(parse_qsl(there.query)) - set(parse_qsl(here.query))
    if any(_PAGE_PARAMETER.fullmatch(name) and name != "page_id" and not value.isalpha() for name, value in changed):
        return True
    if _NUMBER_IN_PATH.search(there.path):
        return True
    # As from `guide.html` or `guide_2.html` to `guide_3.html`. Between `/1` and `/2` the number may be an id.
    stem = _NUMBERED_FILE.sub("", there.path, count=1)
    has_number = bool(re.search(r"\d", there.path[len(stem) :]))
    is_first = stem == re.sub(r"(?:\.\w+|/)$", "", here.path)
    return has_number and (is_first or (there.path[len(stem)] == "_" and here.path.startswith(f"{stem}_")))


class Comments:
    """Made before the main content is chosen, while the page still has its comments."""

    def __init__(self, dom: Dom) -> None:
        found = dom.select(_COMMENTS)
        self._present = [element for element in found if not element.closest("pre, code") and element.text.strip()]
        stated = [str(item.get(key, "")) for item in dom.json_ld for key in ("commentCount", "answerCount")]
        counts = [int(count) for count in stated if count.isdecimal() and len(count) < 8]
        self._announced = max(counts, default=0) or next(filter(None, map(_count, islice(_counters(dom), 30))), 0)

    def note_for_article(self, dom: Dom, rendered: bool) -> list[str]:
        left_out = sum(dom.body not in element.ancestors for element in self._present)
        if left_out:
            number = counted(max(self._announced, left_out), "comment")
            share = "them" if left_out >= self._announced else f"{left_out} of them"
            return [f"Left out: {number} under the article. web_fetch with `mode: full` has {share}."]
        if self._announced and not self._present:
            advice = "`mode: full`" if rendered else "`mode: full` or `useBrowser: true`"
            number = counted(self._announced, "comment")
            return [f"The page announces {number}, not given here; web_fetch with {advice} may show them."]
        return []

    def note_for_discussion(self, posts: int) -> list[str]:
        if self._announced <= posts:
            return []
        return [f"The page announces {self._announced} replies, but its HTML holds only {counted(posts, 'post')}."]


def _counters(dom: Dom) -> list[Element]:
    """Without those that link to another page, which count the comments of a teaser."""
    linked = ((counter, counter.closest("a[href]")) for counter in dom.select(_COUNTS)[:200])
    return [counter for counter, link in linked if not link or dom.is_here(link.attr("href") or "#")]


def _count(element: Element) -> int:
    stated = next(filter(None, map(element.attr, _COUNT_ATTRIBUTES)), "")
    if element.attr("itemprop") in ("commentCount", "answerCount"):
        stated = element.attr("content") or element.text.strip()
    elif not stated and (found := _ANNOUNCED.search(collapse_spaces(element.text[:200])[:_MAX_LABEL_LENGTH])):
        stated = (found[1] or found[2]).replace(",", "")
    return int(stated) if stated.isdecimal() and len(stated) < 8 else 0


class LoadMore:
    """Buttons such as "Load more" and "Show 3 more replies". Made before the main content is chosen."""

    def __init__(self, dom: Dom) -> None:
        self._buttons: list[tuple[str, list[Node]]] = []
        for control in dom.select("button, a:not([href^='http'], [href^='/']), [role=button], [class*=-more]"):
            if len(label := collapse_spaces(control.text[:500])) < _MAX_LABEL_LENGTH and _LOAD_MORE.search(label):
                above = (node for node in control.preceding if isinstance(node, Text) and node.data.strip())
                self._buttons.append((label, list(islice(above, _TEXTS_ABOVE_BUTTON))))

    def note(self, after_content_of: Dom | None = None) -> list[str]:
        """Under an article such a button belongs to the teasers or the comments, so it must follow text that stayed."""
        for label, above in reversed(self._buttons):
            if after_content_of is None or any(after_content_of.body in text.ancestors for text in above):
                return [f'There is more behind the button "{one_line(label)}"; web_fetch with `click` may show it.']
        return []
