import pytest

from driver import CHROMIUM, Server, chromium


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("the browser tests need Chromium or Chrome on the PATH, or named in CHROMIUM")
    with chromium() as own:
        yield own


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as own:
        yield own
