import pytest

from tests.support.programs import need_browser


@pytest.fixture(autouse=True)
def _needs_a_browser():
    need_browser()
