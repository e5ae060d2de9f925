"""The data that a page carries for machines: JSON-LD, OpenGraph, microdata, and the JSON from which scripts draw it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from turbohtml import Element

from ...text.cjk import UNSPACED_LETTERS
from ...text.invisible import strip_invisible
from .dom import Dom

MAX_ASSIGNMENTS = 20  # tried in one script
MIN_STATE_LENGTH = 40  # characters of JSON in an assignment; less is a setting

_HOLDERS = "script, [data-page], [data-preloaded], [data-props], [data-state^='{']"
_ATTRIBUTES = ("data-page", "data-preloaded", "data-props", "data-state")
_ASSIGNMENT = re.compile(
    r"""(?:\b(?:window|self|globalThis)(?:\.|\[["'])|\b(?:var|let|const)\s+)([\w$]+)(?:["']\])?\s*=\s*"""
    r"""(JSON\.parse\(\s*(?=")|(?=[{\[]))"""
)
_UNDEFINED = re.compile(r'("(?:[^"\\]++|\\.)*+")|\bundefined\b')
_WORDS = re.compile(rf"[^\W\d] [^\W\d]|[{UNSPACED_LETTERS}]{{2}}")
_DECODER = json.JSONDecoder()


def structured_data(dom: Dom) -> dict[str, Any]:
    found = dom.tree.structured_data(dom.url)
    data = {
        "json_ld": found.json_ld,
        "opengraph": found.opengraph,
        "microdata": [json.loads(item.json()) for item in found.microdata],
        "embedded": embedded_json(json_holders(dom)),
    }
    cleaned: dict[str, Any] = json.loads(strip_invisible(json.dumps(data, ensure_ascii=False)))
    return {kind: values for kind, values in cleaned.items() if values}


def json_holders(dom: Dom) -> list[Element]:
    return dom.tree.select(_HOLDERS)


def embedded_json(holders: list[Element]) -> dict[str, Any]:
    """By the id of its script, or the name of its variable or attribute."""
    found: dict[str, Any] = {}
    for holder in holders:
        for name, value in _values(holder):
            if value and isinstance(value, dict | list):
                found[f"{name} {len(found) + 1}" if name in found else name] = value
    return found


def embeds_content(holders: list[Element]) -> bool:
    """Whether the JSON has words in it, and so is more than settings and addresses."""
    articles = [holder.text for holder in holders if "ld+json" in (holder.attr("type") or "")]
    has_article = any(re.search(r'"(?:articleBody|text|recipeInstructions|offers)"', text) for text in articles)
    return has_article or bool(
        _WORDS.search(json.dumps(embedded_json(holders), ensure_ascii=False, separators=(",", ":")))
    )


def _values(holder: Element) -> Iterator[tuple[str, Any]]:
    kind = (holder.attr("type") or "").lower()
    if holder.tag != "script":
        yield from ((name, _leading_json(holder.attr(name) or "")) for name in _ATTRIBUTES)
    elif "json" in kind:
        if "ld+json" not in kind:
            yield holder.attr("id") or "script", _leading_json(holder.text.strip().removeprefix("<!--"))
    else:
        code = holder.text
        for _, assignment in zip(range(MAX_ASSIGNMENTS), _ASSIGNMENT.finditer(code), strict=False):
            value = _leading_json(code[assignment.end() :])
            value = _leading_json(value) if isinstance(value, str) else value
            if len(str(value)) >= MIN_STATE_LENGTH:
                yield assignment[1], value


def _leading_json(text: str) -> Any:
    """None if the text does not open with JSON. JavaScript's `undefined` is read as null."""
    with suppress(ValueError, RecursionError):
        try:
            return _DECODER.raw_decode(text)[0]
        except json.JSONDecodeError as error:
            if text.startswith("undefined", error.pos):
                return _DECODER.raw_decode(_UNDEFINED.sub(lambda found: found[1] or "null", text))[0]
    return None
