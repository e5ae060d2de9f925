"""Holds each navigation of a page to the rules of a plain download: redirects, domain lists, robots.txt, pacing."""

import asyncio
import base64
import time
from contextlib import suppress
from typing import Any

from httpx2 import Headers
from playwright.async_api import CDPSession, Error

from ..document import Source
from ..errors import WebFetchError
from ..net.policy import Peer
from ..net.statuses import REDIRECTS, check_wall_headers, http_error
from ..net.trail import Trail, has_site_headers
from ..web.freshness import Freshness, freshness_of
from ..web.secrets import blank_secrets, without_secrets
from ..web.sniff import may_be_a_page, media_type, source_of
from ..web.urls import web_url
from .read_only import READ_METHODS, ReadOnlyGate

Paused = dict[str, Any]  # the protocol's Fetch.requestPaused; Playwright's routes are not asked about redirect hops
_ERROR_BODY_SECONDS = 2


class NotAPage(Exception):
    """The URL leads to a file, which is simply downloaded."""


class Navigation:
    def __init__(self, trail: Trail, session: CDPSession, gate: ReadOnlyGate | None, *, loads_images: bool) -> None:
        self.freshness = Freshness()
        self.file_url = ""  # of a download that the page started
        self.failure: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self._trail = trail
        self._session = session
        self._gate = gate
        self._loads_images = loads_images
        self._refused_types = ("Media",) if loads_images else ("Image", "Font", "Media")
        self._adds_headers = not gate and has_site_headers(trail.network, trail.url)
        self._given_headers: set[str] = set()  # the ids of the requests that got SITE_HEADERS
        self._main_frame = ""
        self._has_page = False

    async def watch(self) -> None:
        requests = [{"resourceType": kind} for kind in ("Document", *self._refused_types)]
        responses = [{"resourceType": "Document", "requestStage": "Response"}]
        self._session.on("Fetch.requestPaused", self._decide)
        await self._session.send(
            "Fetch.enable", {"patterns": ([{"urlPattern": "*"}] if self._adds_headers else requests) + responses}
        )

    def fail(self, error: Exception) -> None:
        if not self.failure.done():
            self.failure.set_result(error)

    async def _decide(self, paused: Paused) -> None:
        kind, request = paused["resourceType"], {"requestId": paused["requestId"]}
        try:
            is_allowed = await self._allows_document(paused) if kind == "Document" else kind not in self._refused_types
        except (WebFetchError, NotAPage) as error:
            self.fail(error)
            is_allowed = False
        with suppress(Error):  # the page may have closed
            if is_allowed:
                await self._session.send("Fetch.continueRequest", request | await self._with_site_headers(paused))
            else:
                await self._session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})

    async def _with_site_headers(self, paused: Paused) -> dict[str, Any]:
        """Only for reading from the page's own origin. The browser does not carry them over a redirect."""
        request = paused["request"]
        if not self._adds_headers or request["method"] not in READ_METHODS or _is_response(paused):
            return {}
        is_own = (url := web_url(request["url"])) and url.origin == self._trail.url.origin
        is_hop = "redirectedRequestId" in paused and paused["resourceType"] != "Document"
        comes_from_elsewhere = is_hop and paused["redirectedRequestId"] not in self._given_headers
        if not is_own or comes_from_elsewhere or not (added := await self._trail.site_headers()):
            return {}
        self._given_headers.add(paused["requestId"])
        headers = {name.title(): value for name, value in request["headers"].items()} | added
        return {"headers": [{"name": name, "value": value} for name, value in headers.items()]}

    async def _allows_document(self, paused: Paused) -> bool:
        trail, request = self._trail, paused["request"]
        is_first = not self._main_frame
        self._main_frame = self._main_frame or paused["frameId"]
        if self._gate and self._gate.is_closed and request["method"] not in READ_METHODS:
            self._gate.refuse(f"{request['method']} {request['url'].partition('://')[2]}")
            return False  # the gate would refuse it too, but leave an error page in this one's place
        if paused["frameId"] != self._main_frame:  # only a frame of the same origin can be read
            return bool((url := web_url(request["url"])) and url.origin == trail.url.origin)
        if "responseErrorReason" in paused:
            if self._has_page and paused["responseErrorReason"] != "Aborted":  # before that, `goto` says more
                self.fail(ConnectionError(paused["responseErrorReason"]))
            return True
        if "responseStatusCode" in paused:
            return await self._allows_response(paused)
        if not is_first:
            trail.redirect(request["url"] + request.get("urlFragment", ""))
        await trail.take_turn()
        trail.stage = "rendering"
        return True

    async def _allows_response(self, paused: Paused) -> bool:
        url, status = self._trail.url, paused["responseStatusCode"]
        fields = [(field["name"], field["value"]) for field in paused.get("responseHeaders", ())]
        headers = dict(Headers(fields, encoding="utf-8").items())
        content_type = headers.get("content-type", "")
        self._trail.peers.append(Peer(url.host, url.port))
        if status in REDIRECTS and "location" in headers:
            return True
        check_wall_headers(url.host, status, headers)
        if not 200 <= status < 300:
            raise http_error(url.host, status, headers, await self._error_body(paused, content_type), in_browser=True)
        is_drawing = self._loads_images and media_type(content_type) == "image/svg+xml"
        is_page = (may_be_a_page(content_type) or is_drawing) and status not in (204, 205)
        if not is_page or headers.get("content-disposition", "").lower().startswith("attachment"):
            if not self._has_page:
                raise NotAPage
            self.file_url = without_secrets(self._trail.visited.pop().href)  # the page itself stays
            return False
        self._has_page = True
        self.freshness = freshness_of(headers, time.time())
        return True

    async def _error_body(self, paused: Paused, content_type: str) -> Source:
        settings, body = self._trail.network.settings, b""
        with suppress(Error, TimeoutError):
            asking = self._session.send("Fetch.getResponseBody", {"requestId": paused["requestId"]})
            answer = await asyncio.wait_for(asking, _ERROR_BODY_SECONDS)
            text = answer["body"]
            body = base64.b64decode(text) if answer["base64Encoded"] else text.encode(errors="replace")
        body = blank_secrets(body[: settings.max_response_size], settings.secrets)
        return source_of(self._trail.url.href, content_type, body)


def _is_response(paused: Paused) -> bool:
    return "responseStatusCode" in paused or "responseErrorReason" in paused
