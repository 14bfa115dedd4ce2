"""What the tables and sentences about persons say."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import personfit as pf
from cases import fitted
from personfit.diagnostics import pairs
from personfit.diagnostics.reliability import PersonReliability
from personfit.reporting.sentences import overlap_sentence
from personfit.screening.accuracy import label_columns, roc_curves
from personfit.simulation import draw_mixture


def guttman_like_test(rng):
    """A small, wide test: some items are passed by all and others by none."""
    ability = rng.normal(0, 2, (35, 1))
    right = rng.random((35, 18)) < expit(ability - np.linspace(-9, 9, 18))
    return pd.DataFrame(right.astype(int)).add_prefix("item")


def screened(table):
    return pf.screen(pf.read(table, {"scales": {"test": {"items": list(table), "categories": [0, 1]}}}))


def test_the_person_tables_share_the_index_that_was_read():
    simulated = pf.simulate(150, scales=2, careless=0.2)
    in_order, shuffled = (
        pf.screen(pf.read(table, simulated.settings), "paper", starts=1)
        for table in (simulated.table, simulated.table.sample(frac=1, random_state=0))
    )
    tables = [
        lambda result: result.indices.values,
        lambda result: result.indices.flags(result.indices.rules),
        lambda result: result.indices.suspicion(),
        lambda result: result.reliability("scale_1").persons,
    ]
    for table_of in tables:
        assert table_of(shuffled).index.equals(shuffled.persons.index)
        pd.testing.assert_frame_equal(
            table_of(shuffled).sort_index(), table_of(in_order), atol=1e-6, check_index_type=False
        )


@pytest.mark.parametrize("seed", range(2))
def test_a_small_sample_gets_cutoffs_of_a_sane_size(seed):
    table = screened(guttman_like_test(np.random.default_rng(seed))).indices.table
    assert table["cutoff"].abs().max() < 100


def test_the_headline_counts_the_indices_that_flag():
    overlap = pd.DataFrame(
        {"both": 0, "index only": [2, 0, 0], "verdict only": 0, "agreement": 0.0}, ["lz", "u3", "ht"]
    )
    assert overlap_sentence(overlap) == "Nobody is aberrant, yet 1 of the 3 indices flags somebody."


@pytest.mark.parametrize("reach", [0.5, 2, 7])
def test_no_misfit_is_described_as_fitting(reach):
    rng = np.random.default_rng(0)
    chances = expit(rng.normal(size=(300, 1)) - np.linspace(-reach, reach, 20))
    chances[:60] = (chances[:60] + np.linspace(0, 1, 60)[:, None] * rng.random(20)) / 2
    scale = pf.fit((rng.random(chances.shape) < chances).astype(int), starts=1).scale
    bell = PersonReliability(scale, np.zeros(20, bool), pd.RangeIndex(300))
    is_called_well = np.array(["about where they should" in bell.describe(row) for row in range(300)])
    persons = bell.persons
    is_odd = (
        (persons["point_biserial"] <= 0) | (persons["outfit"] > 2) | (persons[["rasch_fit", "infit_t"]] > 2).any(axis=1)
    )
    assert is_odd.any()
    assert not is_called_well[is_odd].any()
    assert is_called_well.mean() > 0.5


def test_pairs_match_counting_and_simulating():
    fit = fitted("mixed")
    pair = pairs.ItemPair(fit, 0, 5)
    codes = fit.scale.codes[(fit.scale.codes[:, [0, 5]] >= 0).all(axis=1)]
    assert pair.observed().tolist() == pd.crosstab(codes[:, 0], codes[:, 5]).to_numpy().tolist()
    models = pairs.paper_models(fit)
    drawn = pairs.DrawnPairs(
        draw_mixture(fit.mixture.parameters, 100_000, np.random.default_rng(0)), fit.scale.n_categories
    )
    assert drawn.with_item(0)[5] == pytest.approx(models["Mixture"].with_item(0)[5], abs=0.004)
    of_all = pairs.all_pairs(fit, models).set_index(["first", "second"]).loc[0, 5]
    assert of_all["GRM"] == pytest.approx(pairs.g_squared(pair.observed(), pair.expected(models["GRM"])))


def test_a_label_is_offered_only_if_the_assessed_have_both_its_values():
    simulated = pf.simulate(120, careless=0.2)
    table = simulated.table.assign(careless=simulated.truth["careless"].astype(int), began=["no"] * 10 + ["yes"] * 110)
    table.loc[:9, list(simulated.answers)] = None
    result = pf.screen(pf.read(table.set_axis(table.index[::-1]), simulated.settings), "paper", starts=1)
    labels = label_columns(result.survey, result.assessed)
    assert list(labels) == ["careless"]
    _, _, area = roc_curves(result.indices.suspicion(), labels["careless"], 1, result.assessed)["Verdict"]
    assert area > 0.85
