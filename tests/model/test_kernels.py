import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

import naive
from personfit.arrays import consecutive
from personfit.model.classes.random import Random
from personfit.model.grid import grid_of
from personfit.model.lapse_ratios import answer_log_ratios
from personfit.model.objective import Objective, Prior
from personfit.model.parameters import Parameters
from personfit.model.posterior import grids_for, posterior_of
from personfit.model.responses import Questionnaire, Responses
from personfit.model.sample import sample_from, sample_of
from personfit.model.sides import closed_forms
from personfit.model.starts import with_classes
from personfit.numerics.optimiser import Evaluation, maximise, solve_blocks
from personfit.numerics.patterns import collapse
from personfit.numerics.runtime import in_threads, one_blas_thread
from personfit.numerics.tallies import tallies_of, urn_log_likelihoods

FORMATS = np.array([2, 3, 5, 5, 7, 4, 4, 11, 5])
SLICES = consecutive([5, 4])


SEEDS = st.integers(0, 2**32)


def whole_survey(seed, n=40):
    rng = np.random.default_rng(seed)
    codes = naive.random_codes(rng, n, FORMATS)
    sample = sample_from(Responses(Questionnaire.of_ratings(FORMATS, [5, 4]), codes, rng.uniform(0.5, 2, n)))
    typical = Parameters(
        naive.random_items(rng, FORMATS), 0.2, style=0.5, loadings=np.array([0.7, -0.4]), repetition=1.3
    )
    return codes, sample, with_classes(typical, sample, sample.weights)


@pytest.mark.kernel
@given(SEEDS, st.integers(3, 27), st.integers(1, 60))
def test_collapsing_keeps_every_row(seed, n_items, n):
    formats = np.tile(FORMATS, 3)[:n_items]
    codes = naive.random_codes(np.random.default_rng(seed), n, formats)
    patterns, pattern_of = collapse(codes, formats)
    assert np.array_equal(patterns.codes[pattern_of], codes)
    assert len(patterns) == len(np.unique(codes, axis=0))


@pytest.mark.kernel
@pytest.mark.filterwarnings("ignore:overflow")  # the hash wraps round on purpose
@given(SEEDS, st.integers(1, 20))
def test_tallies_and_urns_match_their_twin(seed, n):
    rng = np.random.default_rng(seed)
    codes = naive.random_codes(rng, n, FORMATS, missing=0.4)
    weights = {k: rng.gamma(1, size=(k, 1)) + 0.01 for k in set(FORMATS.tolist())}
    tallies = tallies_of(codes, FORMATS, np.repeat([0, 1], [5, 4]))
    ours = tallies.by_person(sum(urn_log_likelihoods(counts, weights[k]) for k, counts in tallies.counts.items()))
    twin = [sum(naive.polya_urn(row[s], FORMATS[s], lambda k: weights[k][:, 0]) for s in SLICES) for row in codes]
    assert_allclose(ours[:, 0], twin, atol=1e-9)


@pytest.mark.kernel
@given(SEEDS, st.integers(0, 8))
def test_lapse_ratios_match_their_twin(seed, place):
    rng = np.random.default_rng(seed)
    items = naive.random_items(rng, FORMATS)
    codes = naive.random_codes(rng, 1, FORMATS)
    grid = grid_of(8, 3.5)
    responses = Responses(Questionnaire.of_ratings(FORMATS, [9]), codes)
    ours = answer_log_ratios(Parameters(items), responses, grid, slips=0.01, odd_scales=0.05)[0, place]
    twin = naive.lapse_ratio(items, codes[0], place, grid.theta, grid.weights, 0.01, 0.05)
    assert ours == pytest.approx(np.log(twin), abs=1e-4)


@pytest.mark.parametrize("n", [pytest.param(5, marks=pytest.mark.kernel), 3000])
def test_the_mixture_matches_its_twin(n):
    rng = np.random.default_rng(n)
    items, codes = naive.random_items(rng, FORMATS), naive.random_codes(rng, n, FORMATS)
    sample = sample_of([(codes, FORMATS)])
    ours = posterior_of(Parameters(items, 0.15), sample).log_odds[sample.case_of]
    assert_allclose(ours[:25], [naive.log_odds(items, 0.15, row) for row in codes[:25]], atol=1e-4)


def test_long_scales_do_not_underflow_even_when_the_answers_change_sides():
    rng, n_categories = np.random.default_rng(0), np.full(1500, 4)
    items = naive.random_items(rng, n_categories)
    items = items.scaled(np.sign(items.slopes))
    codes = np.array([np.repeat([0, 3], 750), rng.integers(0, 4, 1500), rng.integers(1, 3, 1500)], np.int8)
    sample = sample_of([(codes, n_categories)])
    ours = posterior_of(Parameters(items), sample).if_typical[sample.case_of]
    assert_allclose(ours, [naive.typical(items, row) for row in codes], atol=1e-3)


@pytest.mark.kernel
def test_style_and_the_general_factor_match_their_twin():
    codes, sample, parameters = whole_survey(1)
    typical = posterior_of(parameters, sample).typical
    theta = np.linspace(-5, 5, 101)
    twin = [naive.whole_survey_typical(parameters, SLICES, row, theta) for row in codes[:4]]
    assert_allclose(typical.log_likelihood[sample.case_of[:4]], twin, atol=5e-3)


def test_with_the_random_class_alone_the_whole_survey_model_is_the_papers():
    rng = np.random.default_rng(3)
    sample = sample_from(Responses(Questionnaire.of_ratings(FORMATS, [9]), naive.random_codes(rng, 50, FORMATS)))
    paper = Parameters(naive.random_items(rng, FORMATS), 0.2)
    whole = replace(paper, style=0.0, classes={"random": Random(np.ones(1))})
    assert_allclose(posterior_of(whole, sample).log_odds, posterior_of(paper, sample).log_odds)


@pytest.mark.parametrize("is_whole", [pytest.param(False, marks=pytest.mark.kernel), True])
def test_the_gradient_matches_finite_differences(is_whole):
    """Along random directions, so in the items, the shares of every registered class, and all else at once."""
    _, sample, parameters = whole_survey(4, n=12)
    parameters = parameters if is_whole else Parameters(parameters.items, 0.2)
    prior = Prior(0.1, 10, -1.0, 1.5)
    objective = Objective(parameters, sample, grids_for(parameters, sample), prior, closed_forms(parameters, sample))
    point = objective.point + 0.01
    steps = 1e-6 * np.random.default_rng(0).normal(size=(4, len(point)))
    numeric = [(objective(point + step).value - objective(point - step).value) / 2 for step in steps]
    assert_allclose(steps @ objective(point).gradient, numeric, rtol=1e-5)


@pytest.mark.kernel
def test_information_is_the_expected_squared_score():
    items, theta = naive.random_items(np.random.default_rng(5), FORMATS), np.array([-2.0, 0.3, 1.5])
    for item, ours in enumerate(items.information(theta)):
        change = (
            naive.probabilities(items, item, theta + 1e-5) - naive.probabilities(items, item, theta - 1e-5)
        ) / 2e-5
        assert_allclose(ours, (change**2 / naive.probabilities(items, item, theta)).sum(axis=0), rtol=1e-6)


@pytest.mark.kernel
def test_block_solves_match_numpy():
    rng = np.random.default_rng(6)
    halves, vectors = rng.normal(size=(4, 5, 9)), rng.normal(size=(4, 5))
    blocks = halves @ halves.swapaxes(1, 2)
    assert_allclose(solve_blocks(blocks, vectors), np.linalg.solve(blocks, vectors[..., None])[..., 0])


@pytest.mark.kernel
def test_the_optimiser_finds_the_top_of_a_curved_valley():
    def rosenbrock(point):
        x, y = point
        gradient = np.array([2 * (1 - x) + 400 * x * (y - x**2), -200 * (y - x**2)])
        return Evaluation(-((1 - x) ** 2) - 100 * (y - x**2) ** 2, gradient, lambda vector: vector / 200)

    optimum = maximise(rosenbrock, np.array([-1.2, 1.0]), 1e-14)
    assert optimum.converged
    assert_allclose(optimum.point, 1, atol=1e-4)


def test_a_climb_stops_early_only_on_the_known_optimums_own_hill():
    visited = []

    def two_hills(point):
        visited.append(point)
        bumps = np.array([1.0, 1.5]) * np.exp(-((point - [0, 3]) ** 2) / 0.5)
        slope = bumps @ (-4 * (point - [0, 3])) / bumps.sum()
        return Evaluation(np.log(bumps.sum()), np.array([slope]), lambda vector: vector / 10)

    lower = maximise(two_hills, np.array([0.5]), 1e-12)
    visited.clear()
    assert maximise(two_hills, np.array([-0.3]), 1e-12, lower) is lower
    assert len(visited) == 1
    assert maximise(two_hills, np.array([2.2]), 1e-12, lower).point == pytest.approx(3, abs=1e-4)


def test_a_caller_does_its_own_tasks_while_the_threads_are_busy(monkeypatch):
    monkeypatch.setenv("PERSONFIT_THREADS", "2")
    busy, may_end = threading.Barrier(3), threading.Event()
    with ThreadPoolExecutor(1) as other:
        long = other.submit(in_threads, lambda _: (busy.wait(5), may_end.wait(5))[1], [0, 1])
        busy.wait(5)
        assert in_threads(lambda n: n * n, range(5)) == [0, 1, 4, 9, 16]
        may_end.set()
    assert long.result() == [True, True]


def test_the_last_user_gives_blas_its_threads_back():
    def threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = threads()
        with one_blas_thread:
            with one_blas_thread:
                pass
            assert threads() == {1}
        assert threads() == before
