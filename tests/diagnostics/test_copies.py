"""Copies are found, and chance matches are not. The items are the true ones, so nothing is fitted."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import personfit as pf
from personfit.diagnostics import copies
from personfit.diagnostics.surprise import NATS_PER_STEP, surprise_of
from personfit.study.fieldwork import with_changes
from personfit.survey.repeats import ALONE


def answers(n, **design):
    simulated = pf.simulate(n, **design)
    return simulated.survey.codes.copy(), list(simulated.items.values())


def found_in(codes, scales, persons=None):
    surprise = surprise_of(codes, scales, np.arange(codes.shape[1]))
    persons = np.full(len(codes), ALONE) if persons is None else persons
    return copies.find_copies(codes, surprise, persons, np.ones(len(codes), bool))


@pytest.mark.kernel
def test_the_forecast_is_a_probability_over_all_patterns():
    """The bound on false links rests on this."""
    scales = answers(5, scales=2, items=2, categories=3)[1]
    patterns = np.array(list(product(range(3), repeat=4)), np.int8)
    nats = surprise_of(patterns, scales, np.array([0, 2, 1, 3])).sum(axis=1) * NATS_PER_STEP
    assert np.exp(-nats).sum() == pytest.approx(1, abs=0.02)


@pytest.mark.kernel
def test_a_copy_is_linked_to_its_first_row_unless_both_are_one_person():
    codes, scales = answers(6, scales=4)
    codes[[3, 5]] = codes[1]
    ids = np.array(["a", "", "c", "d", "e", "f"], object)
    assert found_in(codes, scales).copy_of(ids).tolist() == ["", "row 2", "", "row 2", "", "row 2"]
    assert not found_in(codes, scales, np.array([0, 1, 2, 1, 3, 1])).sets


@pytest.mark.parametrize("missing", [0, 0.3])
def test_near_copies_are_found(missing):
    codes, scales = answers(3000, scales=7, items=10, categories=4, missing=missing)
    codes[-200:] = with_changes(codes[:200], 0.08, 4, np.random.default_rng(0))
    first = found_in(codes, scales).first
    assert np.mean(first[-200:] == np.arange(200)) > 0.95
    assert (first[200:-200] == ALONE).all()


def test_sorting_finds_what_comparing_all_pairs_finds():
    codes, scales = answers(300, scales=5)
    rng = np.random.default_rng(1)
    codes[-60:] = with_changes(codes[rng.integers(20, size=60)], 0.1, 5, rng)
    surprise = surprise_of(codes, scales, np.arange(40))
    needed = np.log(2 * 300 / copies.FALSE_LINKS)
    linked = [[copies._evidence(codes, surprise, a, b) > needed for a in range(300)] for b in range(300)]
    labels = connected_components(np.array(linked))[1]
    expected = {frozenset(np.flatnonzero(labels == label)) for label in np.flatnonzero(np.bincount(labels) > 1)}
    assert set(map(frozenset, found_in(codes, scales).sets)) == expected
    assert len(expected) > 15


@pytest.mark.parametrize(
    "design",
    [
        {"n": 20_000, "scales": 2, "items": 6},
        {"n": 4000, "scales": 6, "shape": "floor", "loading": 0.8, "correlation": 0.7, "style_sd": 0.4},
        {"n": 3000, "scales": 6, "reverse": 2, "careless": {"straight line": 0.3, "midpoint": 0.2}},
    ],
)
def test_short_scales_floors_and_straight_lines_are_no_copies(design):
    assert found_in(*answers(**design)).in_a_set.mean() <= 0.002


@pytest.mark.parametrize("cycle", [[3], [0, 4], [1, 2], [0, 1, 2, 3, 4, 3, 2, 1], [0, 1, 2, 3, 4]])
def test_lines_and_zigzags_are_no_copies_however_long(cycle):
    codes, scales = answers(300, scales=40, reverse=2)
    codes[:10] = np.resize(cycle, 320)
    assert not found_in(codes, scales).sets


def test_a_crowd_at_the_floor_of_reversed_items_is_honest():
    simulated = pf.simulate(600, scales=8, categories=4, shape="floor", reverse=2, loading=0.85, correlation=0.7)
    table = simulated.table
    table.iloc[:200, 1:] = np.tile([1, 1, 4, 1, 1, 1, 4, 1], (200, 8))
    assert not pf.screen(pf.read(table, simulated.settings), starts=1).copies.sets


@pytest.mark.parametrize("n", [30, 250])
def test_one_record_that_replaces_many_is_one_set_even_if_it_bends_the_items(n):
    simulated = pf.simulate(600, scales=5, items=5, categories=6, loading=0.6)
    table = simulated.table
    table.iloc[:n, 1:] = table.iloc[[400] * n, 1:].to_numpy()
    persons = pf.screen(pf.read(table, simulated.settings), starts=1).persons
    assert persons.index[persons["copy_of"] == "1"].tolist() == [*range(n), 400]
    assert (persons["copy_of"] != "").sum() == n + 1
    assert "copies" not in set(persons["removed_by"])
