import pytest
from hypothesis import given
from hypothesis import strategies as st

from web_fetch_mcp.web.freshness import Freshness, freshness_of, timestamp

DATE = "Tue, 03 Mar 2026 10:00:00 GMT"
NOW = timestamp(DATE)


@pytest.mark.parametrize(
    ("headers", "lifetime"),
    [
        ({}, None),
        ({"cache-control": "public"}, None),
        ({"cache-control": 'Max-Age="60", max-age=5'}, 60),
        ({"cache-control": "max-age=60", "age": "45"}, 15),
        ({"cache-control": "max-age=60", "date": "Tue, 03 Mar 2026 09:59:30 GMT"}, 30),
        ({"cache-control": "max-age=60, s-maxage=10"}, 10),
        ({"cache-control": "max-age=-1"}, 0),
        ({"cache-control": "max-age=60", "expires": "0"}, 60),
        ({"expires": "Tue, 03 Mar 2026 10:02:00 GMT", "date": DATE}, 120),
        ({"expires": "0"}, 0),
        ({"cache-control": "no-cache, max-age=60"}, 0),
        ({"cache-control": 'no-cache="set-cookie", max-age=60'}, 60),
        ({"pragma": "no-cache"}, 0),
        ({"cache-control": "max-age=60", "vary": "*"}, 0),
    ],
)
def test_lifetime(headers, lifetime):
    assert freshness_of(headers, NOW).lifetime == lifetime


def test_a_redirect_can_shorten_a_life_but_not_give_one():
    assert Freshness(900).limited_by(Freshness(0, is_private=True)) == Freshness(0, is_private=True)
    assert Freshness(900).limited_by(Freshness(no_store=True)) == Freshness(0)
    assert Freshness().limited_by(Freshness(3600)) == Freshness()


numbers = st.one_of(st.integers(-9, 10**25).map(str), st.text(max_size=5))
dates = st.one_of(st.datetimes().map("{:%a, %d %b %Y %H:%M:%S} GMT".format), st.text(max_size=30))
directives = st.one_of(
    st.sampled_from(["no-cache", "no-store", "private", "public", "must-revalidate"]),
    st.builds("{}={}".format, st.sampled_from(["max-age", "s-maxage"]), numbers),
)
fields = {"cache-control": st.lists(directives).map(", ".join), "age": numbers, "date": dates, "expires": dates}
any_headers = st.fixed_dictionaries({}, optional=fields)
any_freshness = any_headers.map(lambda headers: freshness_of(headers, NOW))


@given(any_headers, st.integers(0, 10**6))
def test_a_response_that_arrives_later_lives_no_longer(headers, delay):
    early, late = (freshness_of(headers, now).lifetime for now in (NOW, NOW + delay))
    assert early is late is None or 0 <= late <= early


@given(any_freshness, any_freshness)
def test_combining_never_loosens_a_rule(page, other):
    assert page.strictest(other) == other.strictest(page)
    for combined in (page.limited_by(other), page.strictest(other)):
        assert page.lifetime is None or combined.lifetime <= page.lifetime
        assert combined.is_private == (page.is_private or other.is_private)
        assert combined.no_store >= page.no_store
        assert combined.must_revalidate >= page.must_revalidate
