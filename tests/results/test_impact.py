import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import personfit as pf
from personfit import exports
from personfit.results.analyses.samples import KEPT, WEIGHTED
from personfit.results.decisions import Log
from personfit.results.impact import Impact
from personfit.results.outcome import Outcome
from personfit.survey.plan import Plan


def blanking(result, rows, scale):
    return Outcome(result, result.zone, Log().decide(result, result.zone, list(map(int, rows)), "blank", [scale]))


def test_scales_among_the_kept_are_what_pandas_finds_in_the_cleaned_file(staff):
    outcome = blanking(staff, np.argsort(staff.log_odds)[:30], "team")
    impact = Impact(outcome)
    cleaned = pd.read_csv(io.BytesIO(exports.to_csv(exports.cleaned(outcome))))
    keyed = {
        name: cleaned[list(scale.items)].apply(lambda item, s=scale: 6 - item if item.name in s.reverse else item)
        for name, scale in staff.survey.settings.scales.items()
    }
    scores = pd.DataFrame({name: answers.mean(axis=1) for name, answers in keyed.items()})
    ours = impact.scales.query("sample == @KEPT")
    assert_allclose(ours[["n", "estimate", "SD"]], scores.agg(["count", "mean", "std"]).T)
    assert_allclose(ours["se"], scores.sem(), rtol=1e-3)
    alphas = [8 / 7 * (1 - answers.var().sum() / answers.cov().sum(axis=None)) for answers in keyed.values()]
    assert_allclose(ours["alpha"], alphas, atol=1e-3)
    assert_allclose(impact.correlations[KEPT], scores.corr(), atol=1e-9)
    weighted = impact.scales.set_index(["scale", "sample"]).loc[("team", WEIGHTED), "estimate"]
    assert weighted == pytest.approx(np.average(staff.scale_scores["team"], weights=1 - staff.persons["posterior"]))


def test_blanking_alone_moves_the_results_and_the_headline_says_so(staff):
    nobody = Outcome(staff, staff.zone).under(Plan())
    assert "stand as they are" in Impact(nobody).headline()
    scores = staff.scale_scores["team"]
    highest = np.argsort(scores.to_numpy())[-240:]
    shift = (scores.mean() - scores.drop(scores.index[highest]).mean()) / scores.std()
    headline = Impact(blanking(staff, highest, "team").under(Plan())).headline()
    assert headline.startswith("Blanking moves the mean of 'team' by")
    assert f"{shift:.2f} SD: far more than its sampling error" in headline


def test_a_design_without_standard_errors_leaves_the_scales_and_says_why():
    simulated = pf.simulate(200, careless=0.1)
    settings = simulated.settings.to_dict() | {"cluster": "school"}
    result = pf.screen(pf.read(simulated.table.assign(school="a"), settings), "paper")
    impact = Impact(Outcome(result, result.zone))
    assert "only one cluster" in impact.design_sentence()
    assert (impact.scales["se"] > 0).all()
