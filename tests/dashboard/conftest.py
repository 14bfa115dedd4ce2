import sys

import pytest


@pytest.fixture(autouse=True)
def _restore_main_module(monkeypatch):
    """Streamlit leaves the page as the main module, which any process spawned by a later test would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
