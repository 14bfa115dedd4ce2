import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp

import naive
from personfit.arrays import consecutive
from personfit.model.careless import BLIND, CarelessClasses, class_shares
from personfit.model.objective import Objective, Prior
from personfit.model.parameters import Parameters
from personfit.model.posterior import grids_for, posterior_of
from personfit.model.sample import sample_of
from personfit.model.typical import GENERAL, STYLES
from personfit.numerics.optimiser import Evaluation, maximise, solve_blocks
from personfit.numerics.patterns import collapse
from personfit.numerics.runtime import in_threads

FORMATS = np.array([2, 3, 5, 5, 7, 4, 4, 11, 5])
SLICES = consecutive([5, 4])


def whole_survey(seed, n=40):
    rng = np.random.default_rng(seed)
    codes, pace = naive.random_codes(rng, n, FORMATS), np.where(rng.random(n) < 0.1, np.nan, rng.normal(0, 1, n))
    sample = sample_of([(codes[:, s], FORMATS[s]) for s in SLICES], rng.uniform(0.5, 2, n), pace)
    shares, speed = rng.dirichlet(np.ones(1 + len(BLIND))), np.array([0.1, -0.2, -0.8, -1.5, 0.4])
    return codes, sample, Parameters(naive.random_items(rng, FORMATS), 0.2, shares, 0.5, np.array([0.7, -0.4]), speed)


@pytest.mark.parametrize("seed", range(3))
def test_collapsing_keeps_every_row(seed):
    codes = naive.random_codes(np.random.default_rng(seed), 500, np.tile(FORMATS, 3)[: 3 + 12 * seed])
    patterns, pattern_of = collapse(codes, np.tile(FORMATS, 3)[: 3 + 12 * seed])
    assert np.array_equal(patterns.codes[pattern_of], codes)
    assert len(patterns) == len(np.unique(codes, axis=0))


@pytest.mark.parametrize("n", [5, 3000])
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


def test_style_and_the_general_factor_match_their_twin():
    codes, sample, parameters = whole_survey(1)
    typical = posterior_of(parameters, sample).typical
    theta = np.linspace(-5, 5, 101)
    twin = [naive.whole_survey_typical(parameters, SLICES, row, theta, GENERAL, STYLES) for row in codes[:4]]
    assert_allclose(typical.log_likelihood[sample.case_of[:4]], twin, atol=5e-3)


def test_the_careless_classes_match_an_urn():
    codes, sample, parameters = whole_survey(2, n=6)
    shares = class_shares(parameters.composition)
    twin = [logsumexp(naive.careless_classes(row, FORMATS, SLICES), b=shares) for row in codes]
    assert shares.sum() == pytest.approx(1)
    assert_allclose(CarelessClasses(sample).log_likelihood(parameters.composition)[sample.case_of], twin)


def test_the_random_class_holds_the_zigzags():
    rng, formats, parts = np.random.default_rng(0), np.repeat([4, 7], 9), consecutive([9, 9])
    codes = np.array([[1, 2, 3, 2, 1, 0, 1, 2, 3, 2, 1, 0, 6, 5, 4, 3, 2, 1]] * 8, np.int8)
    codes = np.where(rng.random(codes.shape) < 0.25, naive.random_codes(rng, 8, formats, 0.4), codes)
    sample = sample_of([(codes[:, part], formats[part]) for part in parts])
    ours = CarelessClasses(sample).log_likelihood(np.eye(1 + len(BLIND))[0])[sample.case_of]
    for row, own in zip(codes, ours):
        walking = np.prod([naive.zigzag(row[part], formats[part][0]) for part in parts]) * ((row >= 0).sum() >= 15)
        assert own == pytest.approx(np.log(1 / formats[row >= 0].prod() + 0.001 * walking))


def test_without_style_and_blind_classes_the_whole_survey_model_is_the_papers():
    rng = np.random.default_rng(3)
    sample = sample_of([(naive.random_codes(rng, 50, FORMATS), FORMATS)])
    paper = Parameters(naive.random_items(rng, FORMATS), 0.2)
    whole, grids = replace(paper, style=0.0, composition=np.eye(1 + len(BLIND))[0]), grids_for(paper, sample)
    assert_allclose(posterior_of(whole, sample, grids).log_odds, posterior_of(paper, sample, grids).log_odds)


@pytest.mark.parametrize("is_whole", [False, True])
def test_the_gradient_matches_finite_differences(is_whole):
    _, sample, parameters = whole_survey(4)
    parameters = parameters if is_whole else Parameters(parameters.items, 0.2)
    objective = Objective(parameters, sample, grids_for(parameters, sample), Prior(0.1, 10, -1.0, 1.5))
    point = objective.point + 0.01
    steps = 1e-5 * np.eye(len(point))
    numeric = [(objective(point + h).value - objective(point - h).value) / 2e-5 for h in steps]
    assert_allclose(objective(point).gradient, numeric, atol=1e-4)


def test_information_is_the_expected_squared_score():
    items, theta = naive.random_items(np.random.default_rng(5), FORMATS), np.array([-2.0, 0.3, 1.5])
    for item, ours in enumerate(items.information(theta)):
        change = (
            naive.probabilities(items, item, theta + 1e-5) - naive.probabilities(items, item, theta - 1e-5)
        ) / 2e-5
        assert_allclose(ours, (change**2 / naive.probabilities(items, item, theta)).sum(axis=0), rtol=1e-6)


def test_block_solves_match_numpy():
    rng = np.random.default_rng(6)
    halves, vectors = rng.normal(size=(4, 5, 9)), rng.normal(size=(4, 5))
    blocks = halves @ halves.swapaxes(1, 2)
    assert_allclose(solve_blocks(blocks, vectors), np.linalg.solve(blocks, vectors[..., None])[..., 0])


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
