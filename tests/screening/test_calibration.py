import numpy as np
import pytest
from numpy.testing import assert_allclose

import personfit as pf
from personfit.screening.person import Person
from personfit.screening.sequential import WaldBounds
from personfit.simulation import draw_careless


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
    row = int(staff.log_odds.argmax())
    answers = staff.survey.table.frame.loc[row, staff.survey.items[::-1]].to_dict()
    trace = pf.monitor(answers, calibration)
    assert trace["evidence"].iloc[-1] == pytest.approx(Person(staff, row).trace.iloc[-1])
    assert trace["decision"].iloc[[0, -1]].tolist() == ["undecided", "aberrant"]
    assert_allclose(pf.monitor(dict(list(answers.items())[:5]), calibration)["evidence"], trace["evidence"][:5])


def test_the_sequential_rule_keeps_its_error_rates(staff):
    bounds, judged, n_items = WaldBounds(0.05, 0.1), staff.whole.main, len(staff.survey.items)

    def decided(codes, decision):
        prefixes = np.where(np.tri(n_items, dtype=bool), codes[:, None], -1).reshape(-1, n_items).astype(np.int8)
        evidence = judged.sequential_evidence(prefixes).reshape(len(codes), n_items)
        return np.mean([bounds.decisions(own)[-1] == decision for own in evidence])

    assert 0.005 < decided(staff.draw_typical(1000), "aberrant") < bounds.false_alarms
    assert (
        decided(draw_careless("random", 500, staff.survey.n_categories, np.random.default_rng(0)), "typical")
        < bounds.misses
    )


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
