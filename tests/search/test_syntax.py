import pytest
from hypothesis import given
from hypothesis import strategies as st

from web_fetch_mcp.search.provider import Query
from web_fetch_mcp.search.syntax import keywords, quote_options


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("python -m venv", 'python "-m" venv'),
        ("git push --force-with-lease", 'git push "--force-with-lease"'),
        ("tar -xzf and gcc -O2", 'tar "-xzf" and gcc "-O2"'),
        ("exit code -1073741819", 'exit code "-1073741819"'),
        ('"rm -rf" meaning', '"rm -rf" meaning'),
        ("jaguar -car -site:example.org 苹果 -手机", "jaguar -car -site:example.org 苹果 -手机"),
        ("find . -name -exec example", 'find . "-name" "-exec" example'),
        ("gcc -Wall warning -site:example.org", 'gcc "-Wall" warning -site:example.org'),
        ("Get-ChildItem -Recurse slow", 'Get-ChildItem "-Recurse" slow'),
        ("cmake -std=c++17", 'cmake "-std=c++17"'),
        ("find java -coffee", "find java -coffee"),
        ("-windows openssl", "-windows openssl"),
        ("utf-8 - a guide", "utf-8 - a guide"),
    ],
)
def test_options_are_quoted_and_exclusions_are_not(text, sent):
    assert keywords(Query(text)) == sent


@pytest.mark.parametrize(
    ("text", "sites", "sent"),
    [
        ("pump", "a.org", "pump site:a.org"),
        ("pump", "a.org b.org", "pump (site:a.org OR site:b.org)"),
        ("pump site:docs.a.org", "a.org", "pump site:docs.a.org"),
        ("pump -site:old.a.org", "a.org", "pump -site:old.a.org site:a.org"),
        ("pump", "a.org b.org c.org d.org e.org f.org", "pump"),
    ],
)
def test_sites(text, sites, sent):
    assert keywords(Query(text, sites=tuple(sites.split()))) == sent


words = st.one_of(st.text("-ab1x=:泵", min_size=1, max_size=6), st.sampled_from(["gcc", "find", "-name", '"a -b"']))


@given(st.lists(words, max_size=8).map(" ".join))
def test_quoting_adds_only_quotes_and_is_done_once(text):
    quoted = quote_options(text)
    assert quoted.replace('"', "") == text.replace('"', "")
    assert quoted.count('"a -b"') == text.count('"a -b"')
    assert quote_options(quoted) == quoted
