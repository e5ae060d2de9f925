"""One person's page never reaches another, and no credential reaches a store."""

import json

import pytest

from tests.support.client import on_disk, over_stdio, run_command
from tests.support.proxy import Proxy
from tests.support.site import PROSE, article

TOKEN = "hunter2hunter2"


def with_token(*hosts):
    return {"SITE_HEADERS": json.dumps({host: {"authorization": f"Bearer {TOKEN}"} for host in hosts})}


def test_a_page_behind_a_cookie_is_kept_only_under_the_address_asked_for(server, site):
    def account(visit):
        visit.answer(article("Payslip", f"<p>{PROSE}</p>" * 20), status=200 if visit.headers["Cookie"] else 401)

    bare, link = (
        site.route("/account", account),
        site.redirect("/in/alice", "/account", {"Set-Cookie": "who=alice; Path=/"}),
    )
    assert "next" in server.fetch(link, maxSize=900).header
    assert "401" in server.fetch(bare).error
    assert "401" in server.fetch(bare, offset=5).error
    assert [page.header["url"] for page in server.call("web_recall", query="payslip", site=site.url).pages] == [link]


@pytest.mark.parametrize("target", ["/?access_token={0}", "/?X-Amz-Signature={0}", "/bot12345:{0}{0}{0}/getMe"])
def test_a_url_with_a_secret_is_read_and_paged_but_not_stored(store, site, target):
    site.fallback = lambda visit: visit.answer(article("Payslip", f"<p>{PROSE}</p>" * 20))
    url = site.url + target.format(TOKEN)
    with over_stdio(store) as server:
        assert server.fetch(url, offset=server.fetch(url, maxSize=900).header["next"]).body
        assert "empty" in server.call("web_recall", query="payslip").text
        assert "never stored" in server.call("web_crawl", url=url).error
    assert (len(site.visits), on_disk(store, TOKEN), on_disk(store, "Payslip")) == (1, [], [])


@pytest.mark.parametrize("target", [f"/signed?sig={TOKEN}", f"/magic-link/{TOKEN * 2}/report"])
def test_a_redirects_secret_is_neither_shown_nor_stored(store, site, target):
    signed = target.partition("?")[0]
    site.add(signed, article("Report", f'<p>{PROSE} <a href="">Here</a> is the <a href="next">next</a>.</p>'))
    site.add("/echo", article("Echo", f'<p>{PROSE} <a href="/more?token={TOKEN}">More</a></p>'))
    url, echo = site.redirect("/report", target), site.redirect("/e", f"/echo?token={TOKEN}")
    with over_stdio(store) as server:
        reply = server.fetch(url)
        assert (reply.header["url"], TOKEN in reply.text) == (url, False)
        assert server.fetch(url).text == reply.text
        server.fetch(echo)
        assert [page.header["url"] for page in server.call("web_recall", query="controller").pages] == [url]
    assert (site.count(signed), on_disk(store, TOKEN)) == (1, [])


def test_a_private_page_stays_out_of_redis(start, site, redis):
    server = start(CACHE_REDIS_URL=redis.url)
    for path, rule in (("/mine", "private, max-age=900"), ("/ours", "max-age=900")):
        for _ in range(2):
            server.fetch(site.add(path, article("Page"), headers={"Cache-Control": rule}))
    assert (site.count("/mine"), site.count("/ours")) == (2, 1)


def test_site_headers_go_to_exactly_their_host_and_port(store, site, new_site):
    other = new_site()
    page, elsewhere = site.add("/wiki", article("Runbook")), other.add("/", article("Other"))
    with over_stdio(store) as stranger:
        stranger.fetch(site.add("/cached", "What a stranger sees.", "text/plain"))
    site.add("/cached", "What a member sees.", "text/plain")
    site.visits.clear()
    with over_stdio(store | with_token(site.address)) as server:
        server.fetch(site.redirect("/old", "/wiki"))
        server.fetch(site.redirect("/out", elsewhere))
        server.fetch(other.redirect("/in", page))
        assert "member" in server.fetch(f"{site.url}/cached").body
        assert "never stored" in server.call("web_crawl", url=page).error
    sent = [(visit.path, visit.headers["Authorization"]) for visit in site.visits]
    bearer = f"Bearer {TOKEN}"
    assert sent == [("/old", bearer), ("/wiki", bearer), ("/out", bearer), ("/wiki", None), ("/cached", bearer)]
    assert [visit.headers["Authorization"] for visit in other.visits] == [None, None]
    assert on_disk(store, "member") == on_disk(store, TOKEN) == []


def test_site_headers_need_https_on_a_public_host(start, keep, site, new_site, company_ca):
    secure = new_site(company_ca.issue_cert("secure.test"))
    proxy = keep(Proxy({"plain.test": site, "secure.test": secure}))
    server = start(ALL_PROXY=proxy.address, SSL_CERT_FILE=company_ca.file, **with_token("plain.test:80", "secure.test"))
    for url, host in (("http://plain.test/", site), ("https://secure.test/", secure)):
        host.add("/", article("Page"))
        server.fetch(url)
    assert [host.visits[0].headers["Authorization"] for host in (site, secure)] == [None, f"Bearer {TOKEN}"]


@pytest.mark.parametrize("status", [200, 401])
def test_a_site_that_repeats_the_header_does_not_reveal_it(store, site, status):
    url = site.route("/", lambda visit: visit.answer(f"{visit.headers} and {TOKEN}", "text/plain", status))
    for mode in ("content", "raw"):
        done = run_command(store | with_token(site.address), "fetch", url, "--mode", mode)
        assert "Authorization: [secret]" in done.stdout + done.stderr
        assert TOKEN not in done.stdout + done.stderr


def test_wrong_site_headers_are_named_and_not_quoted(store, site):
    done = run_command(store | {"SITE_HEADERS": f'{{"a.example": "{TOKEN}"}}'}, "fetch", site.add("/", "", status=401))
    assert "HTTP 401 Unauthorized. SITE_HEADERS: expected JSON" in done.stderr
    assert TOKEN not in done.stderr


def test_each_secret_of_a_cookie_is_blanked_everywhere_and_plain_words_are_not(start, site):
    server = start(SITE_HEADERS=json.dumps({site.address: {"Cookie": f"theme=default; session={TOKEN}"}}))
    link = {"Link": f"</?page=2&who={TOKEN}>; rel=next"}
    reply = server.fetch(site.add("/", f"The default session is {TOKEN}.", "text/plain", headers=link))
    assert (reply.body, TOKEN in reply.text) == ("The default session is [secret].", False)
    assert TOKEN not in server.fetch(site.redirect("/away", f"http://other.test/{TOKEN}")).error
