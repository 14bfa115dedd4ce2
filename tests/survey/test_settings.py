import numpy as np
import pandas as pd
import pytest

import personfit as pf
from personfit.arrays import MISSING
from personfit.errors import InputError
from personfit.survey.settings import parse_settings, settings_of

ANSWERS = pd.DataFrame({"q1": [1, 2, 3], "q2": [3, 2, 2], "t": [4.0, 5.0, 6.0], "at": [2, 1, -99]})
SCALES = {"s": {"items": ["q1", "q2"], "categories": [1, 2, 3]}}


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"wieght": "w"}, "'wieght' is not a key of the settings. Did you mean 'weight'"),
        ({"scales": {"s": {"revers": []}}}, "not a key of `scales.s` in the settings. Did you mean 'reverse'"),
        ({"scales": {"s": {"bins": 1}}}, "`scales.s.bins` in the settings must be at least 2, not 1"),
        ({"scales": {"s": {"categories": {"q1": [True]}}}}, "`scales.s.categories.q1` .* must be numbers or text"),
        ({"scales": {"s": 3}}, "`scales.s` in the settings must be a table, not 3"),
        ({"header_rows": True}, "must be a whole number"),
        ({"pages": ["t"]}, "`pages` in the settings must be a table"),
        ({"times": ["t", 2]}, "`times` in the settings must be text in quotes, not 2"),
    ],
)
def test_a_fault_is_named_with_its_key(stated, message):
    with pytest.raises(InputError, match=message):
        settings_of(stated)


def test_settings_survive_their_own_toml():
    settings = settings_of(
        {"missing": np.array([9]), "pages": {"t": "q1"}, "positions": {"q1": "at"}, "scales": SCALES}
    )
    assert settings.pages == {"t": ("q1",)}
    assert parse_settings(settings.to_toml().encode()) == settings


def test_a_page_makes_its_timer_a_time_and_positions_follow_the_items():
    survey = pf.read(ANSWERS, {"pages": {"t": ["q2"]}, "positions": {"q2": "at"}, "scales": SCALES})
    assert survey.seconds["t"].tolist() == [4, 5, 6]
    assert survey.pages == {"t": ("q2",)}
    np.testing.assert_array_equal(survey.positions, [[np.nan, 2], [np.nan, 1], [np.nan, np.nan]])
    assert pf.read(ANSWERS, {"scales": SCALES}).positions is None
    with pytest.raises(InputError, match="no column 'q3', named as an item on the page of 't'"):
        pf.read(ANSWERS, {"pages": {"t": ["q3"]}, "scales": SCALES})


def test_a_keyed_test_keeps_the_options_that_were_picked():
    answers = pd.DataFrame({"a": ["B", "c", ""], "b": ["A", "C", "B"]})
    scale = pf.read(answers, {"scales": {"s": {"items": ["a", "b"], "key": ["B", "C"]}}}).scales["s"]
    assert scale.chosen.tolist() == [[1, 0], [2, 2], [MISSING, 1]]
    assert scale.codes.tolist() == [[1, 0], [0, 1], [MISSING, 0]]
