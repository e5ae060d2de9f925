"""Tool arguments, taken as models really send them, and described in a schema that every client accepts."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from ..errors import BadInput
from ..text.wording import one_line
from ..web.hosts import split_list

MAX_QUERY_LENGTH = 2000


def at_most(limit: int) -> AfterValidator:
    return AfterValidator(lambda count: min(count, limit))


def _as_list(value: object) -> object:
    """A list may come as JSON in a string, and one item without its list."""
    if isinstance(value, str):
        return json.loads(value) if value.startswith('["') or value == "[]" else [value]
    return value


def _list_of(split: Callable[[str], list[str]]) -> BeforeValidator:
    """Several items may also come in one string."""

    def items(value: object) -> object:
        value = _as_list(value)
        return [item for text in value for item in split(str(text)) if item] if isinstance(value, list) else value

    return BeforeValidator(items)


lower_case = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Strings = Annotated[list[str], _list_of(split_list)]
Labels = Annotated[list[Annotated[str, Field(min_length=1, max_length=200)]], BeforeValidator(_as_list)]
_URL_SEPARATOR = re.compile(r",?\s+(?=https?://)|,\s+|,(?=https?://)")  # a URL may hold a comma
Urls = Annotated[list[str], _list_of(_URL_SEPARATOR.split)]
UseBrowser = Annotated[bool, Field(description="Run the page's JavaScript. Slower; use when an error suggests it.")]
Mode = Literal["content", "full", "outline", "links", "data", "raw", "screenshot"]
Words = Annotated[str, Field(max_length=MAX_QUERY_LENGTH)]
Size = Annotated[int | None, Field(ge=0, description="Reply size limit in bytes.")]


class Arguments(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, str_strip_whitespace=True)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        names = _names(cls)
        values = {}
        for name, value in given.items():
            if (known := names.get(name.replace("_", "").lower())) is None:
                raise BadInput(
                    f"Unknown argument {one_line(name, 40)!r}.", f"The arguments are: {', '.join(names.values())}."
                )
            if value is not None and not (isinstance(value, str) and not value.strip()):
                values[known] = value
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            reason = "is required" if fault["type"] == "missing" else fault["msg"].removeprefix("Value error, ")
            raise BadInput(f"`{fault['loc'][0]}` {reason.replace('Input should', 'should')}.") from None

    @classmethod
    def flat_schema(cls, default_size: int) -> dict[str, Any]:
        """No unions, titles or references: some clients reject them, and all pay for them."""
        schema = cls.model_json_schema()
        properties = {}
        for name, field in schema["properties"].items():
            field = field.get("anyOf", [{}])[0] | field
            kept = ("type", "items", "enum", "default", "description")
            if name == "maxSize":
                field["default"] = field.get("default") or default_size
            properties[name] = {key: field[key] for key in kept if field.get(key) not in (None, [], False)}
            if "items" in field:
                properties[name]["items"] = {"type": field["items"]["type"]}
        return {"type": "object", "properties": properties, "required": schema["required"]}


@cache
def _names(model: type[Arguments]) -> dict[str, str]:
    return {field.alias.lower(): field.alias for field in model.model_fields.values() if field.alias}
