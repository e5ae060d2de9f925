"""Settings, from environment variables of the same names in upper case."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

from ada_url import URL
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    NonNegativeInt,
    PlainValidator,
    PositiveInt,
    PrivateAttr,
    SecretStr,
    ValidationError,
)

from . import __version__
from .errors import BadInput
from .web.hosts import HostList, bare_host, host_and_port, is_local, split_host, split_list

CALL_SECONDS = 49.0  # many clients give up at 60 s, and every call is promised to end within 50
# A wrong value of one of these disables the feature that needs it. Any other stops start-up.
_OPTIONAL = re.compile(r"searxng_url|search_\w+|\w+_api_key|llm_\w+|browser_path|site_headers|mcp_\w+")
_HEADER_NAME = re.compile(r"(?!(?:host|content-length|transfer-encoding|connection)$)[\w-]+", re.I | re.A)
_PUBLIC_HEADER = re.compile(r"Accept.*|User-Agent|Referer|Origin|Content-Type|.*Version")
# Long, or not a plain word: blanking a word such as `default` would damage text.
_LOOKS_SECRET = re.compile(r".{16}|(?=.*[^A-Za-z_.-]).{6}")
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")


def _address(*schemes: str, remote_scheme: str = "") -> BeforeValidator:
    def check(text: str) -> str:
        if "://" not in text:
            # A key or a password must not cross the internet in the clear because the scheme was left out.
            is_remote = URL.can_parse(plain := f"http://{text}") and not is_local(bare_host(URL(plain).hostname))
            text = f"{remote_scheme if is_remote and remote_scheme else schemes[0]}://{text}"
        if not URL.can_parse(text) or URL(text).protocol[:-1] not in schemes:
            raise ValueError(f"expected a URL that starts with {' or '.join(f'{name}://' for name in schemes)}")
        return text.rstrip("/")

    return BeforeValidator(check)


def _header_value(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("expected printable ASCII")
    return text


def _site_headers(text: str) -> dict[str, dict[str, SecretStr]]:
    """By `host:port`. No message may quote the text."""
    sites = {}
    try:
        for entry, headers in json.loads(text).items():
            host, port = split_host(entry)
            if entry.startswith(("*", ".")) or not all(map(_HEADER_NAME.fullmatch, headers)):
                raise ValueError
            values = {name.title(): SecretStr(_header_value(value.strip())) for name, value in headers.items()}
            sites[host_and_port(host, port or (80 if entry.startswith("http://") else 443))] = values
    except (ValueError, TypeError, AttributeError):
        example = '{"api.github.com": {"Authorization": "Bearer TOKEN"}}'
        raise ValueError(f"expected JSON such as {example}, with exact hosts and ASCII values") from None
    return sites


SiteHeaders = Annotated[dict[str, dict[str, SecretStr]], PlainValidator(_site_headers)]
Hosts = Annotated[HostList, PlainValidator(lambda text: HostList.parse(split_list(text)))]
Endpoint = Annotated[str, _address("http", "https", remote_scheme="https")]
Proxy = Annotated[str, _address("http", "https", "socks5", "socks5h", "socks")]
Token = Annotated[SecretStr, BeforeValidator(_header_value)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
ProviderName = Literal["searxng", "brave", "tavily", "exa", "serper", "bocha"]
EngineName = Literal["duckduckgo", "yahoo", "bing", "baidu"]
_NAMES = BeforeValidator(lambda text: tuple(dict.fromkeys(split_list(text.lower()))))


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True)

    searxng_url: Endpoint | None = None
    search_providers: Annotated[tuple[ProviderName, ...], _NAMES] = ()
    search_fallback: bool = False
    search_engines: Annotated[tuple[EngineName, ...], _NAMES] = ("duckduckgo", "yahoo", "bing")
    brave_api_key: Token | None = None
    tavily_api_key: Token | None = None
    exa_api_key: Token | None = None
    serper_api_key: Token | None = None
    bocha_api_key: Token | None = None

    fetch_timeout: PositiveInt = 30_000
    max_response_size: PositiveInt = 5 * 2**20
    max_document_size: PositiveInt = 50 * 2**20
    default_content_size: PositiveInt = 32_768
    max_content_size: PositiveInt = 102_400
    follow_cross_domain_redirects: bool = False
    user_agent: Annotated[str, AfterValidator(_header_value)] = f"web-fetch-mcp/{__version__}"
    site_headers: SiteHeaders = Field(default_factory=dict)
    respect_robots_txt: bool = False
    rate_limit_interval: NonNegativeInt = 500

    allowed_domains: Hosts = HostList()
    blocked_domains: Hosts = HostList()
    allowed_private_hosts: Hosts = HostList()

    auto_browser_fallback: bool = False
    browser_path: FilePath | None = None

    cache_enabled: bool = True
    cache_ttl: NonNegativeInt = 900
    cache_max_size: PositiveInt = 50 * 2**20
    cache_redis_url: Annotated[str, _address("redis", "rediss")] | None = None
    store_dir: Folder = Field(default_factory=lambda: user_data_path("web-fetch-mcp", appauthor=False))
    library_enabled: bool | None = None
    library_max_size: PositiveInt = 500 * 2**20
    embedding_model: str | None = None

    llm_base_url: Endpoint | None = None
    llm_model: str | None = None
    llm_api_key: Token | None = None

    mcp_auth_token: Token | None = None
    mcp_public_hosts: Hosts = HostList()

    http_proxy: Proxy | None = None
    https_proxy: Proxy | None = None
    all_proxy: Proxy | None = None
    no_proxy: str = ""
    ssl_cert_file: FilePath | None = None

    _faults: dict[str, str] = PrivateAttr(default_factory=dict)

    @classmethod
    def load(cls, environment: Mapping[str, str] = os.environ) -> Self:
        """Raises BadInput, which names the variable but never its value: that may be a secret."""
        values: dict[str, Any] = {}
        for name in cls.model_fields:
            lower_case = environment.get(name) if name in _PROXY_VARIABLES else None
            if value := (environment.get(name.upper()) or lower_case or "").strip():
                values[name] = value
        faults: dict[str, str] = {}
        if ("llm_base_url" in values) != ("llm_model" in values):
            faults["llm_base_url"] = "LLM_BASE_URL and LLM_MODEL: set both, or neither."
        try:
            cls.model_validate(values)
        except ValidationError as error:
            for fault in error.errors():
                name = str(fault["loc"][0])
                faults[name] = f"{name.upper()}: {fault['msg'].removeprefix('Value error, ')}."
                if not _OPTIONAL.fullmatch(name):
                    raise BadInput(faults[name]) from None
        settings = cls.model_validate({name: value for name, value in values.items() if name not in faults})
        settings._faults = faults
        return settings

    @property
    def faults(self) -> Mapping[str, str]:
        """What is wrong with each optional setting that was not taken, by its name here."""
        return self._faults

    def require(self, *names: str) -> None:
        """Raises BadInput if one of these was given a wrong value. A feature calls this before it uses them."""
        for name in names:
            if name in self._faults:
                raise BadInput(self._faults[name], "The user must correct that setting, and restart the server.")

    @property
    def secrets(self) -> list[str]:
        """Every configured key and password, the longest first, to be blanked where a site repeats one."""
        values = [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
        for headers in self.site_headers.values():
            for name, header in headers.items():
                if not _PUBLIC_HEADER.fullmatch(name):
                    # With the token of `Bearer TOKEN`, and each value of `a=1; b=2`.
                    text = header.get_secret_value()
                    values += [text, *re.findall(r"(?:^\w+ |=)([^ ;]+)", text)]
        for address in (self.http_proxy, self.https_proxy, self.all_proxy, self.searxng_url, self.llm_base_url):
            values += [unquote(URL(address).password)] if address else []
        return sorted({value for value in values if _LOOKS_SECRET.match(value)}, key=len, reverse=True)

    @property
    def has_model(self) -> bool:
        return bool(self.llm_base_url) and not any(name.startswith("llm_") for name in self._faults)

    @property
    def fetch_seconds(self) -> float:
        return min(self.fetch_timeout / 1000, CALL_SECONDS - 1)

    @property
    def has_library(self) -> bool:
        return self.cache_enabled if self.library_enabled is None else self.library_enabled

    @property
    def cache_file(self) -> Path:
        return self.store_dir / "cache.sqlite3"

    @property
    def library_file(self) -> Path:
        return self.store_dir / "library.sqlite3"

    def reply_size(self, asked: int | None) -> int:
        return min(asked or self.default_content_size, self.max_content_size)
