import numpy as np
import pytest

import personfit as pf
from personfit.results.analyses.analyses import analyse
from personfit.results.analyses.conclusions import Grade, change_sentence, dependence, overall

N = 600
ROWS = np.arange(N)
RUSHED = ROWS < 120


@pytest.fixture(scope="module")
def result():
    """Nobody is careless. What the rule on the rushed does to each outcome is built in."""
    simulated = pf.simulate(N, shape="modal", items=12)
    x = np.resize([-1, 1], N)
    noise = np.resize([-1, -1, 1, 1], N)
    team = np.resize(np.repeat(["a", "b", "c"], 4), N)
    columns = {
        "rushed": RUSHED * 1,
        "x": x,
        "team": team,
        "steady": x + noise,
        "unrelated": noise,
        "diluted": x * ~RUSHED + noise,
        "spurious": 2 * x * RUSHED + noise,
        "reversed": np.where(RUSHED, 9 * x, -x) + noise,
        "reranked": noise + 20 * (team != "a") + (team == "c") + 15 * (team == "b") * RUSHED,
    }
    settings = simulated.settings.to_dict() | {"plan": {"rushed": {"column": "rushed", "one_of": [1]}}}
    return pf.screen(pf.read(simulated.table.assign(**columns), settings), "paper")


def slope(result, outcome):
    return analyse(result, {"main": {"outcome": outcome, "predictors": "x", "kind": "linear"}})["main"]


@pytest.mark.parametrize(
    ("outcome", "grade", "words"),
    [
        ("steady", Grade.STANDS, "does not depend on the choice: the slope of 'steady' on 'x' is positive"),
        ("unrelated", Grade.STANDS, "is not clearly different from zero under every choice"),
        ("diluted", Grade.SHIFTS, "is positive under every choice, but moves by more than its sampling error"),
        ("spurious", Grade.TURNS, "positive among everyone, but not clearly different from zero under “Your plan”"),
        ("reversed", Grade.TURNS, "negative under “Your plan” and 1 other choice, and its sign changes"),
    ],
)
def test_the_sentence_says_what_depends_on_the_choice(result, outcome, grade, words):
    found = dependence(slope(result, outcome))
    assert found.grade == grade
    assert words in found.sentence


def test_a_changed_ranking_is_named(result):
    analyses = analyse(result, {"teams": {"outcome": "reranked", "predictors": "team", "kind": "groups"}})
    assert "'b' and 'c' swap places in the ranking under “Your plan”" in analyses.sentences["teams"]
    assert overall(analyses) == "What you find in 'teams' depends on who is set aside."


def test_a_shift_is_set_against_its_standard_error_and_the_spread(result):
    # The slope goes from 0.8 to 1. The residual variance is 1.16 and the outcome's 1.8.
    sentence = change_sentence(slope(result, "diluted"), "x")
    assert "from 0.800 to 1.000, a change of +0.200" in sentence
    assert f"{0.2 / np.sqrt(1.16 / N):.1f} standard errors, or {0.2 / np.sqrt(1.8):.2f} SD: far more than" in sentence
