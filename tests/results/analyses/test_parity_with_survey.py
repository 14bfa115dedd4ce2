"""Against R's survey 4.5 and mitools. `tests/reference/analyses/make.R` wrote the data and the values."""

import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import personfit as pf
from personfit.results.analyses.analyses import Analyses
from personfit.results.outcome import Outcome
from personfit.survey.settings import settings_of

FOLDER = Path(__file__).parents[2] / "reference" / "analyses"
SETTINGS = tomllib.loads("""
id = "id"
plan.rushed = { column = "rushed", one_of = [1] }
scales.liking = { items = ["q1", "q2", "q3", "q4"], categories = [1, 2, 3, 4, 5], reverse = [] }

[analyses]
mean = { outcome = "score" }
proportion = { outcome = "track" }
groups = { outcome = "score", predictors = ["track"], kind = "groups" }
correlation = { outcome = "score", predictors = ["liking"], kind = "correlation" }
linear = { outcome = "score", predictors = ["liking", "sex", "track", "born"] }
logistic = { outcome = "passed", predictors = ["liking", "sex", "born"] }
plausible = { outcome = ["pv1", "pv2", "pv3"], predictors = ["liking", "sex"] }
""")
DESIGNS = {
    "plain": {},
    "weights": {"weight": "weight"},
    "strata": {"weight": "weight", "stratum": "region"},
    "clusters": {"weight": "weight", "stratum": "region", "cluster": "school"},
    "fay": {"weight": "weight", "replicate_weights": "fay*", "fay": 0.5},
    "zones": {"weight": "weight", "jackknife_zone": "zone", "jackknife_half": "half"},
    "jk2": {"weight": "weight", "replicate_weights": "paired*", "replication": "jk2"},
    "jk1": {"weight": "weight", "replicate_weights": "dropping*", "replication": "jk1"},
    "bootstrap": {"weight": "weight", "replicate_weights": "fay*", "replication": "bootstrap"},
}
KEYS = ["analysis", "term", "sample"]


@pytest.fixture(scope="module")
def data():
    frame = pd.read_csv(FOLDER / "data.csv")
    schools = 2 * (frame["zone"] - 1) + frame["half"]
    paired = {f"paired{zone}": np.where(frame["zone"] == zone, 2 * frame["half"], 1) for zone in range(1, 15)}
    dropping = {f"dropping{school}": (schools != school) * 28 / 27 for school in range(28)}
    return frame.join(pd.DataFrame(paired | dropping).mul(frame["weight"], axis=0))


@pytest.mark.parametrize("design", DESIGNS)
def test_estimates_errors_and_intervals_are_those_of_r(data, design):
    settings = settings_of(SETTINGS | DESIGNS[design])
    result = pf.screen(pf.read(data, replace(settings, analyses={})), "paper", starts=1)
    ours = Analyses(Outcome(result, result.zone, stated=settings)).table.set_index(KEYS)
    theirs = pd.read_csv(FOLDER / "values.csv").query("design == @design").set_index(KEYS).drop(columns="design")
    assert len(theirs) >= 44
    assert set(theirs.index) >= {key for key in ours.index if key[2] in ("everyone", "kept")}
    ours = ours.loc[theirs.index]
    assert_allclose(ours[["estimate", "se"]], theirs[["estimate", "se"]], rtol=1e-4)
    assert (ours - theirs)[["estimate", "se"]].abs().max(axis=None) < 1e-4
    has_interval = theirs["low"].notna()
    assert_allclose(ours[has_interval], theirs[has_interval], atol=1e-4, rtol=0)
