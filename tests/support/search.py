"""Stand-ins for search back ends."""

import json

from .site import Site


def searxng_listing(site, urls):
    """Makes the site a SearXNG that finds these URLs, whatever is asked."""
    results = [
        {"url": url, "title": f"Result {number}", "content": f"Snippet {number}", "engine": "alpha"}
        for number, url in enumerate(urls, 1)
    ]
    site.add("/search", json.dumps({"results": results}), "application/json")
    return site.url


class Engines:
    """The embedded provider's engines, for a proxy to put in place of the real ones."""

    def __init__(self, site: Site):
        self.site = site
        site.add("/", '<form id="search"><input name="sc" value="token"></form>')
        self.answer_all(200, "<html><body>Nothing was found.</body></html>")

    HOSTS = ("html.duckduckgo.com", "www.startpage.com", "search.yahoo.com")

    def answer_all(self, status, page):
        for path in ("/html/", "/sp/search"):
            self.site.add(path, page, status=status)
        self.site.fallback = lambda visit: visit.answer(page, status=status)
