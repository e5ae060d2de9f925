"""Recognises what is sent in place of a page: a script shell, or a wall."""

import re

from ...errors import Remedy, ScriptShell
from .dom import Dom, collapse_spaces, has_more_text, text_size
from .embedded import embeds_content, json_holders
from .walls import BRIEF, MAX_WALL_LENGTH, check_walls

_MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, app-root, [data-reactroot], [ng-view], main"
)
_WAITING = re.compile(
    r"\W*(?:(?:loading|please wait|正在加载|加载中|読み込み中|laden|chargement|cargando).{0,30})?", re.I
)
_ASKS_FOR_SCRIPT = re.compile(
    r"(?:enable|requires?|turn on|activate|without|needs?|启用|开启) ?javascript"
    r"|javascript (?:is |must be |to be )?(?:required|disabled|enabled|not available|aktivieren)",
    re.IGNORECASE,
)
_CHROME = "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo], a[href], button"


class Obstacles:
    """Made before scripts and frames leave the tree; `check` comes when only the visible text is left."""

    def __init__(self, dom: Dom) -> None:
        self._dom = dom
        self._scripts_and_frames = dom.tree.select("script:not([type*=json]), iframe, noscript")
        self._json_holders = json_holders(dom)

    def check(self, *, rendered: bool, allow_login_page: bool = True) -> None:
        dom = self._dom
        if has_more_text(dom.body, than=MAX_WALL_LENGTH):
            return
        text = " ".join(" ".join(dom.body.stripped_strings).split())
        check_walls(dom, text, self._scripts_and_frames, allow_login_page=allow_login_page)
        if self._is_shell(text, rendered):
            data = [Remedy.DATA_MODE] if embeds_content(self._json_holders) else []
            if rendered:
                raise ScriptShell("The page stayed empty even after its scripts ran.", *data, Remedy.OTHER_SOURCE)
            raise ScriptShell("The page's content comes from JavaScript.", *data, Remedy.USE_BROWSER)

    def _is_shell(self, text: str, rendered: bool) -> bool:
        dom = self._dom
        if not rendered and not any(element.tag != "iframe" for element in self._scripts_and_frames):
            return False
        if _WAITING.fullmatch(text):
            return not dom.body.select_one("img[alt]:not([alt=''])") or bool(dom.select(_MOUNT_POINTS))
        if rendered:
            return False
        if len(text) < BRIEF and _ASKS_FOR_SCRIPT.search(text):
            return True
        chrome = [e for e in dom.select(_CHROME) if not (e.parent and e.parent.closest(_CHROME))]
        own_size = text_size(dom.body) - sum(map(text_size, chrome))
        is_unfilled = any(_WAITING.fullmatch(collapse_spaces(point.text)) for point in dom.select(_MOUNT_POINTS))
        asks = any(
            element.tag == "noscript" and _ASKS_FOR_SCRIPT.search(element.text) for element in self._scripts_and_frames
        )
        return (is_unfilled and own_size < 100) or (asks and own_size < 50 and len(text) < BRIEF)
