import json
import re

import pytest

from web_fetch_mcp.convert.data import read_data
from web_fetch_mcp.document import Document
from web_fetch_mcp.retrieval.excerpts import matches_of, quoted, relevant_quotes
from web_fetch_mcp.retrieval.passages import split_passages
from web_fetch_mcp.retrieval.ranking import rank

RECORDS = {"meta": {}, "items": [{"id": number, "name": f"pump {number}"} for number in range(3000)]}
RECORDS["items"][2500]["name"] = "first line\nsubmersible 潜水泵"


def excerpt(document, query):
    best = relevant_quotes(rank(document, query, 0, len(document.markdown)), document)[:1]
    label, _, text = quoted(best, "").partition("]\n")
    return label.partition(": ")[2], text.rstrip()


@pytest.mark.parametrize("query", ["submersible", "潜水泵", "id 2500"])
def test_json_excerpts_are_whole_values_under_their_path(query):
    path, text = excerpt(read_data(json.dumps(RECORDS), "json"), query)
    first, last = map(int, re.fullmatch(r"items > (\d+)-(\d+)", path).groups())
    assert first <= 2500 <= last
    assert json.loads(f"[{text}]") == RECORDS["items"][first : last + 1]


def test_yaml_excerpts_keep_their_comments():
    text = "pump:\n" + "".join(f"  # About topic{n}.\n  key{n}: {'x' * 600}\n" for n in range(9))
    assert excerpt(read_data(text, "yaml"), "topic5") == ("pump > key5", f"  # About topic5.\n  key5: {'x' * 600}")


def test_source_excerpts_give_their_lines():
    source = "".join(f"def step{number}():\n    return {number}\n\n" for number in range(500))
    label, text = excerpt(Document(source, syntax="text"), "step400")
    first, last = map(int, re.fullmatch(r"L(\d+)-L(\d+)", label).groups())
    assert "def step400" in text
    assert text.splitlines() == source.splitlines()[first - 1 : last]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("above", "header"),
    [
        ("", "id,town,note"),
        ("", ",2024,2025"),
        ("", 'id,"the\ntown",note'),
        ("sep=,\nSales report,,\n\n", "id,town,note"),
        ("# Exported, with care\n", "id,town,note"),
        ("", "id,sales,\n,north,south"),
    ],
)
def test_csv_excerpts_keep_the_header_and_whole_rows(above, header, delimiter):
    rows = "".join(f'{number},town{number} 5" pipe,"one\ntwo"\r\n' for number in range(2000))
    _, text = excerpt(Document(f"{above}{header}\r\n{rows}".replace(",", delimiter), syntax="csv"), "town1500")
    assert re.fullmatch(re.escape(header) + r'\n(\d+,town\d+ 5" pipe,"one\ntwo"\s*)+', text.replace(delimiter, ","))
    assert "town1500" in text


def matches(document, query):
    return matches_of(rank(document, query, 0, len(document.markdown)), document, query)


def test_every_record_that_matches_is_quoted_or_reached():
    def found(step):
        records = [{"name": "valve" if n % step else "pump " + "of a kind " * (n % 7), "id": n} for n in range(2000)]
        result = matches(read_data(json.dumps(records), "json"), "pump")
        return [quoted(quotes, "").count('"pump ') for quotes in (result.best, result.further)], result.notes

    assert found(80) == ([25, 0], ())
    assert found(40) == ([12, 38], ("50 passages have all the words. The best come first; `next` leads to the rest.",))
    assert "The best come first; `next` leads to 88 more." in found(10)[1][0]


def test_a_keyword_that_the_text_lacks_is_named():
    document = Document("The pump runs all day.\n")
    assert matches(document, "kubernetes pumps").notes == ("Not in this text: kubernetes.",)
    assert matches(document, "how long does a pump run").notes == ()


@pytest.mark.parametrize("entry", ["2.{n} {title} … 1{n}", "{title} . . . . 1{n}", "- [{title}](#part-{n})"])
def test_the_answer_comes_before_the_table_of_contents(entry):
    titles = ["Static address", "Static routes", "Address pools", "Static address in detail"]
    contents = "\n".join(entry.format(n=n, title=title) for n, title in enumerate(titles))
    answer = "Give the pump a static address in its menu. " + "Then wait for the light to turn green. " * 14
    assert excerpt(Document(f"{contents}\n{contents}\n\n{answer}\n"), "static address")[1] == answer.strip()


def test_a_line_that_ends_in_a_colon_keeps_its_code():
    code = "```\n" + "Address=192.168.0.15/24\n" * 9 + "```"
    introduction = "Some words come first. " * 20 + "A static network looks like this:"
    assert excerpt(Document(f"{introduction}\n\n{code}\n"), "static")[1].endswith(code)


@pytest.mark.parametrize("sentence", ["Version 3.5 of the pump is quiet. ", "这台水泵运行时很安静。"])
def test_a_long_paragraph_is_divided_between_sentences(sentence):
    text = sentence * 200
    pieces = [text[passage.start : passage.end] for passage in split_passages(Document(text))]
    assert {piece.replace(sentence.strip(), "").strip() for piece in pieces} == {""}
    assert max(len(piece.encode()) for piece in pieces) <= 600
