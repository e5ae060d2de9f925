"""Errors give the site's own reason, and only advice that can be followed."""

import pytest

from tests.support.programs import free_port
from tests.support.proxy import Proxy
from tests.support.search import searxng_listing
from tests.support.site import HTML, PROSE, article

SHELL = '<html><body><div id="root"></div><script src="/app.js"></script></body></html>'
LOGIN = (
    "<title>Log in - Wiki</title><h1>Log in</h1><form><input name=user><input type=password></form><p>Forgot it?</p>"
)


@pytest.mark.parametrize(
    ("status", "content_type", "body", "reason"),
    [
        (422, "application/json", '{"msg":\n"limit must be at most 100"}', '{"msg": "limit must be at most 100"}'),
        (500, HTML, "<h1>KeyError: id</h1><pre>views.py line 12</pre>", "KeyError: id views.py line 12"),
        (500, "text/plain", "Traceback\n" + "a frame\n" * 500 + "KeyError: id", "a frame KeyError: id"),
    ],
    ids=["json", "html", "long"],
)
def test_the_sites_reason_is_quoted_last_and_marked(server, site, status, content_type, body, reason):
    ours, theirs = server.fetch(site.add("/", body, content_type, status)).error.split("\n")
    assert (f"HTTP {status}" in ours, "mode: raw" in ours) == (True, len(body) > 1000)
    assert theirs.startswith("The site's own words")
    assert theirs.endswith(reason)
    assert len(theirs.encode()) < 1100


def test_raw_gives_all_of_an_errors_body_and_is_still_an_error(server, site):
    url = site.add("/", body := "".join(f"frame {number}\n" for number in range(300)), "text/plain", 500)
    first = server.fetch(url, mode="raw", maxSize=2000)
    second = server.fetch(url, mode="raw", offset=first.header["next"])
    assert "".join(reply.error.partition("\n---\n")[2] for reply in (first, second)) == body
    assert "HTTP 500" in first.header["note"]


def test_advice_for_a_server_on_this_machine(start, keep, site):
    server = start(ALL_PROXY=keep(Proxy({"docs.test": site})).address)
    own, public = server.fetch(site.add("/", "", status=500)).error, server.fetch("http://docs.test/").error
    assert own.endswith("look for the cause in its log.")
    assert ("later" in own, public.endswith("Try again later.")) == (False, True)
    assert server.fetch(site.add("/", "", status=503)).error.endswith("Try again later.")
    assert server.fetch(f"http://127.0.0.1:{free_port()}/").error.endswith("is running, and on that port.")


def test_the_browser_is_advised_only_by_tools_that_have_it(start, site):
    url = site.add("/app", SHELL)
    server = start(SEARXNG_URL=searxng_listing(site, [url]), LLM_BASE_URL=site.url, LLM_MODEL="any")
    for tool, arguments in (("web_fetch", {}), ("web_crawl", {}), ("web_extract", {"schema": {"type": "object"}})):
        assert "useBrowser" in server.call(tool, url=url, **arguments).error
    listing = server.call("web_search_and_fetch", query="pump").text
    assert ("JavaScript" in listing, "useBrowser" in listing) == (True, False)
    assert "useBrowser" in server.fetch(site.add("/page", "<p>Denied</p>", status=403)).error
    assert "useBrowser" not in server.fetch(site.add("/api", '{"message":"Quota"}', "application/json", 403)).error


def test_without_the_extra_the_advice_is_to_install_it(start, site, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['playwright'] = None")
    error = start(PYTHONPATH=tmp_path).fetch(site.add("/", SHELL)).error
    assert ("useBrowser" in error, "[browser]" in error) == (False, True)


@pytest.mark.parametrize(
    ("status", "headers", "body", "cause"),
    [
        (202, {"x-amzn-waf-action": "challenge"}, "", "bot check"),
        (429, {"x-vercel-mitigated": "challenge", "Retry-After": 0}, "", "bot check"),
        (403, {"cf-mitigated": "challenge"}, "", "bot check"),
        (403, {}, "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>", "bot check"),
        (
            200,
            {},
            "<title>Hi</title><script id=anubis_challenge type=application/json>1</script><p>Wait.</p>",
            "bot check",
        ),
        (200, {}, "<title>Pumps - Prove your humanity</title><p>Finish the puzzle.</p>", "bot check"),
        (200, {}, LOGIN, "login"),
        (401, {}, LOGIN, "login"),
    ],
)
def test_a_wall_is_an_error_whatever_its_status(server, site, status, headers, body, cause):
    error = server.fetch(site.add("/", body, status=status, headers=headers)).error
    assert (cause in error, "useBrowser" in error, "later" in error) == (True, False, False)
    assert len(site.visits) == 1


def test_a_cookie_wall(server, site):
    page = "<h1>Cookies must be enabled</h1><p>Turn them on, then load the page again.</p>"
    assert "asks for cookies" in server.fetch(site.add("/", page, status=203)).error


def test_a_login_page_is_a_wall_unless_it_was_asked_for(server, site):
    login = site.add("/login", LOGIN)
    assert "Forgot it?" in server.fetch(login).body
    assert "asks for a login" in server.fetch(site.redirect("/wiki/runbook", "/login?next=/wiki/runbook")).error
    beside = article("Notice", f"<p>{PROSE * 2}</p>").replace("<body>", "<body><form><input type=password></form>")
    assert PROSE in server.fetch(site.add("/notice", beside)).body
    assert PROSE in server.fetch(site.add("/help", article("Sign in with a key"))).body


@pytest.mark.parametrize(
    ("host", "advice"),
    [("www.reddit.com", "no open route"), ("en.wikipedia.org", "USER_AGENT"), ("www.zhihu.com", "checks browsers")],
)
def test_advice_for_known_sites(start, keep, site, host, advice):
    site.add("/", "<p>No.</p>", status=403)
    error = start(ALL_PROXY=keep(Proxy({host: site})).address).fetch(f"http://{host}/").error
    assert (advice in error, "useBrowser" in error) == (True, False)


def test_advice_for_a_page_that_is_gone(start, keep, site):
    server = start(ALL_PROXY=keep(Proxy({"docs.test": site})).address)
    site.add("/page", article("Impellers"))
    server.fetch(url := "http://docs.test/page")
    local = site.add("/page", "", status=410)
    gone = server.fetch(url, fresh=True).error
    assert ("web_recall" in gone, f"https://web.archive.org/web/{url}" in gone) == (True, True)
    assert "is gone" in server.call("web_recall", query="impellers").pages[0].header["note"]
    assert "web_recall" not in server.fetch("http://docs.test/never").error
    assert not any("archive" in server.fetch(address).error for address in (local, f"{url}?token=abc"))
    site.add("/page", article("Impellers"))
    server.fetch(url)
    assert "note" not in server.call("web_recall", query="impellers").pages[0].header


@pytest.mark.parametrize(
    "title",
    ["人机验证接入指南", "安全验证", "One more step toward 1.0", "Enable cookies in Firefox", "Welcome back to school"],
)
def test_an_article_about_walls_is_no_wall(server, site, title):
    page = article(title, f"<p>{PROSE * 5}</p><form><input type=email></form>")
    assert PROSE in server.fetch(site.add("/", page.replace("<body>", "<body><nav><a href=/>Home</a></nav>"))).body


@pytest.mark.parametrize("login", [LOGIN + f"<footer>{PROSE * 30}</footer>", SHELL], ids=["long", "shell"])
def test_any_login_page_that_a_redirect_leads_to_is_a_wall(server, site, login):
    site.add("/login", login)
    for path in ("/wiki/authentication", "/authors/bob"):
        assert "asks for a login" in server.fetch(site.redirect(path, f"/login?next={path}")).error


def test_a_wall_that_was_read_raw_replaces_nothing(server, site):
    server.fetch(url := site.add("/", article("Quokka")))
    site.add("/", LOGIN)
    raw = server.fetch(url, mode="raw", fresh=True)
    assert (raw.body, "asks for a login" in raw.header["note"]) == (LOGIN, True)
    assert "asks for a login" in server.fetch(url).error
    assert server.call("web_recall", query="quokka", site=site.url).pages


def test_an_expired_link_is_no_content(server, site):
    assert "expired" in server.fetch(site.add("/", "<title></title><h2>链接已过期</h2>")).error
