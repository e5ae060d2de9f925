"""The reference pages list what the code has, with its defaults."""

import re
from pathlib import Path

import pytest

from web_fetch_mcp.settings import Settings
from web_fetch_mcp.tools import TOOLS

ROOT = Path(__file__).parents[1]


def section(page, heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^## |\Z)", (ROOT / page).read_text("utf-8"), re.M | re.S)[1]


def defaults(text):
    return dict(re.findall(r"^\| `(\w+)` \| ?(.*?) \|.*\|$", text, re.M))


def shown(value):
    if isinstance(value, tuple):
        return ",".join(value)
    return str(value).lower() if isinstance(value, int) else str(value or "")


def test_settings():
    in_words = {
        "USER_AGENT": "`web-fetch-mcp/VERSION`",
        "STORE_DIR": "the user data folder",
        "LIBRARY_ENABLED": "as CACHE_ENABLED",
    }
    actual = {name.upper(): shown(value) for name, value in Settings.load({})}
    assert defaults(section("docs/settings.md", "Settings and limits")) == actual | in_words


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_arguments(tool):
    fields = tool.arguments.model_fields.values()
    actual = {field.alias: "required" if field.is_required() else shown(field.default) for field in fields}
    assert defaults(section("docs/tools.md", tool.name)) == actual


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize(
    ("readme", "page", "name"),
    [("README.md", "docs/proxies.md", "Clash"), ("README.zh-CN.md", "README.zh-CN.md", "局限")],
)
def test_the_sample_reply_is_a_real_one(server, site, readme, page, name):
    sample = re.search(r"(?s)````markdown\n(.*?)````", (ROOT / readme).read_text("utf-8"))[1]
    url = site.add(f"/{page}", (ROOT / page).read_text("utf-8"), "text/markdown; charset=utf-8")
    assert server.fetch(url, section=name).text.replace(site.url, "https://example.org").strip() == sample.strip()
