import pytest

from tests.support.programs import lacking
from web_fetch_mcp.browser.finder import find_browser
from web_fetch_mcp.errors import BadInput


@pytest.fixture(autouse=True)
def _needs_a_browser():
    try:
        find_browser(None)
    except BadInput:
        lacking("Chromium")
