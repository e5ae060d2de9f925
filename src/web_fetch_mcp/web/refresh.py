"""When a `Refresh`, as a header or a meta tag, counts as a redirect."""

import re

from ada_url import join_url

_MAX_WAIT_SECONDS = 5  # a page that waits longer is meant to be read first

# https://html.spec.whatwg.org/multipage/semantics.html#shared-declarative-refresh-steps
_DIRECTIVE = re.compile(r"\s*(?=[\d.])(\d*)[\d.]*+(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*)", re.I | re.S | re.A)


def refresh_target(value: str, url: str, base: str = "") -> str | None:
    """The absolute URL that `value` redirects to from `url`, or None for a reload, a timer or nonsense."""
    directive = _DIRECTIVE.match(value)
    if not directive or float(directive[1] or 0) > _MAX_WAIT_SECONDS:
        return None
    target = directive[2].strip()
    if target.startswith(("'", '"')):
        target = target[1:].partition(target[0])[0]
    try:
        target, here = join_url(base if target and base else url, target), join_url(url, "")
    except ValueError:
        return None
    is_elsewhere = target.partition("#")[0] != here
    return target if is_elsewhere and target.startswith(("http://", "https://")) else None
