"""OpenAPI and Swagger descriptions: their operations, and what each refers to."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from urllib.parse import unquote

from ...errors import BadInput
from ...text.wording import one_line
from .paths import Found, follow, pointer_keys
from .value import Value

MAX_REFERENCES = 100
MAX_REFERRED_LENGTH = 30_000  # in a large API, everything refers to everything else
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_OPERATION = re.compile(rf"({'|'.join(_METHODS)})\s+(\S+)(?: — .*)?", re.I)
_PARAMETER = re.compile(r"\{[^{}/]*\}|(?<=/):\w+")
_REFERENCE = re.compile(r"""\$ref["']?\s*:\s*(?:[>|]-?\s+)?(?:"#([^"]*)"|'#([^']*)'|#(\S+))""")


def is_api(root: Value) -> bool:
    return bool(root.field("openapi") or root.field("swagger"))


def operations(root: Value) -> Iterator[Found]:
    for group in filter(None, map(root.get, ("paths", "webhooks"))):
        for route in map(group.member, range(group.count())):
            for operation in map(route.member, range(route.count())):
                if operation.key in _METHODS:
                    yield Found((group.key, route.key, operation.key), operation)


def title(operation: Found) -> str:
    summary = operation.value.field("summary") or operation.value.field("operationId")
    return f"{operation.path[2].upper()} {operation.path[1]}" + (f" — {summary}" if summary else "")


def find_operation(root: Value, name: str) -> Found | None:
    """By `POST /pumps`, whatever its parameters are called, or by its operationId."""
    if not (asked := _OPERATION.fullmatch(name)):
        is_key = name.startswith("/") or " > " in name or root.get(name)
        with_that_id = (operation for operation in operations(root) if operation.value.field("operationId") == name)
        return None if is_key else next(with_that_id, None)
    candidates = [operation for operation in operations(root) if operation.path[2] == asked[1].lower()]
    for spelled in (str, _without_names):
        if found := next((op for op in candidates if spelled(op.path[1]) == spelled(asked[2])), None):
            return found
    known = [f"{op.path[2].upper()} {op.path[1]}"[:200] for op in islice(operations(root), 3000)]
    nearest = "; ".join(one_line(other) for other in get_close_matches(name[:100], known, 8, 0))
    raise BadInput(f"The API has no operation {one_line(name, 100)!r}.", f"The nearest: {nearest or 'none'}.")


def with_references(root: Value, text: str, operation: Found) -> tuple[list[Found], list[str]]:
    """The operation, the parameters of its path, and each value that those refer to, once and nearest first.

    Also the references that were not followed, because of the limits or because they lead nowhere.
    """
    shared = follow(root, (*operation.path[:2], "parameters"))
    parts = [operation, shared] if len(shared.path) == 3 else [operation]
    seen: set[str] = set()
    left_out = []
    length = 0
    for part in parts:  # the loop adds to it
        for reference in _REFERENCE.finditer(text, part.value.value_start, part.value.end):
            pointer = unquote("".join(reference.groups("")).replace("\\/", "/"))
            if pointer in seen:
                continue
            seen.add(pointer)
            keys = pointer_keys(pointer)
            has_room = len(seen) <= MAX_REFERENCES and length < MAX_REFERRED_LENGTH
            target = follow(root, keys) if has_room else None
            if target and keys and len(target.path) == len(keys):
                parts.append(target)
                length += target.value.end - target.value.value_start
            else:
                left_out.append(f"#{pointer}")
    return parts, left_out


def _without_names(route: str) -> str:
    return _PARAMETER.sub("{}", route).strip("/")
