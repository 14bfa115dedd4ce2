from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

import personfit as pf
from cases import GRM_CASES, reference


@cache
def screened(name):
    case = reference(name)
    scales = case.model.get("scales", {"scale": case.model["items"]})
    reverse = case.model.get("reversed", [])
    settings = {
        scale: {
            "items": items,
            "categories": {i: case.categories[i] for i in items},
            "reverse": [i for i in items if i in reverse],
        }
        for scale, items in scales.items()
    }
    table = case.answers if case.weights is None else case.answers.assign(weight=case.weights)
    return pf.screen(pf.read(table, {"scales": settings, "weight": "" if case.weights is None else "weight"}), "paper")


def assert_columns(ours, name, pairs, atol):
    theirs = reference(name).persons
    for column, source in pairs.items():
        assert_allclose(ours[column], theirs[source], atol=atol, rtol=0, err_msg=column)


@pytest.mark.parametrize("name", GRM_CASES)
def test_rating_scale_indices_match_perfit_mirt_and_aberrance(name):
    ours = screened(name).indices.values
    assert_columns(ours, name, {"lz": "lz"}, 2e-3)
    if name != "mixed":
        assert_columns(ours, name, {"lz_star": "lzstar"}, 2e-3)
        assert_columns(ours, name, {"guttman": "gpoly", "guttman_normed": "gnormed_poly", "u3": "u3poly"}, 1e-4)


def test_survey_indices_match_careless():
    pairs = {
        "longstring": "longstring_max",
        "longstring_mean": "longstring_avg",
        "variability": "irv",
        "mahalanobis": "mahad_d2",
    }
    pairs |= {
        "even_odd": "evenodd",
        "synonyms": "psychsyn",
        "person_total": "person_total",
        "person_total_keyed": "person_total_keyed",
    }
    assert_columns(screened("survey").indices.values, "survey", pairs, 1e-6)


def test_rasch_fit_matches_tam():
    ours, jml = screened("rasch").reliability("scale"), reference("rasch").model["jml"]
    assert_allclose(ours.items["difficulty"], jml["difficulties"], atol=1e-4)
    assert_allclose(ours.items["se"], jml["se_difficulties"], atol=1e-4)
    same = ["score", "ability", "ability_se", "infit", "infit_t", "outfit", "outfit_t", "outfit_trimmed", "lz"]
    assert_columns(
        ours.persons, "rasch", {**{name: name for name in same}, "lz_star": "lzstar", "point_biserial": "r_pbis"}, 1e-4
    )


def test_right_wrong_indices_match_perfit():
    assert_columns(screened("rasch").indices.values, "rasch", {"guttman": "g", "u3": "u3", "ht": "ht"}, 1e-4)


def test_bells_t_follows_its_definition():
    analysis, answers = screened("rasch").reliability("scale"), reference("rasch").codes[0]
    gap = analysis.rasch.ability[0] - analysis.rasch.difficulty
    p = 1 / (1 + np.exp(-gap))
    t = np.log(np.mean((answers - p) ** 2 / (p * (1 - p)))) / np.sqrt(np.sum(1 / (p * (1 - p)) - 4) / 40**2)
    assert analysis.persons["rasch_fit"][0] == pytest.approx(t)
