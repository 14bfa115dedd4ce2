import numpy as np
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
    return pf.Calibration.from_json(pf.calibration_of(staff).to_json().encode(), "saved")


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
        paths = zip(judgement.log_ratios.reshape(-1, n_items), judgement.verdicts(staff.zone).reshape(-1, n_items))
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
