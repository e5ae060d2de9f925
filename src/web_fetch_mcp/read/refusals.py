"""What a site said when it refused, and what can be done about the sites that are known to refuse."""

import re
from contextlib import suppress
from urllib.parse import unquote

from ..convert.reason import reason_in
from ..document import Source
from ..errors import BotCheck, HttpError, LoginWall, Remedy, Unreadable, Wall, WorkerFailed
from ..net.statuses import StatusError
from ..net.trail import Trail
from ..runtime.workers.pool import Pool
from ..web.hosts import HostList, split_list
from ..web.urls import is_login_url

_WIKIMEDIA = HostList.parse(
    split_list(
        "wikipedia.org wikimedia.org wiktionary.org wikidata.org wikibooks.org wikisource.org mediawiki.org "
        "wikiquote.org wikivoyage.org wikinews.org wikiversity.org"
    )
)
_SEE_LOG = "That server runs on this machine, so look for the cause in its log."
_RETURN_PARAMETER = re.compile(r"[?&](?:next|return\w*|redirect\w*|continue|service|SAMLRequest)=", re.I)
_PASSWORD_FIELD = re.compile(rb"<input[^>]+type=[\"']?password", re.I)
_CLOSED_SITES = {
    "Reddit has no open route for programs: not its JSON, its feeds or its old site, and not a browser without a "
    "login.": HostList.parse(["reddit.com", "redd.it"]),
    "This site lets in no program, and checks browsers too.": HostList.parse(
        ["zhihu.com", "stackoverflow.com", "stackexchange.com", "superuser.com", "serverfault.com", "askubuntu.com"]
    ),
}


async def with_reason(error: StatusError, pool: Pool) -> StatusError | Wall:
    """The error with the site's own words, or the wall that its body shows."""
    if error.source.body.strip():
        try:
            with suppress(WorkerFailed):
                error.reason = await pool.run(reason_in, error.source, error.status)
        except Wall as wall:
            return type(wall)(f"{error.cause}. {wall.cause}", *wall.remedies)
        except Unreadable:
            pass  # a script shell or a binary body explains nothing
    if error.reason.endswith("…") or "[…]" in error.reason:
        error.with_remedies(Remedy.RAW_MODE)
    return error


def check_login_redirect(trail: Trail, source: Source) -> None:
    """Knows a login page by the redirect to it. Its text does not always tell: it may be long, or a script shell."""
    asked, arrived = trail.visited[0], trail.url
    was_sent_to_login = len(trail.visited) > 1 and is_login_url(arrived.href) and not is_login_url(asked.href)
    if not was_sent_to_login or source.kind != "html":
        return
    names_asked_page = len(asked.path) > 1 and asked.path in unquote(arrived.query)
    if names_asked_page or _RETURN_PARAMETER.search(arrived.query) or _PASSWORD_FIELD.search(source.body):
        raise LoginWall()


def advise(error: HttpError | Wall, trail: Trail, *, in_browser: bool) -> None:
    """Corrects the remedies with what is known of the site and of how it was asked."""
    url, settings = trail.url, trail.network.settings
    if isinstance(error, HttpError) and error.status not in (401, 403, 429):
        is_own_server = any(peer.is_loopback and (peer.host, peer.port) == (url.host, url.port) for peer in trail.peers)
        if error.status == 500 and is_own_server:  # a bug in it, which waiting does not mend
            error.remedies = tuple(_SEE_LOG if remedy is Remedy.RETRY_LATER else remedy for remedy in error.remedies)
        return
    if Remedy.SITE_HEADERS in error.remedies and trail.sent_site_headers:
        error.remedies = ("It did not accept what SITE_HEADERS has for it. The user can check that setting.",)
    elif Remedy.SITE_HEADERS in error.remedies and (fault := settings.faults.get("site_headers")):
        error.remedies = (fault,)
    elif _WIKIMEDIA.covers(url.host, url.port):
        contact = f"{settings.user_agent.split()[0]} (name@example.org)"
        error.remedies = (f"Wikimedia wants a contact. The user can add their own to USER_AGENT, as in: {contact}",)
    elif closed := next((text for text, sites in _CLOSED_SITES.items() if sites.covers(url.host, url.port)), None):
        error.remedies = (closed, Remedy.OTHER_SOURCE)
    elif isinstance(error, BotCheck) and in_browser:
        error.remedies = (Remedy.NO_BROWSER, *error.remedies)  # some check only what claims to be a browser
    elif isinstance(error, BotCheck) and "Mozilla" in settings.user_agent:
        error.with_remedies("Some sites check only what claims to be a browser: the user can unset USER_AGENT.")
