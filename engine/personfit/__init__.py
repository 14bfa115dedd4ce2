"""Who answered the survey carelessly, how sure that is, and what it does to the results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from personfit.diagnostics.fit import fit
    from personfit.errors import InputError
    from personfit.reporting.cleaning import clean, preregistration
    from personfit.results.analyses.analyses import analyse
    from personfit.results.sources.fieldwork import sources
    from personfit.screening.calibration import Calibration, calibration_of, score
    from personfit.screening.screen import screen
    from personfit.screening.sequential import monitor
    from personfit.simulation import simulate
    from personfit.survey.reader import read
    from personfit.workers import cluster

__all__ = [
    "Calibration",
    "InputError",
    "analyse",
    "calibration_of",
    "clean",
    "cluster",
    "fit",
    "monitor",
    "preregistration",
    "read",
    "score",
    "screen",
    "simulate",
    "sources",
]

# Loaded on first use, so that `personfit --help` does not wait for numba and pandas.
_HOMES = {
    "InputError": "errors",
    "Calibration": "screening.calibration",
    "analyse": "results.analyses.analyses",
    "calibration_of": "screening.calibration",
    "clean": "reporting.cleaning",
    "preregistration": "reporting.cleaning",
    "sources": "results.sources.fieldwork",
    "cluster": "workers",
    "monitor": "screening.sequential",
    "score": "screening.calibration",
    "fit": "diagnostics.fit",
    "read": "survey.reader",
    "screen": "screening.screen",
    "simulate": "simulation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'personfit' has no attribute {name!r}")
    return getattr(import_module(f"personfit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
