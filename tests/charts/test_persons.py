import numpy as np
import pytest
from scipy.special import expit

from personfit.charts import persons
from personfit.charts.theme import LOG_ODDS_STEPS, data_of
from personfit.verdict.verdicts import GrayZone


@pytest.mark.parametrize("centre", [-9, -3, 9])
def test_the_histogram_piles_nobody_into_its_end_bars(centre):
    log_odds = np.r_[np.random.default_rng(0).normal(centre, 1.5, 2000), np.nan]
    edges = persons.edges_for(log_odds)
    bars = data_of(persons.posteriors({"typical": log_odds}, GrayZone(), edges=edges))
    assert bars["Respondents"].sum() == 2000
    assert bars["Respondents"].iloc[[0, -1]].sum() <= 20
    assert np.isin(LOG_ODDS_STEPS, edges).all()
    assert bars["Probability of careless answering"].iloc[0] == pytest.approx(expit(edges[:2].mean()))


def test_without_anybody_assessed_the_bars_span_the_slider():
    assert np.array_equal(persons.edges_for(np.array([np.nan])), LOG_ODDS_STEPS)
