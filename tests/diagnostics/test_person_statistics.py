import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar

import naive
from personfit.diagnostics import model_free, response_curves
from personfit.diagnostics.guttman import guttman_sums, step_popularity
from personfit.diagnostics.likelihood_ratio import log_ratios, ratio_cutoffs
from personfit.diagnostics.rasch import fit_rasch
from personfit.diagnostics.robustness import FlipSearch, nearest_other
from personfit.diagnostics.trait import maximum_likelihood_trait
from personfit.model.parameters import Parameters
from personfit.simulation import draw_mixture

FORMATS = np.array([3, 2, 4, 3, 3])
ITEMS = st.integers(0, 99).map(lambda seed: naive.random_items(np.random.default_rng(seed), FORMATS))


def patterns(n_categories=FORMATS, lowest=-1):
    """One person's codes, where -1 is a missing answer."""
    return st.tuples(*(st.integers(lowest, int(count) - 1) for count in n_categories))


def samples(pattern, **sizes):
    return st.lists(pattern, **{"min_size": 1, "max_size": 12} | sizes).map(lambda rows: np.array(rows, np.int8))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def with_nan(codes):
    return np.where(codes < 0, np.nan, codes)


@pytest.mark.kernel
@settings(max_examples=12)
@given(items=ITEMS, pattern=patterns().filter(lambda codes: codes.count(-1) < 2))
def test_the_flip_distance_matches_trying_every_change(items, pattern):
    steep = items.scaled(1.5, 1.5)
    answers = np.array(pattern, np.int8)
    assert FlipSearch(Parameters(steep, 0.2))(answers) == (naive.fewest_changes(steep, 0.2, answers),) * 2


def test_on_long_scales_the_flip_distance_is_a_range(rng):
    items = naive.random_items(rng, np.full(200, 5)).scaled(1.5, 1.5)
    low, high = FlipSearch(Parameters(items, 0.1))(draw_mixture(Parameters(items), 1, rng)[0])
    assert 1 < low < high < 200


@pytest.mark.kernel
@given(codes=samples(patterns(), min_size=2, unique=True), data=st.data())
def test_the_nearest_pattern_of_the_other_class(codes, data):
    flagged = np.arange(len(codes)) < data.draw(st.integers(1, len(codes) - 1))
    twin = [(codes[flagged != side] != row).sum(axis=1).min() for row, side in zip(codes, flagged)]
    assert nearest_other(codes, flagged, np.arange(len(codes))).tolist() == twin


@pytest.mark.kernel
@settings(max_examples=15)
@given(items=ITEMS, codes=samples(patterns().filter(lambda codes: max(codes) >= 0), max_size=3))
def test_the_trait_maximises_the_likelihood(items, codes):
    for theta, answers in zip(maximum_likelihood_trait(items, codes), codes):
        best = minimize_scalar(lambda t, a=answers: -naive.by_node(items, a, [t])[0], bounds=(-12, 12)).x
        assert abs(best) > 11 if np.isnan(theta) else theta == pytest.approx(best, abs=1e-3)


def test_the_traditional_cutoff_flags_five_percent_whatever_is_missing(rng):
    grm = Parameters(naive.random_items(rng, np.full(12, 4)).scaled(1.5, 1.5))
    codes = draw_mixture(grm, 12_000, rng)
    codes[:4000, :8] = -1
    codes[4000:8000][rng.random((4000, 12)) < 0.3] = -1
    flagged = log_ratios(grm, codes) > ratio_cutoffs(grm, codes)
    assert_allclose(flagged.reshape(3, -1).mean(axis=1), 0.05, atol=0.015)


@pytest.mark.kernel
@settings(max_examples=15)
@given(codes=samples(patterns(), max_size=6))
def test_guttman_errors_match_counting_with_missing_answers(codes):
    # From a large sample, so that no two steps are equally popular: the twin counts no error between such steps.
    popularity = step_popularity(naive.random_codes(np.random.default_rng(0), 5000, FORMATS), FORMATS)
    errors, most = guttman_sums(codes, FORMATS, popularity)[:2]
    assert errors.tolist() == [naive.guttman_errors(row, FORMATS, popularity) for row in codes]
    assert most.tolist() == [naive.most_guttman_errors(row.tolist(), FORMATS, popularity) for row in codes]


@given(codes=samples(patterns()))
def test_mahalanobis_uses_the_answered_items_alone(codes):
    covariance = np.cov(np.random.default_rng(0).normal(size=(5, 30)))
    answers = with_nan(codes)
    twin = [
        row[ok] @ np.linalg.solve(covariance[np.ix_(ok, ok)], row[ok]) if ok.any() else np.nan
        for row, ok in zip(answers, np.isfinite(answers))
    ]
    assert_allclose(model_free.mahalanobis(answers, np.zeros(5), covariance), twin, atol=1e-9)


@given(codes=samples(patterns(np.full(9, 4), lowest=0).filter(lambda codes: len(set(codes)) > 1), min_size=3))
def test_ht_matches_comparing_every_pair_of_persons(codes):
    shared, most = (np.cov(answers) * (1 - np.eye(len(codes))) for answers in (codes, np.sort(codes, axis=1)))
    twin = shared.sum(axis=1) / most.sum(axis=1)
    assert_allclose(model_free.scalability(codes, model_free.pool_of(codes), True), twin, atol=1e-9)


def test_runs_pass_over_gaps_and_end_with_the_format():
    longest, mean = model_free.runs(np.array([[2, 2, -1, 2, 2, 1], [-1] * 6], np.int8), np.array([5, 5, 5, 5, 3, 3]))
    assert_allclose([longest, mean], [[3, np.nan], [5 / 3, np.nan]])


def test_pair_correlations_use_complete_pairs():
    answers, pairs = np.array([[3.0, 1, 4, 1, 5, 2, 6, 2]]), np.tril(np.ones((8, 8), bool), -5)
    answers[0, 0] = np.nan
    later, earlier = (side[pairs.nonzero()[1] > 0] for side in pairs.nonzero())
    assert model_free.pair_correlation(answers, pairs)[0] == pytest.approx(
        np.corrcoef(answers[0, later], answers[0, earlier])[0, 1]
    )


def test_rasch_measures_extreme_scores_constant_items_and_omissions(rng):
    codes = (rng.normal(size=(80, 1)) - np.linspace(-1.5, 1.5, 10) + rng.logistic(size=(80, 10)) > 0).astype(np.int8)
    codes[:, 0], codes[0], codes[1, 1:], codes[2], codes[3, 5:] = 1, 1, 0, -1, -1
    rasch = fit_rasch(codes)
    assert rasch.extreme_items.tolist() == [True] + [False] * 9
    assert rasch.difficulty[0] < rasch.difficulty[1:].min()
    assert (rasch.ability[0], rasch.ability[1]) == (np.nanmax(rasch.ability), np.nanmin(rasch.ability))
    assert np.isnan(rasch.ability).tolist() == [row == 2 for row in range(80)]
    core = ~rasch.extreme_persons & (codes >= 0).any(axis=1)
    expected = (codes >= 0) / (1 + np.exp(rasch.difficulty - rasch.ability[:, None]))
    assert_allclose(expected[core, 1:].sum(axis=1), (codes[core, 1:] == 1).sum(axis=1), atol=1e-5)


def test_syndromes_are_named_by_where_the_residuals_fall():
    difficulty = np.linspace(-3, 3, 30)
    codes = np.tile(difficulty < 0, (3, 1)).astype(np.int8)
    codes[0, :4], codes[1, -4:] = 0, 1
    fit = response_curves.rasch_fit(codes, np.ones(3, int), np.zeros(3), difficulty)
    named = response_curves.syndromes(codes, np.zeros(3), difficulty, fit["rasch_fit"], fit["infit_t"])
    assert named.tolist() == ["sleeping or fumbling", "guessing", "plodding"]


def test_the_isotonic_curve_pools_what_is_out_of_order():
    curve = response_curves.isotonic_curves(np.array([[1, 0, 1, -1, 0]], np.int8), np.arange(5.0))
    assert_allclose(curve[0], [1, 0.5, 0.5, np.nan, 0])
