import numpy as np
import pytest
from numpy.testing import assert_allclose

import personfit as pf
from personfit.results.fairness import GROUP, Fairness, grouping_columns, rates, uneven
from personfit.results.outcome import Outcome

DESIGN = {"scales": 3, "reverse": 3, "difficulty_sd": 0.5}


def fairness_of(table, settings):
    result = pf.screen(pf.read(table, settings))
    return Fairness(Outcome(result, result.zone))


def test_the_group_that_bears_the_removals_is_named(staff):
    assert "whose 'device' is 'phone'" in Fairness(Outcome(staff, staff.zone)).headline()


def test_the_interval_of_a_rate_is_wilsons():
    table = rates(np.zeros(50, int), ["a"], np.arange(50) < 10, np.ones(1))
    assert_allclose(table[["low", "high"]], [[0.1124, 0.3304]], atol=1e-4)


def test_uneven_removals_stand_out_when_many_are_removed():
    removed = np.r_[np.arange(1000) < 450, np.arange(100) < 95]
    table = rates(np.repeat([0, 1], [1000, 100]), ["desk", "phone"], removed, np.array([10, 1]) / 11)
    assert uneven({(GROUP, "device"): table})["level"].tolist() == ["phone"]


def test_among_many_equal_groups_at_most_one_survey_in_twenty_names_any():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 25)
    names = list(map(str, range(60)))
    tables = (rates(groups, names, rng.random(len(groups)) < 0.08, np.full(60, 1 / 60)) for _ in range(100))
    assert sum(not uneven({(GROUP, "school"): table}).empty for table in tables) <= 5


@pytest.mark.parametrize("careless", [{"random": 0.15}, {"straight line": 0.08, "midpoint": 0.08}], ids=str)
def test_careless_answers_that_score_mid_scale_are_no_unfairness(careless):
    simulated = pf.simulate(900, careless=careless, shape="floor", **DESIGN)
    fairness = fairness_of(simulated.table, simulated.settings)
    levels = fairness.by_level["scale_1"]
    assert (levels["low"] > 2 * levels["others"]).any(), "the removals are uneven over the scores"
    assert fairness.standing_out.empty


def test_a_rule_that_falls_on_a_true_extreme_is_named():
    simulated = pf.simulate(900, careless=0.08, **DESIGN)
    is_slow = (simulated.truth["theta_scale_2"] < -1.3) & (simulated.table["id"] % 2 == 0)
    plan = {"slow": {"column": "slow", "one_of": [1]}, "verdict": "aberrant"}
    fairness = fairness_of(simulated.table.assign(slow=is_slow * 1), simulated.settings.to_dict() | {"plan": plan})
    assert fairness.standing_out.iloc[0][["name", "level"]].tolist() == ["scale_2", "lowest"]
    assert "on 'scale_2' are removed" in fairness.headline()


def test_addresses_are_never_offered_as_groups():
    simulated = pf.simulate(200)
    table = simulated.table.assign(office=[f"192.0.2.{n % 3}" for n in range(200)], team=["a", "b"] * 100)
    assert grouping_columns(pf.read(table, simulated.settings)) == ["team"]
