"""The caller's JSON Schema, and the checks on an answer. Runs in workers, since a schema's patterns may never end.

The server imports this module too, so jsonschema, which is slow to load, is imported where it is used.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from typing import Any, NamedTuple

from pydantic_core import from_json

from ..errors import BadInput
from ..text.markdown import LINK_TARGET
from ..text.wording import one_line

Schema = dict[str, Any]
_NAMED_SUBSCHEMAS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_DATA_KEYWORDS = ("const", "enum", "default", "examples")


class Verdict(NamedTuple):
    value: Any
    faults: list[str]  # that make the answer unusable
    unfound: list[str]  # paths of strings that the page does not hold


def prepare(schema: Schema) -> tuple[Schema, str]:
    """The schema with every property allowed to be null, and the words in it that say what is wanted."""
    from jsonschema import SchemaError

    try:
        _validator_class(schema).check_schema(schema)
    except SchemaError as error:
        raise BadInput(f"`schema` is not a valid JSON Schema: {one_line(error.message)}.") from None
    schema, words = deepcopy(schema), []
    for part in list(_subschemas(schema)):
        references = [part[keyword] for keyword in ("$ref", "$dynamicRef", "$recursiveRef") if keyword in part]
        if not all(str(reference).startswith("#") for reference in references):
            raise BadInput("`schema` has a $ref to another document, which is never followed.", "Put it under $defs.")
        words += [part[keyword] for keyword in ("title", "description") if isinstance(part.get(keyword), str)]
        if isinstance(properties := part.get("properties"), dict):
            words += properties
            properties.update({name: _nullable(inner) for name, inner in properties.items()})
    return schema, " ".join(words)


def judge(answer: str, schema: Schema, page_text: str) -> Verdict:
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # Models without a JSON mode think aloud first, and fence what follows.
    answer = answer.rpartition("</think>")[2].strip()
    if not answer.startswith(("{", "[", '"')) and (fenced := re.search(r"```\w*(.*)```", answer, re.S)):
        answer = fenced[1]
    try:
        value = from_json(answer, allow_inf_nan=False)
    except ValueError as error:
        return Verdict(None, [f"not JSON: {error}"], [])
    _fill_gaps(value, schema)
    try:
        # An empty registry has no way to fetch anything.
        errors = list(islice(_validator_class(schema)(schema, registry=Registry()).iter_errors(value), 8))
    except (Unresolvable, RecursionError):
        raise BadInput("`schema` has a $ref that leads nowhere, or only to itself.") from None
    faults = [f"{one_line(error.json_path, 80)}: {one_line(error.message, 160)}" for error in errors]
    choices = json.dumps([part.get(keyword) for part in _subschemas(schema) for keyword in ("enum", "const")])
    known = _folded(f"{page_text} {LINK_TARGET.sub('', page_text)}")
    unfound = [
        path for path, text in _strings(value, "$") if _folded(text) not in known and json.dumps(text) not in choices
    ]
    return Verdict(value, faults, unfound)


def _validator_class(schema: Schema) -> Any:
    from jsonschema import Draft202012Validator
    from jsonschema.validators import validator_for

    names_its_draft = isinstance(schema.get("$schema"), str)
    return validator_for(schema, Draft202012Validator) if names_its_draft else Draft202012Validator


def _subschemas(part: Any) -> Iterator[Schema]:
    if isinstance(part, dict):
        yield part
        for keyword, value in part.items():
            if keyword not in _DATA_KEYWORDS:
                is_named = keyword in _NAMED_SUBSCHEMAS and isinstance(value, dict)
                yield from _subschemas(list(value.values()) if is_named else value)
    elif isinstance(part, list):
        for item in part:
            yield from _subschemas(item)


def _nullable(part: Any) -> Any:
    """In place where it can be, so that a $ref into the property still leads there."""
    if not isinstance(part, dict):
        return part
    if "type" not in part or part.keys() & {"enum", "const", "$ref", "allOf", "anyOf", "oneOf"}:
        return {"anyOf": [part, {"type": "null"}]}
    types = part["type"] if isinstance(part["type"], list) else [part["type"]]
    part["type"] = list(dict.fromkeys([*types, "null"]))
    return part


def _fill_gaps(value: Any, schema: Any) -> None:
    """What was left out becomes null, unless it is required: that is a fault to send back."""
    if isinstance(schema, dict) and isinstance(value, dict):
        for name, inner in schema.get("properties", {}).items():
            if name in value:
                _fill_gaps(value[name], inner)
            elif inner is not False and name not in schema.get("required", ()):
                value[name] = None
    elif isinstance(schema, dict) and isinstance(value, list):
        for item in value:
            _fill_gaps(item, schema.get("items"))


def _strings(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _strings(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for number, inner in enumerate(value):
            yield from _strings(inner, f"{path}[{number}]")


def _folded(text: str) -> str:
    return re.sub(r"[\s*_`\\\[\]|\"'‘’“”]", "", unicodedata.normalize("NFKC", text).casefold())
