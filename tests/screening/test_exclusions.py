"""Whom the plan removes, against the same rules written out in pandas."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import personfit as pf
import waves
from personfit.model.responses import places_shown
from personfit.screening.exclusions import after_lapse, apply_plan
from personfit.survey.plan import plan_of
from personfit.verdict.verdicts import ABERRANT

REFUSALS = Path(__file__).parent / "cases" / "refused_consent.csv"


def removed_by(plan, result=None, **more):
    return pf.clean(result or waves.screened(), plan, **more).persons["removed_by"]


@pytest.fixture(scope="module")
def small():
    """Rows 0 and 1 share an id, and the first of them stopped early. Rows 2 to 5 are no respondents."""
    simulated = pf.simulate(200, scales=2, items=5)
    table = simulated.table.assign(Status="IP Address", consent="Yes", team="a", score=0.9, email="")
    table["panel_id"] = [str(10**19 + row) for row in range(200)]
    table.iloc[0, 6:11] = pd.NA
    table.loc[1, "id"] = 1
    table.loc[2:3, "Status"] = ["Survey Preview", "Spam"]
    table.loc[4, "consent"] = "No"
    table.loc[5, "team"] = "pilot"
    table.loc[6:7, "score"] = [0.1, -99]
    table.loc[8:10, "email"] = ["ann@example.org", "Ann@example.org", "bo@example.org"]
    exclude = {"Status": ("Survey Preview", "Spam"), "consent": ("No",), "team": ("pilot",)}
    return pf.screen(pf.read(table, replace(simulated.settings, exclude=exclude, missing=(-99,))), starts=1)


def test_rules_apply_in_the_order_written():
    table = waves.frame()
    result = waves.screened()
    conditions = {
        "seconds_per_item": (1.5, table["seconds"] / 40 <= 1.5),
        "bots": ({"column": "bot_score", "below": 0.5}, table["bot_score"] < 0.5),
        "checks_failed": (2, (table["check_1"] != 2) & (table["check_2"] != 5)),
        "team": ({"column": "interviewer", "one_of": "Int 03"}, table["interviewer"] == "Int 03"),
        "runs": ({"index": "longstring", "at_least": 10}, result.indices.values["longstring"] >= 10),
        "verdict": ("undecided", result.persons["verdict"].isin(["aberrant", "undecided"])),
    }
    for keys in (list(conditions), list(conditions)[::-1]):
        cleaning = pf.clean(result, {key: conditions[key][0] for key in keys})
        meets = pd.DataFrame({key: conditions[key][1] for key in keys})
        assert cleaning.persons["removed_by"].tolist() == np.select(list(meets.T.to_numpy()), keys, "").tolist()
        assert cleaning.rules["meet_it"].tolist() == meets.sum().tolist()
        assert cleaning.rules["only_by_it"].tolist() == meets[meets.sum(axis=1) == 1].sum().tolist()
        assert cleaning.data["id"].tolist() == table["id"][~meets.any(axis=1)].tolist()
        assert cleaning.flow.iloc[: len(keys) + 1].sum() == cleaning.flow["Rows in the cleaned data"]
    assert meets.any().all()


def test_copies_leave_only_by_the_plan_and_the_first_stays():
    persons = waves.screened().persons
    in_a_set = persons["copy_of"] != ""
    assert (removed_by({"copies": True}) == "copies").equals(in_a_set & (persons["copy_of"] != persons["id"]))
    assert (removed_by({"copies": "all"}) == "copies").equals(in_a_set)
    assert set(removed_by({})) == {""}
    assert in_a_set.sum() > 30


def test_rows_that_are_no_respondents_leave_under_their_own_kind(small):
    assert small.persons["removed_by"][2:6].tolist() == ["preview", "spam", "refusal", "excluded"]
    cleaning = pf.clean(small, {})
    assert (
        "1 preview, 1 row marked as spam, 1 refusal of consent and 1 row excluded in the settings" in cleaning.methods
    )
    assert cleaning.data.index.tolist() == [0, 1, *range(6, 200)]


def test_refusals_leave_the_cleaned_data_with_no_settings(run, tmp_path):
    done = run("screen", REFUSALS, "--out", tmp_path)
    assert set(pd.read_csv(tmp_path / "cleaned.csv")["consent"]) == {"Yes"}
    assert json.loads((tmp_path / "summary.json").read_text())["removed_by"]["refusal"] == 4
    assert "4 refusals of consent" in done.stdout


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ({"repeated_id": True}, {1: "repeated_id"}),
        ({"unfinished": 0.5, "repeated_id": True}, {0: "unfinished"}),
        ({"unfinished": 0.6, "repeated_id": "all"}, {0: "repeated_id", 1: "repeated_id"}),
        ({"repeated_address": True}, {9: "repeated_address"}),
        ({"bots": {"column": "score", "below": 0.5}}, {6: "bots"}),
        ({"odd": {"column": "score", "none_of": [0.9]}}, {6: "odd", 7: "odd"}),
        ({"asked": {"column": "panel_id", "one_of": str(10**19 + 30)}}, {30: "asked"}),
        ({"code": {"column": "team", "one_of": "__import__('os').abort()"}}, {}),
    ],
)
def test_each_rule_takes_whom_it_says(small, plan, expected):
    found = removed_by(plan, small).drop(range(2, 6))
    assert found[found != ""].to_dict() == expected


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"bots": {"column": "scor", "below": 1}}, "'scor', which the file lacks. Did you mean 'score'"),
        ({"bots": {"column": "team", "below": 1}}, "holds no numbers"),
        ({"bots": {"column": "score", "one_of": "low"}}, "holds only numbers"),
        ({"runs": {"index": "longstrng", "above": 9}}, "Did you mean 'longstring'"),
        ({"checks_failed": 1}, "name none"),
        ({"seconds_per_item": 2}, "needs response times"),
    ],
)
def test_a_rule_that_these_data_cannot_meet_is_refused(small, plan, message):
    with pytest.raises(pf.InputError, match=message):
        pf.clean(small, plan)


def test_decisions_override_every_rule_and_kind(small):
    decisions = pd.DataFrame({"id": [3, 7, 20, 21], "decision": ["keep", "Keep", "remove", "blank"]})
    cleaning = pf.clean(
        small, {"bots": {"column": "score", "below": 0.5}}, decisions.assign(scales=[""] * 3 + ["scale_2"])
    )
    assert cleaning.persons["removed_by"][[2, 6, 19, 20]].tolist() == ["", "", "review", ""]
    assert cleaning.data.loc[20].filter(like="s2_").isna().all()
    assert cleaning.data.loc[20].filter(like="s1_").notna().all()
    for wrong, message in [({"id": [1]}, "several rows"), ({"id": [999]}, "does not have"), ({"x": [1]}, "no table")]:
        with pytest.raises(pf.InputError, match=message):
            pf.clean(small, {}, pd.DataFrame(wrong).assign(decision="keep"))


class Lapsed:
    """Two aberrant people, of whom the first lapsed at the eighth item."""

    def __init__(self, survey):
        self.survey = survey
        self.places = places_shown(survey.order, survey.positions)
        self.scores = pd.DataFrame({"lapse_probability": [0.9, 0.3], "lapse_onset": [8, 4]}).reindex(range(len(survey)))


def test_a_lapse_is_blanked_from_its_onset_in_the_order_shown():
    simulated = pf.simulate(20, scales=2, items=5)
    result = Lapsed(pf.read(simulated.table.iloc[:, ::-1], simulated.settings))
    verdicts = np.where(np.arange(20) < 2, ABERRANT, 0)
    before = apply_plan(plan_of({"blank_after_lapse": 0.5, "verdict": "aberrant"}), result, verdicts)
    after = apply_plan(plan_of({"verdict": "aberrant", "blank_after_lapse": 0.5}), result, verdicts)
    assert (np.flatnonzero(before.removed).tolist(), np.flatnonzero(after.removed).tolist()) == ([1], [0, 1])
    blanks = {item: np.flatnonzero(rows).tolist() for item, rows in after_lapse(result, before.blanked).items()}
    assert {item: rows for item, rows in blanks.items() if rows} == {"s1_01": [0], "s1_02": [0], "s1_03": [0]}


def test_the_cleaned_data_lack_exactly_the_answers_from_each_onset(staff):
    cleaning = pf.clean(staff, {"blank_after_lapse": 0.6})
    onsets = staff.persons["lapse_onset"].where(staff.persons["lapse_probability"] > 0.6).to_numpy(float)
    answers = pf.clean(staff, {}).data[staff.survey.items]
    assert cleaning.data[staff.survey.items].equals(answers.mask(np.arange(1, 41) >= onsets[:, None]))
    assert f"(n = {np.isfinite(onsets).sum()}), we set the answers" in cleaning.methods
    assert np.isfinite(onsets).any()
