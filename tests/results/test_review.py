import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import personfit as pf
from personfit import exports
from personfit.results import fairness
from personfit.results.decisions import Log
from personfit.results.impact import EVERYONE, REMOVED, WEIGHTED, Comparison, Impact
from personfit.results.outcome import Outcome
from personfit.verdict.verdicts import GrayZone

ZONE = GrayZone()


@pytest.fixture(scope="module")
def rows(staff):
    """The surest aberrant and the surest typical."""
    order = np.argsort(staff.log_odds)
    return {"kept": int(order[-1]), "removed": int(order[0]), "blanked": int(order[1])}


@pytest.fixture(scope="module")
def outcome(staff, rows):
    log = (
        Log()
        .decide(staff, ZONE, [rows["kept"]], "keep", note="knows them")
        .decide(staff, ZONE, [rows["removed"]], "remove")
    )
    return Outcome(staff, ZONE, log.decide(staff, ZONE, [rows["blanked"]], "blank", ["team"]))


def test_decisions_override_the_model_under_any_zone(outcome, rows):
    for zone in (ZONE, GrayZone(0.01, 0.02), GrayZone(0.9, 0.999)):
        assert replace(outcome, zone=zone).removed[list(rows.values())].tolist() == [False, True, False]
    assert outcome.log.table()[["decision", "verdict then"]].to_numpy().tolist() == [
        ["keep", "aberrant"],
        ["remove", "typical"],
        ["blank", "typical"],
    ]
    flow = outcome.flow()
    assert flow.iloc[:4].sum() == flow["Rows in the cleaned data"] == len(exports.cleaned(outcome).frame)


def test_undo_takes_back_one_act_at_a_time_and_is_logged(staff):
    log = Log().decide(staff, ZONE, [1, 2], "remove").decide(staff, ZONE, [2, 3], "keep").undo()
    assert {row: entry.action for row, entry in log.by_row.items()} == {1: "remove", 2: "remove"}
    assert not log.undo().by_row
    assert len(log.entries) == 3


def test_blanking_outlives_a_scales_name(outcome, rows):
    survey = outcome.result.survey
    renamed = replace(survey.settings, scales={name.upper(): scale for name, scale in survey.settings.scales.items()})
    after = replace(outcome, result=pf.screen(pf.read(survey.table.frame, renamed), "paper"))
    assert exports.cleaned(after).frame.loc[rows["blanked"]].isna().loc[lambda blank: blank].index.tolist() == list(
        survey.scales["team"].items
    )


def test_impact_matches_pandas_on_the_cleaned_file(outcome):
    impact, survey = Impact(outcome), outcome.result.survey
    cleaned = pd.read_csv(io.BytesIO(exports.to_csv(exports.cleaned(outcome))))
    keyed = {
        name: cleaned[list(s.items)].apply(lambda c, s=s: 6 - c if c.name in s.reverse else c)
        for name, s in survey.settings.scales.items()
    }
    scores = pd.DataFrame({name: own.mean(axis=1) for name, own in keyed.items()})
    ours = impact.scales.query("treatment == @REMOVED")
    assert_allclose(ours[["mean", "SD"]], scores.agg(["mean", "std"]).T)
    assert_allclose(
        ours["alpha"], [8 / 7 * (1 - own.var().sum() / own.cov().sum(axis=None)) for own in keyed.values()], atol=1e-3
    )
    assert_allclose(impact.correlations[REMOVED], scores.corr(), atol=1e-9)
    groups = scores["growth"].groupby(cleaned["device"])
    difference = Comparison("growth", groups=(survey.groups, "computer", "phone"))
    assert impact.value(difference, REMOVED) == pytest.approx(
        -groups.mean().diff().iloc[1] / np.sqrt(groups.var().mean())
    )
    assert impact.across_cutoffs(difference)[0.8] == impact.value(difference, REMOVED)
    weights = 1 - outcome.result.persons["posterior"]
    assert impact.value(Comparison("team"), WEIGHTED) == pytest.approx(
        np.average(impact.scores["team"], weights=weights)
    )
    assert f"{impact.value(Comparison('team'), EVERYONE):.2f}" in impact.sentence(Comparison("team"))


def test_fairness_names_the_group_that_bears_the_removals(outcome):
    assert "'device' is 'phone'" in fairness.headline(
        fairness.uneven({"device": fairness.by_group(Impact(outcome), "device")}, {})
    )
    wilson = fairness.rates(np.zeros(50, int), ["a"], np.arange(50) < 10)
    assert_allclose(wilson[["low", "high"]], [[0.1124, 0.3304]], atol=1e-4)


def test_uneven_removals_stand_out_when_many_are_removed():
    removed = np.r_[np.arange(1000) < 550, np.arange(100) < 95]
    rates = fairness.rates(np.repeat([0, 1], [1000, 100]), ["desk", "phone"], removed)
    assert fairness.uneven({"device": rates}, {})["level"].tolist() == ["phone"]
