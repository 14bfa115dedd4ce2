"""Simulated data with values from R; `reference/README.md` says how each was computed."""

import json
from functools import cache
from itertools import zip_longest
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd

import personfit as pf
from personfit.model.items import Items

FOLDER = Path(__file__).parent / "reference"
GRM_CASES = ["modal", "skewed", "clean", "mixed", "weighted"]


@cache
def reference(name):
    model = json.loads((FOLDER / name / "model.json").read_text())
    data = pd.read_csv(FOLDER / name / "data.csv")
    answers = data[model["items"]]
    return SimpleNamespace(
        model=model,
        answers=answers,
        codes=(answers.fillna(0).to_numpy() - 1).astype(np.int8),
        weights=data.get("weight"),
        categories={item: list(range(1, k + 1)) for item, k in zip(model["items"], model["n_categories"])},
        persons=pd.read_csv(FOLDER / name / "persons.csv"),
    )


@cache
def fitted(name):
    case = reference(name)
    return pf.fit(case.answers, case.categories, case.weights)


def padded(rows):
    return np.array(list(zip_longest(*rows, fillvalue=np.nan))).T


def stored_items(block):
    return Items.of(np.array(block["slopes"]), padded(block["thresholds"]))
