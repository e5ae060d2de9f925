import pytest

from web_fetch_mcp.retrieval.terms import query_terms, terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Running pumps.", "run pump"),
        ("setMark", "setmark set mark"),
        ("os.path.join", "os path join os.path.join path.join"),
        ("--no-cache", "no cach --no-cache"),
        ("a ->> **b**", "a ->> b"),
        ("[label](https://example.org/address)", "label"),
        ("水泵ＡＢ", "水 泵 水泵 ab"),
    ],
)
def test_the_terms_of_a_text(text, expected):
    assert terms(text) == expected


def test_a_query_loses_its_stop_words_unless_it_has_no_others():
    assert query_terms("how do I prime the pump") == {"prime": 1, "pump": 1}
    assert query_terms("如何灌泵") == {"灌": 0.4, "泵": 0.4, "灌泵": 1}
    assert query_terms("to be") == {"to": 1, "be": 1}
