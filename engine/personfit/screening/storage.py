"""Fitted parameters as plain JSON data, and back with every value checked."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from personfit.arrays import Floats
from personfit.errors import InputError
from personfit.model.careless import BLIND
from personfit.model.estimation import Convergence
from personfit.model.items import Items, are_ordered
from personfit.model.parameters import Parameters
from personfit.verdict.directions import Heeding
from personfit.verdict.survey_model import Preparation, SurveyModel


def plain_data(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: plain_data(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain_data(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return [plain_data(own) for own in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


@contextmanager
def damaged(name: str, kind: str) -> Iterator[None]:
    """Whatever goes wrong in reading a stored file is one plain message."""
    try:
        yield
    except InputError:
        raise
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        StopIteration,
        ArithmeticError,
        RuntimeError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"'{name}' is damaged, or is not a personfit {kind}. Use another copy, or save it again."
        ) from error


def versioned(stored: dict[str, Any], kind: str, newest: int, name: str) -> dict[str, Any]:
    _require(stored["format"] == kind and stored["version"] >= 1)
    if stored["version"] > newest:
        raise InputError(f"'{name}' was saved by a newer personfit. Upgrade to open it.")
    return stored


def parameters_from(stored: dict[str, Any]) -> Parameters:
    n_categories = np.array(stored["items"]["n_categories"], np.int64).reshape(-1)
    items = Items(
        _numbers(stored["items"]["coefficients"], (len(n_categories), n_categories.max()), -1e3, 1e3), n_categories
    )
    _require(
        n_categories.min() >= 2 and are_ordered(items.coefficients, n_categories) and np.abs(items.slopes).max() < 50
    )

    def part(key: str, shape: tuple[int, ...], low: float, high: float) -> Any:
        return None if stored[key] is None else _numbers(stored[key], shape, low, high)[()]

    return Parameters(
        items,
        float(_numbers(stored["prevalence"], (), 0, 1 - 1e-13)),
        part("composition", (1 + len(BLIND),), 1e-300, 1),
        part("style", (), 0, 1),
        part("loadings", (-1,), -0.96, 0.96),
        part("speed", (5,), -50, 50),
        part("guessing", (len(items),), 0, 0.5),
    )


def convergence_from(stored: dict[str, Any]) -> Convergence:
    return Convergence(bool(stored["converged"]), tuple(map(float, stored["heights"])))


def model_from(stored: dict[str, Any]) -> SurveyModel:
    parameters, prepared, profile = (
        parameters_from(stored["parameters"]),
        stored["preparation"],
        stored["other_profile"],
    )
    _require(parameters.composition is not None and parameters.prevalence > 0)
    preparation = Preparation(
        {str(item): str(kept) for item, kept in prepared["left_out"].items()},
        {str(timer): float(_numbers(centre, (), -50, 50)) for timer, centre in prepared["time_centres"].items()},
        float(prepared["usual_answered"]),
    )
    profile = None if profile is None else _numbers(profile, (len(parameters.items),), -2, 2)
    heeding = Heeding(*_numbers(stored.get("heeding", Heeding()), (len(Heeding()),), 0, 1).tolist())
    return SurveyModel(preparation, parameters, convergence_from(stored["convergence"]), profile, heeding)


def _numbers(stored: Any, shape: tuple[int, ...], low: float, high: float) -> Floats:
    numbers = np.array(stored, float).reshape(shape)
    _require(((low <= numbers) & (numbers <= high)).all())
    return numbers


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("a stored value is out of range")
