from pathlib import Path

import numpy  # noqa: F401  (it loads BLAS, which can only be limited once loaded)
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

import personfit as pf
from personfit.cli import main

SAMPLES = Path(__file__).parents[1] / "sample_data"

# The same few examples on every run. `--hypothesis-profile=thorough` searches afresh, and for longer.
settings.register_profile(
    "quick", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=1000)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _share_the_cores():
    """Two workers run at once, so BLAS's threads would only wait for each other."""
    with threadpool_limits(1, "blas"):
        yield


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
