from dataclasses import replace

import numpy as np
import pytest

import personfit as pf
from personfit import exports
from personfit.results.decisions import Log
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
