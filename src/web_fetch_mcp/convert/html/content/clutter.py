"""Clutter that says what it is: menus and cookie notices. It goes without asking the model."""

import re

from turbohtml import Element

from ..dom import Dom, has_more_text, text_size

MAX_MENU_ITEM_LENGTH = 60  # characters, on average

_MENUS = "nav, [role=navigation], header ul, footer ul"
_CONSENT = (
    ":is(div, section, aside, dialog):is([id*=cookie i], [class*=cookie-], [id*=consent i], [class*=consent-],"
    "[id^=onetrust], [id*=gdpr i], [id^=didomi], [id^=usercentrics], .cc-window, [role=dialog], [role=alertdialog])"
)
_ABOUT_COOKIES = re.compile(
    r"(?:use[sd]?|verwende\w+|nutz\w+|utilis\w+|utiliza\w*|accept\w*|使用).{0,60}cookie", re.I | re.S
)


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
