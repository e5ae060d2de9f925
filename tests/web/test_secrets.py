from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from web_fetch_mcp.web.secrets import secrets_in, without_secret_parameters, without_secrets

LONG = "0123456789abcdef0123"
RANDOM = "aB3dE5gH7jK9" * 3
UUID = "3f2b8c1e-7a4d-4e9b-9c55-0d1e2f3a4b5c"
JWT = f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"
COMMIT = LONG * 2
SECRET_PATHS = [
    ("hooks.slack.com/services/T0123/B0456/{}", RANDOM[:24]),
    ("discord.com/api/v10/webhooks/123456789/{}/messages/1", "ab-cd_ef" * 8),
    ("open.feishu.cn/open-apis/bot/v2/hook/{}", UUID),
    ("chat.example/hooks/{}", RANDOM.lower()[:26]),
    ("api.telegram.org/{}/getUpdates", f"bot123456789:{RANDOM}"),
    ("api.telegram.org/file/{}/a.pdf", f"bot123456789%3A{RANDOM}"),
    ("sctapi.ftqq.com/{}.send", f"SCT1234{RANDOM}"),
    ("calendar.google.com/calendar/ical/a%40b.example/private-{}/basic.ics", LONG),
    ("a.example/accounts/reset/MQ/{}/", f"c1x2yz-{LONG}"),
    ("a.example/files/{}/report.pdf", JWT),
    *(("a.example/v1/{}/usage", prefix + RANDOM) for prefix in ("ghp_", "glpat-", "hf_", "sk-", "xoxb-1-", "sk_live_")),
]
words = st.from_regex("[a-z]{1,12}|[0-9]{1,4}", fullmatch=True)
slugs = st.lists(words, min_size=1, max_size=12).map("-".join)
pieces = st.sampled_from([*"?&;#=/%.-", "%3F", "%3D", "token", "key", "hooks", "next", "a", RANDOM, UUID, JWT])


@pytest.mark.parametrize(
    "query",
    [
        *(f"{name}=abc" for name in ("token", "access_token", "private-token", "apiKey", "password", "sig")),
        *(f"a=1&{name}=abc" for name in ("X-Amz-Signature", "X-Goog-Signature", "q-signature", "OSSAccessKeyId")),
        "preview_token=abc",
        "tempauth=abc",
        f"key={LONG}",
        "next=https%3A%2F%2Fa.example%2F%3Ftoken%3Dabc",
        "#/reset?token=abc",
        f"t={JWT}",
        f"#/reset-password/{RANDOM}",
        "next=" + quote(f"https://a.example/hooks/{UUID}", safe=""),
    ],
)
def test_secrets(query):
    url = f"https://a.example/page?{query}"
    assert secrets_in(url)
    assert without_secrets(url) == "https://a.example/page"


@pytest.mark.parametrize(
    "query",
    [
        "pageToken=abc",
        "next_token=abc",
        "continuation-token=abc",
        "$skiptoken=a",
        f"cursor={LONG}",
        f"after={JWT}",
        "q=token",
        "token=",
        "key=name",
        "code=404",
        "code=ERR_CONNECTION_REFUSED",
        "key=spring.datasource.url",
        "auth=false",
        "author=ann",
        "design=1",
    ],
)
def test_cursors_and_ordinary_parameters_are_no_secrets(query):
    assert not secrets_in(f"https://a.example/page?{query}")


@pytest.mark.parametrize(("address", "secret"), SECRET_PATHS)
def test_a_secret_in_a_path(address, secret):
    url = f"https://{address.format(secret)}"
    assert set(secrets_in(url)) == {secret}
    assert without_secrets(f"{url}?a=1") == f"https://{address.format('[secret]')}"
    assert without_secret_parameters(f"{url}?a=1&token=abc") == f"{url}?a=1"


@pytest.mark.parametrize("query", ["&token=abc", "%3Ftoken=abc"])
def test_a_query_inside_the_path(query):
    assert without_secrets(f"https://a.example/page{query}") == "https://a.example/page"


def test_a_session_id_after_a_semicolon():
    url = f"https://a.example/shop;jsessionid={LONG}?item=1"
    assert (secrets_in(url), without_secret_parameters(url)) == ([LONG], "https://a.example/shop?item=1")


@pytest.mark.parametrize(
    "address",
    [
        f"github.com/ann/webhook/commit/{COMMIT}",
        f"raw.githubusercontent.com/ann/webhook/{COMMIT}/README.md",
        f"a.example/items/{UUID}",
        f"docs.google.com/document/d/{RANDOM}/edit",
        f"etherscan.io/token/0x{COMMIT}",
        "a.example/hooks/useIsomorphicLayoutEffect2",
        "medium.com/hooks/how-we-moved-40-services-to-k8s-1a2b3c4d5e6f",
        "a.example/news/sk-hynix-starts-making-its-12-layer-hbm3e-memory-ahead-of-schedule-in-2024",
        "a.example/docs/hf_hub_download_and_snapshot_download",
        "discord.com/developers/docs/resources/webhook",
    ],
)
def test_hashes_ids_and_slugs_are_no_secrets(address):
    assert not secrets_in(f"https://{address}")


@given(st.lists(st.one_of(slugs, st.sampled_from(["hooks", "webhook", "reset", COMMIT])), max_size=6))
def test_a_path_of_words_holds_no_secret(segments):
    assert not secrets_in(f"https://a.example/{'/'.join(segments)}")


@given(st.lists(pieces, max_size=12).map("".join))
def test_no_secret_is_left_and_a_url_with_none_is_unchanged(rest):
    url = f"https://a.example/{rest}"
    assert not secrets_in(without_secrets(url))
    assert (without_secrets(url) == url) == (not secrets_in(url))
