"""GitHub and the search engines, as stand-ins behind a proxy on loopback."""

import json

import trustme

from tests.support.forges import API, REPOSITORY, commented, issue
from tests.support.search import ENGINE_HOSTS, Engines
from tests.support.web import Web

from .bench import Bench
from .samples import sections

ENDLESS = 1  # the issue whose comments never end. Any other has as many comments as its number says


def issue_url(number: int) -> str:
    return f"{REPOSITORY}/issues/{number}"


def comments(count: int) -> list[dict]:
    return [commented(at, f"user{at}", text) for at, (_, text) in enumerate(sections(count))]


def start_stand_ins(bench: Bench, *issues: int) -> dict[str, object]:
    """Returns the settings that lead a server to them."""
    authority = trustme.CA()
    authority.file = bench.folder / "ca.pem"
    authority.cert_pem.write_to_path(authority.file)
    web = bench.enter_context(Web(authority))
    for host in ENGINE_HOSTS:
        Engines(web[host])
    api, full_page = web["api.github.com"], json.dumps(comments(100))
    for number in issues:
        api.json(f"{API}/issues/{number}", issue(comments=number))
        api.paged(f"{API}/issues/{number}/timeline", comments(number))
    api.add(f"{API}/issues/{ENDLESS}/timeline", full_page, "application/json", headers={"Link": '<?more>; rel="next"'})
    return web.settings
