"""A chart shows everything, or says what it leaves out."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cases import fitted
from personfit.charts import grids, indices, models
from personfit.charts.theme import data_of, distinct_labels, omission_of
from personfit.diagnostics import comparison, pairs
from personfit.wording import change, number

STEM = "How well does each of these sentences describe you? "


@given(st.lists(st.text("ab ", max_size=60), min_size=2, max_size=6), st.integers(8, 40))
def test_shortened_labels_differ_where_the_labels_do(endings, width):
    labels = [" ".join(f"{STEM}[{ending}] Choose one.".split()) for ending in endings]
    assert len(set(distinct_labels(labels, width))) == len(set(labels))


def test_items_with_one_stem_get_a_title_each():
    titles = [f"{STEM}[{word}]" for word in ("calm", "tidy", "shy", "bold", "kind", "open", "warm", "warm")]
    chart = grids.item_information(comparison.item_information(comparison.models_of(fitted("modal"))), titles)
    assert chart.data["item"].nunique() == 8


def test_a_page_of_items_is_that_part_of_the_whole():
    fit = fitted("modal")
    estimates = comparison.estimates(comparison.models_of(fit), "slopes")
    page = data_of(models.parameters(estimates, fit.scale.items, "Slope", slice(5, 8))).query("series == 'GRM'")
    assert page.set_index("y")["Slope"].to_dict() == pytest.approx(fit.grm.slopes.iloc[5:].to_dict())


def test_a_rare_long_run_is_drawn_at_its_length():
    runs = np.r_[np.tile([2.0, 3.0, 4.0], 700), 25]
    bars = data_of(indices.distribution(runs, np.zeros(len(runs), int), "longstring", 6)).query("Respondents > 0")
    assert bars["Longest run"].tolist() == [2, 3, 4, 25]


def test_an_end_bar_says_how_far_it_reaches():
    values = np.r_[np.linspace(0, 2, 2000), 40.5]
    assert "up to 40.50" in omission_of(indices.distribution(values, np.zeros(len(values), int), "outfit", 1.5))


def test_bells_scatter_counts_whom_it_cannot_show():
    persons = pd.DataFrame({"rasch_fit": [4.0, 0, 0, 0], "slope": [-0.1, 1, np.nan, 30]})
    chart = indices.slope_against_fit(persons, {"aberrant": np.array([0]), "typical": np.arange(1, 4)})
    assert len(data_of(chart)) == 3
    assert omission_of(chart).count("1 typical") == 2


def test_the_overview_keeps_the_worst_items_and_says_so():
    fit = fitted("modal")
    misfit = pairs.all_pairs(fit, pairs.paper_models(fit))
    shown = pairs.among_the_worst(misfit, "GRM", 3)
    assert pairs.item_misfit(misfit)["GRM"].idxmax() in {*shown["first"], *shown["second"]}
    assert "Of 8 items, these are the 3" in omission_of(grids.pair_overview(shown, fit.scale.items, "GRM", "Mixture"))


def test_numbers_have_no_minus_zero_and_no_nan():
    assert [number(-0.004), number(np.nan), change(-0.0004), change(0.0004), change(0.02)] == [
        "0.00",
        "–",
        "0%",
        "0%",
        "+2%",
    ]


def test_a_lone_group_is_counted_without_its_name():
    persons = pd.DataFrame({"rasch_fit": [0.0, 1.0, np.nan], "slope": [1.0, 0.5, 1.0]})
    chart = indices.slope_against_fit(persons, {"everybody": np.arange(3)})
    assert omission_of(chart).endswith("without a point: 1.")
