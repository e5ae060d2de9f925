"""`doctor`: the effective settings, and a check of each part, with the fix for any that fails."""

import asyncio
import platform
import sys
from collections.abc import Awaitable, Callable, Mapping
from urllib.parse import urlsplit

from pydantic import SecretStr

from .. import __version__
from ..cache.sqlite import stored_bytes
from ..convert.formats import convert
from ..document import Source
from ..errors import BadInput, SearchFailed, Unreachable, WebFetchError
from ..library.file import verify
from ..llm.client import LlmClient
from ..net.addresses import FAKE_IP_RANGE
from ..net.certificates import trusted_certificates
from ..net.failures import NETWORK_ERRORS
from ..net.tunnel import connect_to_proxy
from ..read.scans import has_ocr, ocr_advice
from ..search.provider import Findings, Query, SearchProvider
from ..search.providers.embedded import Embedded
from ..search.searcher import LAST_PROVIDER_SECONDS, build_searcher, page_by
from ..services import Services
from ..settings import Settings
from ..text.wording import byte_count, counted

_PROBE_HOST = "example.com"  # only looked up, never dialled
_PROBE_QUERY = Query("python tutorial")
_CHECK_SECONDS = 20


class Off(Exception):
    """The part is not in use, which is no failure."""


async def doctor(services: Services) -> int:
    print(f"web-fetch-mcp {__version__}, Python {platform.python_version()} on {sys.platform}\n")
    print("\n".join(_describe_settings(services.settings)), end="\n\n", flush=True)
    for fault in services.settings.faults.values():
        print(f"FAIL settings: {fault}")
    failures = len(services.settings.faults)
    for name, check in CHECKS.items():
        verdict, detail = await run_check(check, services)
        failures += verdict == "FAIL"
        print(f"{verdict:5}{name}: {detail}", flush=True)
    return int(failures > 0)


async def run_check(check: Callable[[Services], Awaitable[str]], services: Services) -> tuple[str, str]:
    try:
        async with asyncio.timeout(None if check is _embeddings else _CHECK_SECONDS):  # that may be a download
            return "ok", await check(services)
    except Off as reason:
        return "off", str(reason)
    except WebFetchError as error:
        return "FAIL", str(error)
    except TimeoutError:
        return "FAIL", f"No answer in {_CHECK_SECONDS} s. Check its address, and the proxy settings."


def _describe_settings(settings: Settings) -> list[str]:
    lines = []
    for name, value in settings:
        value = settings.has_library if name == "library_enabled" else value
        if name in settings.faults:
            lines.append(f"* {name.upper()}=(wrong; see below)")
        else:
            text = str(value) if name == "user_agent" else _shown(value)
            lines.append(f"{'*' if name in settings.model_fields_set else ' '} {name.upper()}={text}")
    return ["Settings (* from the environment):", *lines]


def _shown(value: object) -> str:
    """A setting's value, without its secrets."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case SecretStr():
            return "(hidden)"
        case Mapping():
            return ",".join(f"{key}: (hidden)" for key in value)
        case tuple():
            return ",".join(map(_shown, value))
        case str() if "://" in value:
            parts = urlsplit(value)
            login, _, place = parts.netloc.rpartition("@")
            return f"{parts.scheme}://{'(hidden)@' if login else ''}{place}{parts.path}"
    return str(value)


async def _converter(services: Services) -> str:
    await services.pool.run(
        convert, Source("https://example.com/", "text/html", b"<p>The converter works.</p>", "html")
    )
    return "a worker converts HTML"


async def _proxy(services: Services) -> str:
    settings = services.settings
    trusted_certificates(settings)
    is_systems = services.guard.proxies.are_from_system
    checked = []
    for scheme, port in (("https", 443), ("http", 80)):
        if address := services.guard.proxies.for_host(scheme, _PROBE_HOST, port):
            proxy = services.network.transport.proxy(address)
            place = f"{proxy.url.host.decode()}:{proxy.url.origin.port}"
            try:
                await (await connect_to_proxy(services.guard.connector, proxy)).aclose()
            except NETWORK_ERRORS:
                fix = "set NO_PROXY=* to ignore the system's proxy" if is_systems else f"correct {scheme.upper()}_PROXY"
                raise Unreachable(f"Nothing answers at {place}.", f"Start it, or {fix}.") from None
            checked.append(f"{scheme} goes through {place}" + (" (the system's proxy)" if is_systems else ""))
    if not checked:
        raise Off("no proxy is set")
    return "; ".join(checked)


async def _dns(services: Services) -> str:
    guard = services.guard
    if await guard.proxy_for("https", _PROBE_HOST, 443):
        return "names go to the proxy"
    if not (addresses := await guard.resolve(_PROBE_HOST)):
        raise Unreachable(f"{_PROBE_HOST} does not resolve.", "Check the network; behind a proxy, set HTTPS_PROXY.")
    guard.policy.check_addresses(_PROBE_HOST, 443, addresses)
    return "fake-IP answers, which are allowed" if addresses[0] in FAKE_IP_RANGE else "public names resolve"


async def _search(services: Services) -> str:
    """Every provider must work. The embedded search works if one of its engines does."""
    searcher = build_searcher(services.settings, services.network.transport, services.guard, cache=None)
    try:
        by_provider = await asyncio.gather(*map(_try_provider, searcher.providers))
    finally:
        await searcher.close()
    outcomes = {name: outcome for tried in by_provider for name, outcome in tried.items()}
    working = [name for name, outcome in outcomes.items() if isinstance(outcome, Findings) and outcome.hits]
    lines = [f"results came from {', '.join(working)}" if working else "no results came"]
    lines += [f"{name}: {_describe_outcome(outcome)}" for name, outcome in outcomes.items()]
    failed = [
        one for one, tried in zip(searcher.providers, by_provider, strict=True) if tried.keys().isdisjoint(working)
    ]
    if any(isinstance(provider, Embedded) for provider in failed):
        lines.append("No engine works. Set HTTPS_PROXY, or choose others with SEARCH_ENGINES or SEARCH_PROVIDERS.")
    report = "\n       ".join(lines)
    if failed:
        raise SearchFailed(report)
    return report


async def _try_provider(provider: SearchProvider) -> Mapping[str, Findings | SearchFailed]:
    if isinstance(provider, Embedded):
        return await provider.try_each(_PROBE_QUERY)
    deadline = asyncio.get_running_loop().time() + LAST_PROVIDER_SECONDS
    try:
        return {provider.name: await page_by(deadline, provider, _PROBE_QUERY, 1)}
    except SearchFailed as error:
        return {provider.name: error}


def _describe_outcome(outcome: Findings | SearchFailed) -> str:
    if isinstance(outcome, SearchFailed):
        return f"failed: {outcome}"
    if not outcome.hits:
        return "failed: it found nothing for common words."
    return " ".join([f"{counted(len(outcome.hits), 'result')}.", *outcome.notes])


async def _browser(services: Services) -> str:
    settings = services.settings
    try:
        return await services.renderer.describe()
    except BadInput as missing:
        if settings.auto_browser_fallback or settings.browser_path or "browser_path" in settings.faults:
            raise
        raise Off(str(missing)) from None


async def _fonts(services: Services) -> str:
    if not services.has_browser:
        raise Off("only screenshots need them, and there is no browser")
    from ..browser.screenshot import NO_CHINESE_FONT  # it needs the browser extra

    try:
        has_font = await services.renderer.has_chinese_font()
    except Unreachable:
        raise Off("the browser does not start") from None
    if not has_font:
        raise Off(NO_CHINESE_FONT)
    return "screenshots can show Chinese"


async def _ocr(_: Services) -> str:
    if not has_ocr():
        raise Off(ocr_advice())
    return "the ocr extra is installed"


async def _cache(services: Services) -> str:
    if services.redis:
        if not await services.redis.attempt(services.redis.client.ping):
            raise Unreachable("Redis does not answer.", "Start it, or correct CACHE_REDIS_URL.")
        return "Redis answers"
    if not services.settings.cache_enabled:
        raise Off("CACHE_ENABLED is false")
    path = services.settings.cache_file
    return f"{byte_count(stored_bytes(path))} in {path}"


async def _library(services: Services) -> str:
    if not services.settings.has_library:
        raise Off("LIBRARY_ENABLED is false")
    path = services.settings.library_file
    return f"{counted(verify(path), 'page')} in {path}"


async def _embeddings(services: Services) -> str:
    if not services.library or not services.library.embedder:
        raise Off("EMBEDDING_MODEL is not set")
    return f"{await services.library.embedder.load()} is loaded"


async def _model(services: Services) -> str:
    services.settings.require("llm_base_url", "llm_api_key")
    if not services.settings.llm_base_url:
        raise Off("LLM_BASE_URL is not set")
    messages = [{"role": "user", "content": 'Answer with this JSON: {"ok": true}'}]
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    await LlmClient(services.settings, services.network.transport).answer(messages, schema)
    return f"{services.settings.llm_model} answers"


CHECKS = {
    "converter": _converter,
    "proxy": _proxy,
    "dns": _dns,
    "search": _search,
    "browser": _browser,
    "fonts": _fonts,
    "ocr": _ocr,
    "cache": _cache,
    "library": _library,
    "embeddings": _embeddings,
    "model": _model,
}
