from pathlib import Path

import pytest
from click.testing import CliRunner

import personfit as pf
from personfit.cli import main

SAMPLES = Path(__file__).parents[1] / "sample_data"


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("PERSONFIT_HOME", str(tmp_path / "kept"))


@pytest.fixture(scope="session")
def samples():
    return SAMPLES


@pytest.fixture(scope="session")
def staff():
    """The staff survey, screened."""
    return pf.screen(pf.read(SAMPLES / "staff_survey/data.csv", SAMPLES / "staff_survey/settings.toml"))


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
