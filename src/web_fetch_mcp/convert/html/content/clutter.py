"""Clutter that says what it is: menus, footers and cookie notices. It goes without asking the model."""

import re
from itertools import accumulate, islice

from turbohtml import Element

from ..dom import Dom, has_more_text, text_size
from ..hidden.panels import POINTING
from ..more import PAGERS
from ..walls import MAX_WALL_LENGTH

MAX_MENU_ITEM_LENGTH = 60  # characters, on average
MIN_ELEMENTS_TO_HIDE = 30  # a smaller menu costs little, and may be the row of tabs over the content

_MENUS = "nav, [role=navigation], header ul, footer ul"
_SITE_PARTS = "header, footer, aside, :is(div, ul):is([class*=menu], [class*=footer], [id*=menu], [id*=footer])"
_CONTENT = "main, [role=main], article"
_CONSENT = (
    ":is(div, section, aside, dialog):is([id*=cookie i], [class*=cookie-], [id*=consent i], [class*=consent-],"
    "[id^=onetrust], [id*=gdpr i], [id^=didomi], [id^=usercentrics], .cc-window, [role=dialog], [role=alertdialog])"
)
_ABOUT_COOKIES = re.compile(
    r"(?:use[sd]?|verwende\w+|nutz\w+|utilis\w+|utiliza\w*|accept\w*|使用).{0,60}cookie", re.I | re.S
)


def hide_large_menus(dom: Dom) -> None:
    """On a page of prose they are half of the elements, so they are emptied before any other step walks the tree."""
    paragraphs = accumulate(map(text_size, dom.body.iter_elements("p")))
    if not any(size > MAX_WALL_LENGTH for size in paragraphs):
        return  # it may be a wall or an index, which is told by its menus too
    for part in dom.outermost(f"{_MENUS}, {_SITE_PARTS}"):
        is_large = next(islice(part.iter_elements(), MIN_ELEMENTS_TO_HIDE, None), None) is not None
        is_in_place = is_large and (part.matches(_MENUS) or not part.closest(_CONTENT))
        if is_in_place and _is_menu(part) and not _has_pager(part):
            part.prune(f"style, link, script, [role=tab], {POINTING}")  # these act on the rest of the page
            part.attrs["hidden"] = ""


def drop_menus_and_notices(dom: Dom) -> None:
    for notice in dom.select(_CONSENT):
        is_about_cookies = _ABOUT_COOKIES.search(notice.text) and notice.select_one("button, a, input")
        if is_about_cookies and not notice.select_one("main, article, h1, pre") and not notice.closest("article, main"):
            notice.extract()
    removed = [menu.extract() for menu in dom.outermost(_MENUS) if _is_menu(menu)]
    if not has_more_text(dom.body, than=0):  # the page is a menu
        dom.body.extend(removed)


def _is_menu(part: Element) -> bool:
    if next(part.iter_elements(("main", "article", "h1", "pre")), None):
        return False
    return text_size(part) < MAX_MENU_ITEM_LENGTH * len(part.select("a"))


def _has_pager(part: Element) -> bool:
    return part.matches(PAGERS) or bool(part.select_one(f"a[rel~=next i], {PAGERS}"))
