"""Every failure that a user or a model can see. The message says what happened and what to do next.

WebFetchError
├── BadInput            an argument or a setting
├── Refused             by the guard, the domain lists or robots.txt
├── Unreachable         DNS, TLS, a proxy, a dropped connection, the deadline
├── HttpError           a status that is not success
├── Unreadable          bytes that give no document
│   ├── ScriptShell     the content would come from JavaScript
│   └── BotCheck        a verification page in place of the content
├── SearchFailed
└── StoreError          the library is damaged, newer or full
"""


class WebFetchError(Exception):
    @property
    def cause(self) -> str:
        """The first sentence, without the advice that follows it."""
        return str(self).partition(". ")[0].removesuffix(".")


class BadInput(WebFetchError):
    pass


class Refused(WebFetchError):
    pass


class Unreachable(WebFetchError):
    pass


class HttpError(WebFetchError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Unreadable(WebFetchError):
    pass


class ScriptShell(Unreadable):
    pass


class BotCheck(Unreadable):
    pass


class SearchFailed(WebFetchError):
    pass


class StoreError(WebFetchError):
    pass
