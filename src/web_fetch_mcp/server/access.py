"""Who may call the HTTP server."""

import hmac
import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response

from ..errors import BadInput
from ..settings import Settings
from ..web.hosts import is_loopback, literal_address
from ..web.urls import Url, web_url


def settings_for_serving(settings: Settings, host: str) -> Settings:
    """Beyond loopback a token is required, and the library is off unless asked for."""
    settings.require("mcp_auth_token", "mcp_public_hosts")
    if is_loopback(host) and not settings.mcp_public_hosts:
        return settings
    if not settings.mcp_auth_token:
        cause = "MCP_PUBLIC_HOSTS is set" if settings.mcp_public_hosts else f"{host!r} is not a loopback address"
        raise BadInput(f"MCP_AUTH_TOKEN: required, because {cause}.", "Set it to a long random string.")
    return settings.model_copy(update={"library_enabled": bool(settings.library_enabled)})


class Access:
    def __init__(self, settings: Settings, bind_host: str) -> None:
        self._public_hosts = settings.mcp_public_hosts
        self._bind_host = bind_host
        self._token = settings.mcp_auth_token.get_secret_value().encode() if settings.mcp_auth_token else None

    def refusal(self, headers: Headers) -> Response | None:
        authority = headers.get("host", "")
        host = web_url(f"http://{authority}") if re.fullmatch(r"[\w.:\[\]-]+", authority) else None
        if not host or not self._is_ours(host):
            return PlainTextResponse("This Host is not served. Add it to MCP_PUBLIC_HOSTS.", 421)
        if "origin" in headers and not self._may_call_from(web_url(headers["origin"]), host):
            return PlainTextResponse("Calls from this Origin are refused.", 403)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        if self._token and not (is_bearer and hmac.compare_digest(token.strip().encode(), self._token)):
            return PlainTextResponse(
                "Send `Authorization: Bearer <MCP_AUTH_TOKEN>`.", 401, {"WWW-Authenticate": "Bearer"}
            )
        return None

    def _is_ours(self, host: Url) -> bool:
        if self._public_hosts:
            # A front end may have dropped the port from the header, or be the end of a TLS connection.
            return self._public_hosts.lists(host.host, host.port) or (
                ":" not in host.authority and any(name == host.host for name, _ in self._public_hosts.names)
            )
        # DNS rebinding needs a name, so an address is safe to accept.
        is_address = bool(literal_address(host.host)) and not is_loopback(self._bind_host)
        return is_loopback(host.host) or is_address or host.host == self._bind_host

    def _may_call_from(self, origin: Url | None, host: Url) -> bool:
        if not origin:
            return False
        if self._public_hosts:
            return self._is_ours(origin)
        return origin.host == host.host or (is_loopback(origin.host) and is_loopback(host.host))
