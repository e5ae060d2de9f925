"""Recognises a wall in place of a page: a bot check, a demand for cookies, or a login form."""

import re

from turbohtml import Element

from ...errors import BotCheck, LoginWall, Remedy, Wall
from ...web.urls import is_login_url
from .dom import Dom, collapse_spaces

MAX_WALL_LENGTH = 1500  # characters of visible text; anything longer is a page, whatever it says
BRIEF = 250
# What may follow a wall's phrase in its headline, as in "Sign in to GitLab".
_HEADLINE_TAIL = re.compile(r"\W*|\W+(?:to|before|is secure|with your)\b.{0,40}", re.IGNORECASE)

_CHECK_PHRASE = re.compile(
    r"just a moment|one more step|attention required|checking (?:your browser|if the site connection)"
    r"|(?:please )?(?:verify|verifying|confirm|prove)(?: that)? you(?: are|.re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|are you a (?:human|(?:ro)?bot)|making sure you.re not a bot|robot or human|(?:ro)?bot (?:check|verification)"
    r"|human verification|(?:performing )?security (?:check|checkpoint|verification)\b(?! \w)|pardon our interruption"
    r"|access to this page has been denied|sorry, you have been blocked|press (?:&|and) hold|ddos-guard"
    r"|(?:our systems have detected )?unusual traffic from your|enter the characters you see|client challenge"
    r"|enable javascript and cookies to continue|request unsuccessful\. incapsula|please enable js and disable any"
    r"|(?:当前)?环境异常|(?:百度)?安全验证|人机验证|访问验证|请完成.{0,4}验证|.{0,4}拖动.{0,4}滑块|滑动验证|验证码拦截"
    r"|请稍候…|系统检测到.{0,12}异常|ロボットではありません|sind sie ein mensch|vérifi\w+ que vous êtes (?:un )?humain"
    r"|prove your humanity|you.ve been blocked by network security|please wait for verification"
    r"|vercel security checkpoint|вы не робот|проверка браузера",
    re.IGNORECASE,
)
_CHECK_MARKUP = (
    "#challenge-form, #challenge-running, #challenge-error-text, #cf-challenge-running, #cf-wrapper, #px-captcha,"
    "#anubis_challenge, #sec-if-cpt-container, form[action*=validateCaptcha], form#captcha-form,"
    "iframe[src*=captcha-delivery], script[src*=captcha-delivery], iframe[src*=_Incapsula_Resource],"
    "script[src*='awswaf.com'][src*=challenge], meta[name^=aliyun_waf],"
    "script[src*='/.within.website/'], meta#zh-zse-ck, form:has(> input[name=js_challenge])"
)
_WIDGETS = ".cf-turnstile, .g-recaptcha, .h-captcha, .geetest_holder"
_COOKIE_PHRASE = re.compile(
    r"(?:browser )?cookies (?:must be|need to be|are not|are) (?:enabled|turned o\w+|required|disabled|blocked)"
    r"|(?:please )?(?:enable|turn on|allow) cookies|cookies? (?:required|disabled|absent)|before you continue"
    r"|请(?:启用|开启|允许).{0,6}cookie",
    re.IGNORECASE,
)
_WITHDRAWN_PHRASE = re.compile(r"链接已过期|该内容已被发布者删除|此内容因违规无法查看|此内容被投诉")
_LOGIN_PHRASE = re.compile(
    r"(?:please )?(?:user |member |account )?(?:log|sign) ?(?:in|on)\b|(?:login|authentication|sign-in) "
    r"required|single sign-on|welcome back\W*$"
    r"|.{0,8}(?:登录|登入|登陆|ログイン|로그인)|anmeld(?:en|ung)|connexion|se connecter|iniciar sesi|вход|войти",
    re.IGNORECASE,
)
_LOGIN_FIELDS = "input[type=password], input[autocomplete~=username], form input[type=email]"
_TITLE_PARTS = re.compile(r"\s+[|–—·:-]\s+")


def check_walls(dom: Dom, text: str, scripts_and_frames: list[Element], *, allow_login_page: bool) -> None:
    """For a page with little `text`. Its scripts and frames have left the tree by now."""
    if dom.body.select_one("article p"):
        return
    page = _ShortPage(dom, text)
    if _is_bot_check(page, scripts_and_frames):
        raise BotCheck("The site sent a bot check in place of the page.", Remedy.OTHER_SOURCE)
    if page.says(_COOKIE_PHRASE):
        raise Wall("The site asks for cookies in place of the page.", Remedy.USE_BROWSER, Remedy.OTHER_SOURCE)
    if page.is_brief and page.says(_WITHDRAWN_PHRASE):
        raise Wall("The site says that this link has expired, or that its content was removed.", Remedy.OTHER_SOURCE)
    if not allow_login_page and _is_login_form(page):
        raise LoginWall()


class _ShortPage:
    def __init__(self, dom: Dom, text: str) -> None:
        self.dom = dom
        self.text = text
        self.size = len(text.encode())  # in bytes, since a Chinese character says as much as three letters
        self.is_brief = self.size < BRIEF
        self.has_navigation = bool(dom.body.select_one("nav"))
        headlines = [collapse_spaces(element.text) for element in dom.tree.select("title, h1, h2")[:3]]
        self._headlines = headlines + [part for title in headlines[:1] for part in _TITLE_PARTS.split(title)]

    def says(self, phrase: re.Pattern[str]) -> bool:
        """An article may be about such walls. So the phrase must open a brief page, or head one with no navigation."""
        if self.is_brief:
            return any(map(phrase.match, [self.text, *self._headlines]))
        return not self.has_navigation and self.is_headed(phrase)

    def is_headed(self, phrase: re.Pattern[str]) -> bool:
        matches = filter(None, map(phrase.match, self._headlines))
        return any(_HEADLINE_TAIL.fullmatch(found.string, found.end()) for found in matches)


def _is_bot_check(page: _ShortPage, scripts_and_frames: list[Element]) -> bool:
    dom = page.dom
    if dom.tree.select_one(_CHECK_MARKUP) or any(element.matches(_CHECK_MARKUP) for element in scripts_and_frames):
        return len(page.text) < BRIEF or not page.has_navigation
    if page.says(_CHECK_PHRASE):
        return True
    has_widget = bool(dom.select(_WIDGETS)) and not dom.body.select_one(_LOGIN_FIELDS)
    is_tiny = page.size < BRIEF / 2
    return (has_widget and is_tiny) or bool((has_widget or is_tiny) and _CHECK_PHRASE.search(page.text))


def _is_login_form(page: _ShortPage) -> bool:
    """Two signs are needed: a short page may have a login box beside its content, or tell how to log in."""
    has_password = bool(page.dom.body.select_one("input[type=password]"))
    has_form = bool(page.dom.body.select_one(_LOGIN_FIELDS))
    is_named = page.is_headed(_LOGIN_PHRASE)
    if is_login_url(page.dom.url):
        return has_password or is_named or (has_form and page.is_brief)
    return (has_form and is_named) or (has_password and page.size < BRIEF / 2)
