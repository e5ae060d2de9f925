"""Puts an error into words for one tool, with only the remedies that its caller can follow."""

from copy import copy
from importlib.util import find_spec

from ..errors import GENERAL_REMEDIES, Remedy, WebFetchError
from ..runtime.installation import install_hint
from .arguments import Arguments

_BY_MODE = {"raw": Remedy.RAW_MODE, "data": Remedy.DATA_MODE, "screenshot": Remedy.SCREENSHOT}


def explain(error: WebFetchError, arguments: Arguments | None) -> str:
    """`arguments` are those of the call that failed, and show what its tool takes."""
    available = set(GENERAL_REMEDIES)
    if mode := getattr(arguments, "mode", None):
        available |= {remedy for name, remedy in _BY_MODE.items() if name != mode}
    else:
        available.add(Remedy.USE_FETCH)
    used_browser = getattr(arguments, "use_browser", None)
    needs_browser = mode == "screenshot" or getattr(arguments, "click", None)
    if used_browser is None or needs_browser:  # the caller has no choice
        return error.message(available)
    if used_browser:
        available.add(Remedy.NO_BROWSER)
    elif find_spec("playwright"):
        available.add(Remedy.USE_BROWSER)
    elif Remedy.USE_BROWSER in error.remedies:
        error = copy(error).with_remedies(
            f"With the browser extra, this server could run the page. {install_hint('browser')}"
        )
    return error.message(available)
