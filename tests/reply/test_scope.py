import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from web_fetch_mcp.convert.data import read_data
from web_fetch_mcp.document import Document
from web_fetch_mcp.errors import BadInput
from web_fetch_mcp.reply.scope import scope_of, selects_value, value_scope
from web_fetch_mcp.retrieval import lines

DATA = '{"a/b": {"~": 1.10}, "items": [{"id": 9007199254740993}, {"id": 2}, 3], "deep": {"er": {"水": "\\u6c34"}}}'


def schema(name):
    return {"$ref": f"#/components/schemas/{name}"}


API = {
    "openapi": "3.0.3",
    "info": {"title": "Pump API"},
    "paths": {
        "/pumps/{id}": {
            "parameters": [{"name": "id", "description": "Shared by the path."}],
            "get": {"summary": "Show a pump", "description": "Only for GET."},
            "post": {"operationId": "changePump", "requestBody": schema("Pump"), "responses": schema("Gone")},
        }
    },
    "components": {
        "schemas": {
            "Pump": {"properties": {"part": schema("Part")}},
            "Part": {"description": "A part.", "properties": {"of": schema("Pump"), "like": schema("Part")}},
            "Other": {"description": "Unrelated."},
        }
    },
}


def selected(document, name=None, fragment=""):
    find = value_scope if selects_value(document, name, fragment) else scope_of
    scope = find(document, name, fragment)
    return scope.text or document.markdown[scope.start : scope.end]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("/a~1b/~0", "1.10"),
        ("#/deep/er/%E6%B0%B4", '"\\u6c34"'),
        ("a/b > ~", "1.10"),
        ("items > 0 > id", "9007199254740993"),
        ("items[1].id", "2"),
        ("items > -1", "3"),
        ("items > 1-9", '{"id": 2}, 3'),
        ("er > 水", '"\\u6c34"'),
    ],
)
def test_values_come_exactly_as_sent(name, expected):
    assert selected(read_data(DATA, "json"), name) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("/deep/nope", "no 'nope' in deep. It has 1 key: er."),
        ("items > 3", "array of 3 items"),
        ("id", "items > 0 > id; items > 1 > id"),
    ],
)
def test_a_wrong_path_says_what_there_is(name, message):
    with pytest.raises(BadInput, match=message):
        selected(read_data(DATA, "json"), name)


def test_a_fragment_that_is_no_key_gives_all_with_a_note():
    scope = value_scope(read_data(DATA, "json"), None, "nope")
    assert (scope.is_whole, scope.notes) == (True, ("The page has no section #nope, so this is all of it.",))


@pytest.mark.parametrize("name", ["POST /pumps/{id}", "post /pumps/:pump", "changePump"])
@pytest.mark.parametrize(("syntax", "dump"), [("json", json.dumps), ("yaml", yaml.safe_dump)])
def test_an_operation_comes_with_its_schemas_once_each(syntax, dump, name):
    document = read_data(dump(API), syntax)
    scope = value_scope(document, name, "")
    assert [line.partition(": ")[2] for line in scope.text.splitlines() if line.startswith("[offset")] == [
        "paths > /pumps/{id} > post]",
        "paths > /pumps/{id} > parameters]",
        "components > schemas > Pump]",
        "components > schemas > Part]",
    ]
    assert "A part." in scope.text
    assert "#/components/schemas/Gone" in scope.notes[0]
    assert "GET /pumps/{id} — Show a pump" in [section.title for section in document.sections]


def test_a_long_chain_of_references_stops_with_a_note():
    chain = {f"S{number}": schema(f"S{number + 1}") for number in range(5000)}
    api = API | {"paths": {"/": {"get": schema("S0")}}, "components": {"schemas": chain}}
    scope = value_scope(read_data(json.dumps(api), "json"), "GET /", "")
    assert scope.text.count("[offset") == 101
    assert "#/components/schemas/S100." in scope.notes[0]


def test_yaml_aliases_are_followed_and_never_expanded():
    levels = "".join(f"l{n}: &l{n} {{<<: [*l{n - 1}, *l{n - 1}], next: *l{n - 1}}}\n" for n in range(1, 100))
    document = read_data(f"l0: &l0 {{size: 010}}\n{levels}self: &self [*self]\n", "yaml")
    assert selected(document, "l99 > next > size") == "010"
    assert selected(document, "self") == "&self [*self]"
    with pytest.raises(BadInput, match="no 'nope'"):
        selected(document, "l99 > nope")


def test_several_yaml_documents_are_an_array():
    document = read_data("kind: Pod\n---\nkind: Service\nspec:\n  port: 80 # web\n  host: a\n", "yaml")
    assert [section.title for section in document.sections] == ["0 [Pod]", "1 [Service]"]
    assert selected(document, "/1/spec") == "  port: 80 # web\n  host: a"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("fragment", "expected"),
    [
        ("L1", [1]),
        ("L3000-L3002", [3000, 3001, 3002]),
        ("L7-8", [7, 8]),
        ("L8C2-L7C1", [7, 8]),
        ("L5000-L9999", [5000]),
    ],
)
def test_line_ranges(fragment, expected, line_end):
    document = Document(line_end.join(map(str, range(1, 5001))), syntax="text")
    assert list(map(int, selected(document, fragment=fragment).split())) == expected


def test_a_line_past_the_end_is_an_error():
    with pytest.raises(BadInput, match="has 2 lines"):
        scope_of(Document("a\nb\n", syntax="text"), "L3", "")


def test_converted_text_has_no_line_numbers():
    assert scope_of(Document("a\nb\n"), None, "L1").is_whole


@given(st.text("a水\n", min_size=1), st.integers(1, 12), st.integers(0, 12), st.sampled_from([1, 3, 8192]))
def test_any_line_range_is_those_lines(text, first, more, chunk):
    expected = "".join(text.splitlines(keepends=True)[first - 1 : first + more])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "_CHUNK", chunk)
        try:
            assert selected(Document(text, syntax="text"), fragment=f"L{first}-L{first + more}") == expected != ""
        except BadInput:
            assert not expected


@given(st.lists(st.lists(st.integers(0, 9), max_size=3), min_size=1, max_size=8))
def test_any_graph_of_references_gives_each_value_that_is_reached_once(graph):
    schemas = {f"S{n}": {"allOf": [schema(f"S{target}") for target in targets]} for n, targets in enumerate(graph)}
    api = API | {"paths": {"/": {"get": schema("S0")}}, "components": {"schemas": schemas}}
    reached = [0]
    for number in reached:
        reached += [target for target in dict.fromkeys(graph[number]) if target < len(graph) and target not in reached]
    labels = [line for line in selected(read_data(json.dumps(api), "json"), "GET /").splitlines() if "[offset" in line]
    assert [label.rpartition("> S")[2] for label in labels[1:]] == [f"{number}]" for number in reached]


DATA_MARKS = [
    *"{}[],:\"'\\/#\n 1a-",
    "- ",
    ": ",
    "&a ",
    "*a",
    "<<: ",
    "? ",
    "---\n",
    "|\n",
    '"a":',
    "openapi: 3\n",
    "paths",
]
NAMES = ["a", "0", "/a/0", "a > -1", "0-5", "/", "GET /", "<<", "#/", "[0]", "L1"]


@given(st.lists(st.sampled_from(DATA_MARKS)).map("".join), st.sampled_from(["json", "yaml"]), st.sampled_from(NAMES))
def test_any_broken_data_gives_a_part_of_itself_or_an_error(text, syntax, name):
    document = read_data(text, syntax)
    assert all(0 <= section.start <= section.end <= len(text) for section in document.sections)
    with suppress(BadInput):
        assert selected(document, name) in text
