"""Which sources and days stand out."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import personfit as pf
import waves
from personfit.results.sources.days import Days
from personfit.results.sources.fieldwork import usual_columns
from personfit.results.sources.measures import PersonValues
from personfit.results.sources.scorecard import Scorecard
from personfit.results.sources.standing_out import Pool
from personfit.study.fieldwork import COPIER, INVENTOR, RUSHER


@pytest.fixture(scope="module")
def card():
    return pf.sources(waves.screened(), "interviewer")


def test_the_one_who_copies_rushes_or_invents_is_named_for_that(card):
    assert set(card.named) == set(card.table().index[:3]) == {COPIER, RUSHER, INVENTOR}
    assert card.named[COPIER] == ["copies"]
    assert "seconds_per_item" in card.named[RUSHER]
    assert set(card.named[INVENTOR]) == {"fit", "variety"}


def test_observed_means_are_the_files_and_small_sources_are_shrunk_more(card):
    table = waves.frame()
    failed = ((table["check_1"] != 2) | (table["check_2"] != 5)).groupby(table["interviewer"]).mean()
    observed = card.table(shrink=False).sort_index()
    assert np.allclose(observed["failed_checks"], failed)
    overall = card.overall("failed_checks")
    kept = (card.table().sort_index()["failed_checks"] - overall) / (failed - overall)
    assert kept.between(0, 1).all()
    assert kept.corr(observed["n"], "spearman") > 0.99


def test_the_funnels_limit_separates_the_named(card):
    for measure, sign in {"copies": 1, "seconds_per_item": -1, "fit": 1, "variety": -1}.items():
        limits = card.funnel(measure)
        is_beyond = sign * (card.observed()[measure] - np.interp(card.sizes, limits.index, limits)) > 0
        assert set(card.names[is_beyond]) == {name for name, measures in card.named.items() if measure in measures}


def test_for_a_share_the_statistic_is_the_g_test():
    pool = Pool.of(np.repeat([0.0, 1.0], [950, 50]))
    size = np.array([40.0])
    statistic = pool.effects(np.array([9 / 40]), size) ** 2 / pool.chance_variance(size)
    expected = chi2_contingency([[9, 31], [41, 919]], correction=False, lambda_="log-likelihood").statistic
    assert statistic[0] == pytest.approx(expected, rel=0.002)


def test_the_day_of_the_change_is_found():
    change = pf.sources(waves.screened(), "started").changes[0]
    assert change.day in ("2025-03-16", "2025-03-17", "2025-03-18")
    assert change.z > 0


@pytest.mark.parametrize(("kind", "n_sources"), [(Scorecard, 3), (Scorecard, 150), (Days, 20)])
def test_sources_drawn_at_random_are_rarely_named(kind, n_sources):
    persons = PersonValues(waves.screened())
    rng = np.random.default_rng(0)
    names = pd.Index(map(str, range(n_sources)))
    cards = [kind("random", names, rng.integers(n_sources, size=1500), persons) for _ in range(20)]
    assert sum(bool(card.notable) for card in cards) <= 1


def test_ids_and_addresses_are_no_sources():
    survey = waves.screened().survey
    assert usual_columns(survey, survey.settings) == ["interviewer", "started"]
    for column, message in {"ip_address": "single respondents", "id": "single", "interviwer": "Did you mean"}.items():
        with pytest.raises(pf.InputError, match=message):
            pf.sources(waves.screened(), column)
