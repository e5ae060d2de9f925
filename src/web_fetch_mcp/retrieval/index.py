"""What is searched of each passage: its headings, and its text."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from ..document import Syntax
from .data.paths import SEPARATOR
from .passages import Passage
from .terms import terms

_decode_json = json.JSONDecoder(strict=False).decode


def passage_terms(markdown: str, passages: Iterable[Passage], syntax: Syntax = "") -> Iterator[tuple[str, str]]:
    """For each passage, the terms of its headings and of its text."""
    heading_terms = cache(terms)
    for passage in passages:
        yield heading_terms(searched_headings(passage, syntax)), terms(searched_text(passage, markdown, syntax))


def searched_headings(passage: Passage, syntax: Syntax) -> str:
    """The nearest comes twice, so that it counts double."""
    names = passage.headings
    if syntax in ("json", "yaml"):  # an item's number in its array says nothing about it
        names = tuple([key for key in "".join(names).split(SEPARATOR) if not key.replace("-", "").isdecimal()])
    return " ".join(names[-4:] + names[-1:])


def searched_text(passage: Passage, markdown: str, syntax: Syntax) -> str:
    """Many programs write Chinese in JSON as escapes. Dense data also needs spaces, for the tokenizer's cache."""
    text = passage.text(markdown)
    if syntax == "json" and "\\" in text:
        inside = text.replace("\\\\", " ").replace('\\"', " ").replace('"', " ")
        with suppress(ValueError):  # a long string may have been divided inside an escape
            text = _decode_json(f'"{inside}"')
    return text.replace('"', " ").replace(",", " ") if syntax in ("json", "csv") else text
