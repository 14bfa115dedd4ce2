from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import personfit as pf
from personfit.model.responses import Responses
from personfit.screening.person import Person
from personfit.screening.sequential import WaldBounds
from personfit.simulation import draw_careless
from personfit.survey.reader import OpenQuestion
from personfit.verdict.judging import judge
from personfit.verdict.verdicts import ABERRANT, TYPICAL


@pytest.fixture(scope="module")
def calibration(staff):
    return saved(staff)


def test_scoring_the_sample_again_reproduces_it_whatever_the_column_order(staff, calibration):
    again = pf.score(staff.survey.table.frame.iloc[:, ::-1], calibration)
    assert_allclose(again.log_odds, staff.log_odds, atol=1e-9)
    assert again.notes == []


def test_one_respondent_can_be_scored(staff, calibration):
    assert pf.score(staff.survey.table.frame.iloc[[7]], calibration).log_odds == pytest.approx(staff.log_odds[[7]])


def test_a_mismatch_is_named(staff, calibration):
    frame = staff.survey.table.frame
    with pytest.raises(pf.InputError, match=r"'team_2'.*Did you mean 'team2'"):
        pf.score(frame.rename(columns={"team_2": "team2"}), calibration)
    assert "'seconds'" in pf.score(frame.drop(columns="seconds"), calibration).survey.notes[-1]


def test_a_wave_that_no_longer_fits_is_reported():
    design = {"n": 800, "scales": 2, "reverse": 2, "difficulty_sd": 0.5, "careless": 0.05}
    both = pf.simulate(**design | {"n": 1600})
    calibration, wave = pf.calibration_of(pf.screen(pf.read(both.table[:800], both.settings))), both.table[800:]
    assert pf.score(wave, calibration).notes == []
    assert "'s1_01'" in " ".join(pf.score(wave.assign(s1_01=6 - wave["s1_01"]), calibration).notes)


def test_the_monitor_follows_the_answers_in_the_order_asked(staff, calibration):
    row = int(staff.judge.judgement.log_ratios.argmax())
    answers = staff.survey.table.frame.loc[row, staff.survey.items].to_dict()
    trace = pf.monitor(answers, calibration)
    assert trace["evidence"].iloc[-1] == pytest.approx(Person(staff, row).trace.iloc[-1])
    assert trace["decision"].iloc[[0, -1]].tolist() == ["undecided", "aberrant"]
    assert_allclose(pf.monitor(dict(list(answers.items())[:5]), calibration)["evidence"], trace["evidence"][:5])


def test_monitor_score_and_screen_agree(staff, calibration):
    frame = staff.survey.table.frame
    for row in np.argsort(staff.log_odds)[::-40][:8]:
        answers = frame.loc[row, [*staff.survey.items, "attention"]].dropna().to_dict()
        last = pf.monitor(answers, calibration, seconds={"seconds": float(frame["seconds"][row])}).iloc[-1]
        assert last["posterior"] == pytest.approx(staff.persons["posterior"][row], abs=1e-6)
        assert last["verdict"] == staff.persons["verdict"][row]


def test_the_monitor_leaves_undecided_whom_the_screening_does():
    simulated = pf.simulate(800, items=16, difficulty_sd=0.2, careless={"straight line": 0.1})
    result = pf.screen(simulated.survey)
    calibration = pf.calibration_of(result)
    undecided = simulated.answers[simulated.truth["careless"] & (result.persons["verdict"] == "undecided")][:20]
    assert len(undecided) == 20
    assert {pf.monitor(row.to_dict(), calibration)["decision"].iloc[-1] for _, row in undecided.iterrows()} == {
        "undecided"
    }


def test_the_sequential_rule_keeps_its_error_rates(staff):
    bounds = WaldBounds(0.05, 0.1)
    model = staff.judge.main_model
    n_items = len(staff.survey.items)

    def decided(codes, decision):
        prefixes = np.where(np.tri(n_items, dtype=bool), codes[:, None], -1).reshape(-1, n_items).astype(np.int8)
        judgement = judge(model, Responses(model.questionnaire, prefixes))
        paths = zip(judgement.wald_evidence.reshape(-1, n_items), judgement.verdicts(staff.zone).reshape(-1, n_items))
        return np.mean([bounds.decisions(*path)[-1] == decision for path in paths])

    random = draw_careless("random", 200, staff.survey.n_categories, np.random.default_rng(0))
    assert decided(staff.draw_typical(400), ABERRANT) < bounds.false_alarms
    assert decided(random, TYPICAL) < bounds.misses
    assert decided(random, ABERRANT) > 0.5


def test_a_verdict_does_not_depend_on_who_else_is_scored(staff, calibration):
    frame = staff.survey.table.frame
    fast_lines = frame[:60].assign(**dict.fromkeys(staff.survey.items, "4"), seconds="6")
    few, many = (pf.score(fast_lines[:n], calibration) for n in (29, 60))
    assert_allclose(few.log_odds, many.log_odds[:29])
    assert set(many.persons["verdict"]) == {"aberrant"}
    assert any("times as fast" in note for note in many.notes)


def test_a_doubt_about_the_unit_is_a_question(staff, calibration):
    frame = staff.survey.table.frame[:50]
    seconds = frame["seconds"].astype(float)
    with pytest.raises(pf.InputError, match="another unit, such as min"):
        pf.score(frame.assign(seconds=seconds / 60), calibration)
    with pytest.warns(OpenQuestion, match="another unit, such as ms"):
        pf.score(frame.assign(seconds=seconds * 1000), calibration)
    in_minutes = pf.score(frame.assign(seconds=seconds / 60), calibration, {"units": {"seconds": "min"}})
    assert_allclose(in_minutes.log_odds, staff.log_odds[:50], atol=1e-6)


def test_a_wave_with_a_fifth_of_fakes_is_reported():
    design = {"n": 600, "scales": 3, "reverse": 2, "loading_sd": 0}
    calibration = pf.calibration_of(pf.screen(pf.simulate(**design, careless=0.02).survey))
    wave = pf.score(pf.simulate(**design, careless=0.2, seed=1).table, calibration)
    assert wave.prevalence.low < 0.2 < wave.prevalence.high
    assert "detectable carelessness has risen" in wave.notes[0]


def test_a_new_wave_brings_its_own_roles_and_marks():
    table = pf.simulate(300, scales=2, reverse=2, careless=0.1).table
    calibration = pf.calibration_of(pf.screen(pf.read(table.assign(w=1.0), {"weight": "w"})))
    wave = table.head(40).assign(ticket=range(40, 0, -1), w=None, consent=["No"] * 2 + ["Yes"] * 38)
    persons = pf.score(wave, calibration, {"id": "ticket", "weight": ""}).persons
    assert persons["id"][persons["verdict"] == "not assessed"].tolist() == ["40", "39"]


def test_a_long_file_is_scored_by_its_own_calibration():
    long = pf.simulate(200, careless=0.1).table.melt("id").set_axis(["who", "what", "said"], axis=1)
    result = pf.screen(pf.read(long, {"long": list(long)}))
    assert pf.score(long, pf.calibration_of(result)).log_odds == pytest.approx(result.log_odds)


def saved(result):
    return pf.Calibration.from_json(pf.calibration_of(result).to_json().encode(), "saved")


def test_a_check_that_stands_in_a_grid_survives_saving():
    simulated = pf.simulate(150, scales=2, items=6)
    table = simulated.table.assign(s1_03=np.where(np.arange(150) % 10, 2, 3))
    result = pf.screen(pf.read(table, replace(simulated.settings, checks={"s1_03": (2,)})), starts=1)
    for calibration in pf.calibration_of(result), saved(result):
        assert_allclose(pf.score(table, calibration).log_odds, result.log_odds)
        live = pf.monitor(table.iloc[0].drop("id").to_dict(), calibration)
        assert live["posterior"].iloc[-1] == pytest.approx(result.persons["posterior"][0])
    # The scales are the calibration's, so the new wave cannot take an item out of them.
    assert_allclose(pf.score(table, calibration, {"checks": {"s2_01": [1]}}).log_odds, result.log_odds)


def test_a_wave_without_rows_is_refused(staff, calibration):
    with pytest.raises(pf.InputError, match="has no rows"):
        pf.score(staff.survey.table.frame[:0], calibration)


def test_a_lapse_blanks_the_same_answers_whatever_the_new_files_column_order(staff, calibration):
    frame = staff.survey.table.frame
    blanks = [
        pf.clean(pf.score(table, calibration), {"blank_after_lapse": 0.6}).data[staff.survey.items].isna()
        for table in (frame, frame.iloc[:, ::-1])
    ]
    assert blanks[0].iloc[:, -1].sum() > blanks[0].iloc[:, 0].sum()
    assert blanks[0].equals(blanks[1])


def test_positions_with_gaps_give_the_same_share_attending(staff, calibration):
    positions = {item: f"place of {item}" for item in staff.survey.items}
    frame = staff.survey.table.frame.assign(**dict(zip(positions.values(), range(10, 410, 10))))
    spaced = pf.score(frame, replace(calibration, settings=replace(calibration.settings, positions=positions)))
    assert spaced.lapses["onset"].equals(10 * staff.lapses["onset"])
    assert spaced.attending.equals(staff.attending)


@pytest.mark.parametrize("written_out", [False, True])
def test_on_a_keyed_test_a_verdict_depends_on_that_person_alone(written_out):
    rng = np.random.default_rng(0)
    knows = rng.logistic(size=(150, 1)) > rng.logistic(size=(150, 130))
    table = pd.DataFrame(np.where(knows, "A", rng.choice(list("ABCD"), knows.shape))).add_prefix("q")
    table.iloc[0] = "C"
    table.iloc[-1, :2] = ["0", "AB"]
    if written_out:
        table += " of " + table.columns
    key = [f"A of {item}" if written_out else "A" for item in table]
    result = pf.screen(pf.read(table, {"scales": {"test": {"items": list(table), "key": key, "options": 4}}}), starts=1)
    calibration = saved(result)
    for row in 0, 1:
        assert pf.score(table.iloc[[row]], calibration).log_odds[0] == pytest.approx(result.log_odds[row])
        live = pf.monitor(table.iloc[row].to_dict(), calibration)
        assert live["posterior"].iloc[-1] == pytest.approx(result.persons["posterior"][row])


def test_a_calibration_lists_no_second_id():
    simulated = pf.simulate(100, items=6)
    table = simulated.table.assign(panel=[f"P{row:04}" for row in range(100)], team=["pilot", *["a"] * 99])
    stated = simulated.settings.to_dict() | {
        "exclude": {"panel": ["P0007"], "team": ["pilot"]},
        "plan": {"complained": {"column": "panel", "one_of": ["P0042"]}, "verdict": "aberrant"},
    }
    calibration = pf.calibration_of(pf.screen(pf.read(table, stated), starts=1))
    assert "P00" not in calibration.to_json()
    assert calibration.settings.exclude == {"team": ("pilot",)}


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_group_of_previews_needs_no_model():
    simulated = pf.simulate(101, scales=2, items=5)
    table = simulated.table.assign(site=["a", "b"] * 50 + ["preview"])
    survey = pf.read(table, replace(simulated.settings, group="site", exclude={"site": ("preview",)}))
    persons = pf.screen(survey, by_group=True, starts=1).persons
    assert persons.index[persons["verdict"] == "not assessed"].tolist() == [100]
