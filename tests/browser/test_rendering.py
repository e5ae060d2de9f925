import re
import subprocess
from pathlib import Path

import pytest

from tests.support import pdfs
from tests.support.programs import lacking
from tests.support.site import PROSE, article

JS = Path(__file__).parents[1] / "js"
LATE = "The late text says that the foot valve keeps the line primed."
ADD = f"document.querySelector('main').insertAdjacentHTML('beforeend', '<p>{LATE}</p>')"
FULL = f"<p>{PROSE}</p>" * 10


def render(server, site, body, **arguments):
    return server.fetch(site.add("/", article("Pumps", body)), useBrowser=True, **arguments)


def slowly(seconds, body, content_type="text/plain"):
    return lambda visit: visit.server.closing.wait(seconds) or visit.answer(body, content_type)


@pytest.mark.parametrize("source", ["react-app.jsx", "vue-app.js"])
def test_real_builds(server, site, source):
    esbuild = JS / "node_modules/.bin/esbuild"
    if not esbuild.exists():
        lacking("`npm install --prefix tests/js`")
    bundle = subprocess.run(
        [esbuild, source, "--bundle", "--minify", "--jsx=automatic"], cwd=JS, capture_output=True, check=True
    )
    site.add("/app.js", bundle.stdout, "text/javascript")
    site.route("/text", slowly(0.6, PROSE))
    url = site.add("/", '<!doctype html><div id="app"></div><script src="/app.js"></script>')
    assert "useBrowser" in server.fetch(url).error
    reply = server.fetch(url, useBrowser=True)
    assert (reply.body.strip(), reply.header["note"]) == (f"# Pumps\n\n{PROSE}", "Rendered in the browser.")
    assert "JSON-LD" in server.fetch(url, mode="data").header["note"]
    assert server.fetch(url, useBrowser=True, section="pumps").body == reply.body
    assert site.count("/text") == 1


@pytest.mark.parametrize(
    "body",
    [
        f"<script>setTimeout(() => {ADD}, 2500)</script>",
        f"{FULL}<script>setTimeout(() => {ADD}, 800)</script>",
        f"{FULL}<script>fetch('/slow').then(() => fetch('/slow?2')).then(() => {ADD})</script>",
        f"{FULL}<b></b><script>setInterval(() => (fetch('/slow?' + Date.now()), "
        f"document.querySelector('b').innerText = Date.now()), 100); {ADD}</script>",
        f"{FULL}<script>fetch('/long-poll'); {ADD}</script>",
        f"{FULL}<div style='height:9000px'></div><hr><div style='height:9000px'></div>"
        f"<script>new IntersectionObserver(([e]) => e.isIntersecting && fetch('/slow')"
        f".then(() => {ADD})).observe(document.querySelector('hr'))</script>",
        f"<x-card>keeps the line primed.</x-card><script>document.querySelector('x-card')"
        f".attachShadow({{mode: 'open'}}).innerHTML = '<p>{LATE[:-22]}<slot></slot></p>'</script>",
        "<iframe src='/frame'></iframe>",
        f"<script>alert(1); confirm(2); window.open('/popup'); {ADD}</script>"
        "<a download href='/slow'></a><script>document.querySelector('a').click()</script>",
    ],
    ids=["late", "timer", "requests", "polling", "long poll", "scrolling", "shadow root", "frame", "dialogs"],
)
def test_it_waits_for_the_content(server, site, body):
    site.route("/slow", slowly(0.5, "done"))
    site.route("/long-poll", lambda visit: visit.hang(60))
    site.add("/frame", f"<p>{LATE}</p>")
    reply = render(server, site, body, mode="full")
    assert LATE in reply.body
    assert reply.header["note"] == "Rendered in the browser."
    assert site.count("/popup") == 0


def test_old_pages(server, site):
    page = article("Pumps", f"{FULL}<p>Made in <st1:City>Paris</st1:City>.</p><script>function Node() {{}}</script>")
    assert "Made in Paris." in server.fetch(site.add("/", page, ""), useBrowser=True).body


def test_the_text_of_deeply_nested_elements_is_kept(server, site):
    nested = "".join(f"<div>Reply {number}." for number in range(600)) + "<p style=opacity:0>CANARY</p>"
    body = render(server, site, nested, mode="full").body
    assert (re.findall(r"Reply (\d+)", body), "CANARY" in body) == ([str(number) for number in range(600)], False)


def test_an_endless_feed_stops_and_says_so(server, site):
    more = f"<script>onscroll = () => {ADD.replace('<p>', '<p style=height:900px>')}</script>"
    assert "may be more" in render(server, site, f"<div style='height:3000px'>{FULL}</div>{more}").header["note"]


def test_computed_styles_decide_what_is_hidden(server, site):
    ways = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "font-size:0",
        "position:absolute;left:-9999px",
        "height:0;overflow:hidden",
        "color:transparent",
    ]
    site.add(
        "/site.css",
        "".join(f".k{n}{{{way}}}" for n, way in enumerate(ways)) + "p[hidden].shown{display:block}",
        "text/css",
    )
    hidden = "".join(f"<p class=k{n}>CANARY{n}</p>" for n in range(len(ways)))
    kept = "<button role=tab>Two</button><div role=tabpanel class=k0>second tab</div>"
    kept += "<details><summary>Why?</summary>closed details</details>"
    kept += "<p hidden class=shown>restyled</p>"
    code = "<pre>\n\n  indented &lt;b&gt;</pre>"
    code += "<img src='/picture.png' alt='Terminals'><video src='/film.mp4' autoplay></video>"
    body = render(server, site, f"<link rel=stylesheet href=/site.css>{FULL}{hidden}{kept}{code}", mode="full").body
    assert "CANARY" not in body
    assert all(text in body for text in ("second tab", "closed details", "restyled", "  indented <b>", "![Terminals]"))
    assert site.count("/picture.png") + site.count("/film.mp4") == 0


def test_a_scripts_route_is_part_of_the_address(server, site):
    url = site.add(
        "/", article("Pumps", f"{FULL}<script>document.querySelector('h1').innerText = location.hash</script>")
    )
    assert "/valves" in server.fetch(f"{url}#/valves", useBrowser=True).body
    assert "tab=seals" in server.fetch(f"{url}#tab=seals", useBrowser=True).body


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (404, "", "404"),
        (200, "<title>Just a moment...</title><p>Verify you are human", "bot check"),
        (200, "<div id=app></div><script></script>", "screenshot"),
    ],
    ids=["status", "bot check", "empty"],
)
def test_errors_stay_errors(server, site, status, body, cause):
    error = server.fetch(site.add("/", body, status=status), useBrowser=True).error
    assert (cause in error, "`useBrowser: true`" in error) == (True, False)


def test_a_pdf_is_simply_read(server, site):
    pdf = site.add("/manual", pdfs.pdf([("Wiring", "Connect it.")]), "application/pdf")
    assert "Connect it." in server.fetch(site.redirect("/latest", pdf), useBrowser=True).body


def test_the_fallback(start, site):
    server, filling = start(AUTO_BROWSER_FALLBACK="true", ALLOWED_PRIVATE_HOSTS=site.address), f"<script>{ADD}</script>"
    site.route(
        "/picky",
        lambda visit: visit.answer(
            article("Pumps", filling), status=200 if "Upgrade-Insecure-Requests" in visit.headers else 403
        ),
    )
    for url in (
        site.add("/shell", f"<main></main>{filling}"),
        site.add("/thin", article("Pumps", filling)),
        f"{site.url}/picky",
    ):
        reply = server.fetch(url)
        assert (LATE in reply.body, "browser" in reply.header["note"]) == (True, True)
    assert "note" not in server.fetch(site.add("/full", article("Pumps", FULL))).header
    assert "404" in server.fetch(f"{site.url}/missing").error
    assert "Refused" in server.fetch(site.redirect("/private", "http://127.0.0.1:9/")).error
    # A 404 is asked for twice: as Markdown, then as HTML.
    assert [site.count(path) for path in ("/full", "/missing", "/private")] == [1, 2, 1]


def test_a_crawl_follows_a_scripts_routes(server, site):
    script = f"""<script>
      const name = location.hash.slice(2) || "home";
      document.querySelector("main").innerHTML = `<h1>About ${{name}}</h1>{FULL}<p>The word is zq${{name}}.</p>
        <a href="#/valves">Valves</a> <a href="#/valves?id=seats">Seats</a>
        <a href="#/seals">Seals</a> <a href="#/">Home</a>`;
    </script>"""
    url = site.add("/docs/", f"<main></main>{script}")
    assert "Read 3 pages" in server.call("web_crawl", url=url, useBrowser=True).text
    assert server.call("web_recall", query="zqseals").pages[0].header["url"] == f"{url}#/seals"
    assert all(word in site.visits[-1].headers["User-Agent"] for word in ("Chrome/", " web-fetch-mcp/"))


def test_a_render_is_no_fresher_than_its_data(server, site):
    script = (
        "<script>fetch('/data').then((r) => r.text()).then((t) => document.querySelector('main').append(t))</script>"
    )
    for state in ("running", "failed"):
        site.add("/data", f"The build is {state}.", "text/plain", headers={"Cache-Control": "private, no-store"})
        assert state in render(server, site, FULL + script, mode="full").body


def test_another_sites_frame_is_a_link(server, site):
    reply = render(server, site, f"{FULL}<iframe src='https://player.example/v/1'></iframe>", mode="full")
    assert "[Embedded page](https://player.example/v/1)" in reply.body
