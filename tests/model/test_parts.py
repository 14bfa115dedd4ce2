"""What every registered latent class and source of evidence must satisfy, and that one module adds a class."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import personfit as pf
from personfit.model.classes import CLASSES
from personfit.model.classes.random import chance_table
from personfit.model.evidence import SOURCES
from personfit.model.objective import Objective, Prior
from personfit.model.posterior import grids_for
from personfit.model.responses import Questionnaire, Responses
from personfit.model.sample import sample_from
from personfit.model.sides import closed_forms, variants_of
from personfit.model.weighing import WeighingLoss
from personfit.schemas import schema_of
from personfit.screening.person import Person
from toy_class import Ends

PARTS = [*CLASSES, *SOURCES]
TINY_ITEMS = [0, 1, 2, 8, 9]


@pytest.fixture(scope="module")
def model(staff):
    return staff.judge.main_model


@pytest.fixture(scope="module")
def responses(staff):
    return staff.judge.responses("")[:60]


def part_of(model, name):
    return (model.parameters.classes | model.weighing.sources)[name]


def central_difference(function, point, direction):
    return (function(point + 1e-6 * direction) - function(point - 1e-6 * direction)) / 2e-6


def class_gradient(model, responses, name):
    """The analytic and the numeric derivative along a random change of this class's shares."""
    parameters = model.parameters
    sample = sample_from(responses)
    objective = Objective(parameters, sample, grids_for(parameters, sample), Prior(), closed_forms(parameters, sample))
    careless = parameters.classes[name].is_careless
    side = next(place for coordinates, place in objective.places if getattr(coordinates, "careless", None) == careless)
    direction = np.zeros(len(objective.point))
    variants = direction[side][variants_of(parameters.side(careless))[name]]
    variants[:] = np.random.default_rng(0).uniform(0.5, 1, len(variants))
    point = objective.point + 0.05 * direction
    return objective(point).gradient @ direction, central_difference(lambda at: objective(at).value, point, direction)


def source_gradient(model, responses, name):
    loss = WeighingLoss(model.weighing, responses, np.linspace(-20, 10, len(responses)))
    direction = np.zeros(len(loss.prior.mean))
    direction[:2] = 0.3
    direction[loss.places[list(model.weighing.sources).index(name)]] = 1
    point = loss.prior.mean + 0.1
    return loss(point)[1] @ direction, central_difference(lambda at: loss(at)[0], point, direction)


@pytest.mark.parametrize("name", PARTS)
def test_the_gradient_matches_finite_differences(model, responses, name):
    analytic, numeric = (class_gradient if name in CLASSES else source_gradient)(model, responses, name)
    assert abs(numeric) > 1e-3
    assert analytic == pytest.approx(numeric, rel=1e-4)


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_draws_answers_as_often_as_its_likelihood_says(model, name):
    """On five items of two scales, with every pattern listed."""
    latent = part_of(model, name)
    questionnaire = model.questionnaire
    patterns = np.array(list(product(range(5), repeat=len(TINY_ITEMS))), np.int8)
    codes = np.full((len(patterns), len(questionnaire)), -1, np.int8)
    codes[:, TINY_ITEMS] = patterns
    if latent.is_mechanical:  # these go by the order shown, so the five must follow one another
        questionnaire = Questionnaire.of_ratings(np.full(5, 5), [3, 2])
        codes = patterns
    chances = (
        np.exp(latent.log_ratios(Responses(questionnaire, codes))) * chance_table(np.full(5, 5), None)[:, 0].prod()
    )
    assert_allclose(chances.sum(axis=0), 1, atol=1e-6)

    variant = len(latent.shares) - 1
    drawn = latent.draw(questionnaire, variant, 6000, np.random.default_rng(0))
    drawn = drawn if latent.is_mechanical else drawn[:, TINY_ITEMS]
    counts = np.bincount(np.ravel_multi_index(drawn.T, [5] * 5), minlength=len(patterns))
    order = np.argsort(chances[:, variant], kind="stable")
    band = np.minimum(chances[order, variant].cumsum() * 20, 19).astype(int)
    expected = np.bincount(band, 6000 * chances[order, variant])
    observed = np.bincount(band, counts[order])
    assert ((observed - expected)[expected > 0] ** 2 / expected[expected > 0]).sum() < 45  # chi-square(19) at .001


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_draws_what_its_evidence_says(model, responses, name):
    """Among those with any given evidence, the odds of being careless are in proportion to its exponential."""
    source = part_of(model, name)
    many = responses[np.zeros(40_000, int)]
    is_careless = np.arange(len(many)) % 2 == 0
    evidence = source.terms(source.observed(source.draw(many, is_careless, np.random.default_rng(0)))).evidence
    high = evidence > np.quantile(evidence, 0.3) + 0.5
    offset = np.log(np.exp(evidence[~is_careless]).mean())
    assert 0.1 < high.mean() < 0.9
    assert is_careless[high].mean() == pytest.approx(expit(evidence[high] - offset).mean(), abs=0.02)


@pytest.mark.parametrize("name", PARTS)
def test_a_part_comes_back_from_storage(model, responses, name):
    part = part_of(model, name)
    schema = schema_of(type(part))
    again = schema.validate_json(schema.dump_json(part))
    assert again.suits(model.questionnaire)
    if name in CLASSES:
        assert np.array_equal(again.shares, part.shares)
        assert np.array_equal(again.log_ratios(responses), part.log_ratios(responses))
    else:
        assert np.array_equal(again.terms(again.observed(responses)), part.terms(part.observed(responses)))


def test_a_calibration_pins_its_model(staff, monkeypatch):
    stored = pf.calibration_of(staff).to_json().encode()
    monkeypatch.setitem(CLASSES, Ends.name, Ends)
    monkeypatch.setattr("personfit.model.weighing.LONG_TRUST", 9.0)
    monkeypatch.setattr("personfit.model.classes.steady.BELLS", None)
    monkeypatch.setattr("personfit.model.sides.EQUAL_PART", 0.9)
    again = pf.score(staff.survey.table.frame, pf.Calibration.from_json(stored, "saved"))
    assert_allclose(again.log_odds, staff.log_odds, atol=1e-9)


def test_one_module_adds_a_class_that_is_fitted_saved_scored_and_explained(monkeypatch, tmp_path):
    monkeypatch.setitem(CLASSES, Ends.name, Ends)
    simulated = pf.simulate(400, scales=3, reverse=2)
    simulated.answers.iloc[:40] = np.random.default_rng(0).choice([1, 5], (40, 24))
    result = pf.screen(simulated.survey)
    assert result.judge.main_model.parameters.class_shares["ends"] == pytest.approx(0.1, abs=0.02)

    pf.calibration_of(result).save(tmp_path / "wave.json")
    later = pf.score(replace(simulated, answers=simulated.answers[:45]).table, tmp_path / "wave.json")
    assert (later.persons["verdict"] == "aberrant").tolist() == [True] * 40 + [False] * 5
    assert later.persons["pattern"][0] == "ends"
    assert Person(later, 0).reason(later.zone).startswith("The answers are tossed between the ends")
