"""Credentials in a URL: a token in its query or its path, a webhook's address, the signature of a signed link."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

_PARAMETER = re.compile(r"[?&;#]([^?&;#=]{1,80})=([^?&;#]+)")
# These match a name in lower case, with only its letters.
_SECRET_NAME = re.compile(
    r".*(?:token|secret|passw(?:or)?d|signature|credentials?|sess(?:ion)?id|(?:api|app|access|secret|auth|private"
    r"|subscription)key(?:id)?)|sig|pwd|pass|jwt|(?:temp)?auth|authorization|hmac|hdn(?:ts|ea)|rlkey|resourcekey"
)
# These are ordinary with a short value or with words, as in `code=404` and `key=spring.datasource.url`.
_SECRET_NAME_IF_RANDOM = re.compile(r"key|ak|appid|code|sid|sign|session|.*ticket")
_RANDOM_VALUE = re.compile(r"(?=.*\d|.*[a-z].*[A-Z].*[a-z].*[A-Z])(?![A-Z\d]+(?:_[A-Z\d]+)+$).{16,}")
_SWITCHES = ("true", "false", "yes", "no", "0", "1")
_CURSOR_NAME = re.compile(r"pag(?:e|ing|ination)|next|prev(?!iew)|continu|cursor|skip|resum|delta|sync")

# Tokens that are known by their form, wherever they stand.
_TOKEN = re.compile(
    r"""(?<![\w-])(?:
        eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}                   # a JWT
      | (?:gh[pousr]|hf|npm|[sr]k_live|[sr]k_test)_[^\W_]{24,}  # GitHub, Hugging Face, npm, Stripe
      | github_pat_\w{40,}
      | glpat-(?=[\w-]*[A-Z])[\w.-]{20,}                        # GitLab
      | xox[abeprs]-\d+-[\w-]{20,}                              # Slack
      | sk-(?:[^\W_]{32,}|(?:proj|ant|or)-(?=[\w-]*\d)[\w-]{64,})  # language models' APIs
      | AIza[\w-]{35} | ya29\.[\w.-]{40,}                       # Google
      | bot\d{5,}(?::|%3[Aa])[\w-]{30,}                         # Telegram
    )""",
    re.X | re.A,
)
# Addresses that give access to whoever knows them. The group is the secret part.
_SECRET_ADDRESS = re.compile(
    r"""hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w+/){2,3}(\w{20,})
      | discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/([\w-]{20,})
      | webhook\.office\.com/webhookb2/([\w@/-]{20,})
      | hooks\.zapier\.com/hooks/catch/\d+/(\w+)
      | maker\.ifttt\.com/trigger/[^/]+/(?:json/)?with/key/([\w-]+)
      | ftqq\.com/(\w+)\.send
      | api\.day\.app/(\w{20,})
      | calendar\.google\.com/calendar/ical/[^/]+/private-(\w+)""",
    re.X | re.A,
)
# On any site: a long value after a path segment that names a secret, perhaps with an id between them.
_NAMED_IN_PATH = re.compile(
    r"/(?:(?:web)?hooks?|api[-_]?key|(?:access|auth)[-_]?token|reset(?:[-_]password)?|password[-_]reset|magic[-_]?link)"
    r"/(?:(?=[^/]*[\dA-Z])[^/]+/)??([\w-]{20,})(?![^/])",
    re.A,
)
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.I)
_COMMIT_HASH = re.compile(r"[\da-f]{40}")
_MIN_RANDOM_LENGTH = 16
_BLANK = "[secret]"


def secrets_in(url: str) -> list[str]:
    """The secret values, also those of a URL that is itself a parameter."""
    return _secrets_in_path(url) + _secrets_in_parameters(url)


def without_secrets(url: str) -> str:
    """The whole query goes, since the other parts of a signed link name its key and its owner."""
    if not secrets_in(url):
        return url
    address = _before_parameters(url)
    for secret in _secrets_in_path(address):
        address = address.replace(secret, _BLANK)
    # A query may have lost its question mark, or be escaped into the path.
    return re.split("[&%]", address)[0] if _secrets_in_parameters(address) else address


def without_secret_parameters(url: str) -> str:
    """A secret in the path stays: without it, the URL would lead elsewhere."""
    if not _secrets_in_parameters(url):
        return url
    address, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _secrets_in_parameters(f"?{pair}"))
    address = _before_parameters(address) if _secrets_in_parameters(address) else address  # as in `;jsessionid=`
    return f"{address}?{kept}" if kept else address


def blank_secrets(body: bytes, secrets: Iterable[str]) -> bytes:
    for secret in secrets:
        for spelling in (secret, secret.replace("/", "\\/")):  # the second is JSON's
            body = body.replace(spelling.encode(), _BLANK.encode())
    return body


def _before_parameters(url: str) -> str:
    return re.split("[?;#]", url, maxsplit=1)[0]


def _secrets_in_path(url: str) -> list[str]:
    """A script's route, as in `#/reset/TOKEN`, counts as a path too."""
    address, _, fragment = url.partition("#")
    path = address.partition("?")[0] + fragment.partition("?")[0]
    found = _TOKEN.findall(path) + [match[match.lastindex or 0] for match in _SECRET_ADDRESS.finditer(path)]
    return found + [value for value in _NAMED_IN_PATH.findall(path) if _is_random(value)]


def _secrets_in_parameters(url: str) -> list[str]:
    if "=" not in url:
        return []
    parameters = _PARAMETER.findall(url) + (_PARAMETER.findall(unquote(url)) if "%" in url else [])
    return [secret for name, value in parameters for secret in _secrets_in_parameter(name, value)]


def _secrets_in_parameter(name: str, value: str) -> list[str]:
    letters = re.sub("[^a-z]", "", name.lower())
    is_cursor = bool(_CURSOR_NAME.search(letters)) or letters in ("after", "before")
    if value.lower() in _SWITCHES or (is_cursor and letters.endswith("token")):
        return []
    if _SECRET_NAME.fullmatch(letters) or (_SECRET_NAME_IF_RANDOM.fullmatch(letters) and _RANDOM_VALUE.match(value)):
        return [value]
    return [] if is_cursor and "/" not in value else _secrets_in_path(value)  # a cursor may be a JWT


def _is_random(segment: str) -> bool:
    """False for a slug, a name from code, and a commit of a repository that is called `webhook`."""
    words = re.split("[-_]", segment)
    is_mixed = any(len(word) >= _MIN_RANDOM_LENGTH and len(re.findall(r"\d+", word)) > 1 for word in words)
    return bool(_UUID.fullmatch(segment)) or (is_mixed and not _COMMIT_HASH.fullmatch(segment))
