"""What an analysis makes of a file's columns, and what it says when it cannot be computed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import personfit as pf
from personfit.results.analyses.analyses import Analyses, analyse
from personfit.results.outcome import Outcome
from personfit.survey.settings import parse_settings, settings_of

N = 300
WORDS = ["never", "rarely", "sometimes", "often", "always"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    table = pf.simulate(N, careless=0.1, seed=1).table
    x = rng.normal(size=N)
    rows = np.arange(N)
    columns = {
        "x": x,
        "y": x + rng.normal(size=N),
        "twice": 2 * x + 1,
        "one": 1,
        "high": (x > 0) * 1,
        "bought": np.where(x + rng.normal(size=N) > 0, "yes", "no"),
        "rare": np.where((rows < 20) & (x > 0), "a", "b"),
        "comment": [f"remark {row}" for row in rows],
        "colour": np.resize(["red", "Green", "blue", "RED"], N),
        "region": np.resize([1, 2, 3], N),
        "age": np.where(rows < 5, -99, rng.integers(5, 70, N)),
        "sex": np.where(rows < 4, 9, rows % 2 + 1),
        "income": np.where(rows == 7, "lots", rows.astype(str)),
        "rushed": (rows % 10 == 0) * 1,
        "only_rushed": (rows == 10) * 1,
        "kind": np.where(rows == 10, "other", np.resize(["m", "f", "f"], N)),
        "stratum": np.where(rows == 0, "alone", "rest"),
        "email": [f"p{row}@example.org" for row in rows],
        "w": 10.0,
        "w1": 10.0 * (rows % 2) * 2,
        "w2": 10.0 * (1 - rows % 2) * 2,
        "f1": 1.5,
        "f2": 0.5,
        "i01": [WORDS[code - 1] for code in table["i01"]],
    }
    return table.assign(**columns)


@pytest.fixture(scope="module")
def result(table):
    items = [f"i0{item}" for item in range(1, 9)]
    categories = dict.fromkeys(items, (1, 2, 3, 4, 5)) | {"i01": WORDS}
    settings = {
        "id": "id",
        "weight": "w",
        "missing": [9],
        "scales": {"liking": {"items": items, "categories": categories}},
        "plan": {"rushed": {"column": "rushed", "one_of": [1]}, "verdict": "aberrant"},
    }
    return pf.screen(pf.read(table, settings), "paper")


def one(result, **stated):
    return analyse(result, {"main": stated})["main"]


def test_the_table_has_every_choice_and_its_change(result, table):
    found = analyse(result, {"main": {"outcome": "y", "predictors": ["liking", "bought"]}}).table
    assert list(found) == ["analysis", "term", "sample", "estimate", "se", "low", "high"]
    assert found["term"].unique().tolist() == ["(intercept)", "liking", "bought"]
    choices = ["only rushed", "only verdict", "kept", "kept without undecided", "weighted"]
    slopes = found.query("term == 'bought'").set_index("sample")["estimate"]
    assert slopes.index.tolist() == ["everyone", *choices, *(f"{choice} minus everyone" for choice in choices)]
    persons = result.persons
    weights = {
        "everyone": np.ones(N),
        "only rushed": table["rushed"] == 0,
        "only verdict": persons["verdict"] != "aberrant",
        "kept": persons["removed_by"] == "",
        "kept without undecided": (table["rushed"] == 0) & (persons["verdict"] == "typical"),
        "weighted": 1 - persons["posterior"],
    }
    matrix = np.column_stack([np.ones(N), result.scale_scores["liking"], table["bought"] == "yes"])
    for sample, weight in weights.items():
        root = np.sqrt(np.asarray(weight, float))
        assert slopes[sample] == pytest.approx(np.linalg.lstsq(matrix * root[:, None], table["y"] * root)[0][2])
    assert slopes["kept minus everyone"] == pytest.approx(slopes["kept"] - slopes["everyone"])


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"outcome": "y", "predictors": ["x", "one"]}, "'one' is constant"),
        ({"outcome": "one", "predictors": ["x"], "kind": "correlation"}, "'one' is constant"),
        ({"outcome": "y", "predictors": ["x", "age", "twice"]}, "'x' and 'twice' are collinear"),
        ({"outcome": "y", "predictors": ["y"]}, "'y' is named twice"),
        ({"outcome": "comment", "predictors": ["x"]}, "'comment' holds 300 different texts"),
        ({"outcome": "colour", "predictors": ["x"]}, "outcome 'colour' holds text"),
        ({"outcome": "income"}, "the text 'lots' in row 8"),
        ({"outcome": "high", "predictors": ["x", "age"]}, "separated perfectly by 'x'"),
        ({"outcome": "high", "predictors": ["rare", "age"]}, "separated perfectly by 'rare'"),
        ({"outcome": "region", "predictors": ["x"], "kind": "logistic"}, "exactly two values"),
        ({"outcome": "y", "predictors": ["likeing"]}, "Did you mean 'liking'"),
        ({"outcome": "y", "predictors": ["x + __import__('os')"]}, "no column or scale"),
        ({"outcome": "y", "predictors": ["email"]}, "identifies respondents"),
        ({"outcome": "y", "kind": "groups"}, "exactly one predictor"),
        ({"outcome": "y", "predictors": ["liking"], "kind": "groups"}, "form no groups"),
        ({"outcome": "y", "predictors": ["colour"], "reference": {"colour": "pink"}}, "no group 'pink'"),
        ({"outcome": ["x", "y"], "predictors": [["age", "twice", "sex"]]}, "differ in length"),
        ({"outcome": "y", "predictor": "x"}, "Did you mean 'predictors'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_analysis_that_cannot_be_computed_says_why(result, stated, message):
    with pytest.raises(pf.InputError, match=message):
        one(result, **stated)


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"stratum": "stratum"}, "only one respondent in stratum 'alone'"),
        ({"replicate_weights": "w*"}, "Say how the replicate weights were made"),
        ({"replicate_weights": "v*", "fay": 0.5}, r"no column 'v\*'"),
        ({"replicate_weights": "f*", "fay": 0.5}, "do not add up"),
        ({"replicate_weights": ["w1", "age"], "fay": 0.5}, "'age' has '-99' in row 1"),
        ({"fay": 0.5}, "names none"),
        ({"jackknife_zone": "region"}, "both its zones and their halves"),
        ({"jackknife_zone": "region", "jackknife_half": "colour"}, "must hold two values"),
        ({"strata": "region"}, "Did you mean 'stratum'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_design_that_gives_no_standard_error_says_why(result, design, message):
    with pytest.raises(pf.InputError, match=message):
        analyse(result, {"main": {"outcome": "y"}}, **design)


def test_a_choice_without_an_estimate_is_a_note_and_the_others_stand(result):
    analysis = one(result, outcome="y", predictors=["only_rushed"])
    assert "kept" not in analysis.titles
    assert any(note.startswith("Your plan: no estimate. 'only_rushed' is constant") for note in analysis.notes)
    assert analysis.table.notna().all(axis=None)


def test_a_group_that_the_plan_empties_costs_only_its_own_term(result):
    analysis = one(result, outcome="y", predictors=["kind"])
    assert "kept" in analysis.of("kind: m").index
    assert "kept" not in analysis.of("kind: other").index
    assert "fewer than 10 respondents have 'other'" in " ".join(analysis.notes)


def test_a_code_for_no_answer_is_missing_only_where_it_can_be_no_value(result, table):
    assert (table["age"] == 9).any()
    for column, known in (("age", table["age"] != -99), ("sex", table["sex"] != 9)):
        analysis = one(result, outcome=column)
        assert analysis.table.loc[(column, "everyone"), "estimate"] == pytest.approx(table.loc[known, column].mean())
        assert "is read as no answer" in analysis.notes[0]
    assert one(result, outcome="income", missing=["lots"]).table["n"].iloc[0] == N - 1


def test_groups_ignore_case_and_follow_the_reference(result, table):
    shares = one(result, outcome="colour").table.xs("everyone", level="sample")["estimate"]
    assert shares.to_dict() == pytest.approx({"colour: blue": 0.25, "colour: Green": 0.25, "colour: red": 0.5})
    means = table.groupby("region")["y"].mean()
    slopes = one(result, outcome="y", predictors=["region"], reference={"region": 2}).table["estimate"]
    assert slopes["region: 3", "everyone"] == pytest.approx(means[3] - means[2])
    for_yes, for_no = (one(result, outcome="bought", predictors=["x"], reference={"bought": r}) for r in ("no", "yes"))
    assert for_yes.kind == "logistic"
    assert for_yes.table.loc[("x", "everyone"), "low"] > 0
    assert_allclose(for_no.table["estimate"], -for_yes.table["estimate"], atol=1e-8)


def test_a_worded_item_is_numbered_in_its_scales_order(result, table):
    mean = one(result, outcome="i01").table.loc[("i01", "everyone"), "estimate"]
    assert mean == pytest.approx(table["i01"].map(WORDS.index).mean() + 1)


def test_rows_that_are_no_respondents_are_in_no_sample(table):
    settings = pf.simulate(N).settings.to_dict() | {"exclude": {"rushed": [1]}}
    result = pf.screen(
        pf.read(table.assign(i01=table["i02"].sample(frac=1, random_state=0).to_numpy()), settings), "paper"
    )
    row = one(result, outcome="y").table.loc[("y", "everyone")]
    assert_allclose(row[["n", "estimate", "se"]], table.query("rushed == 0")["y"].agg(["count", "mean", "sem"]))


def test_the_curve_passes_through_the_plan_at_its_cutoff(result):
    settings = replace(
        result.survey.settings, analyses=settings_of({"analyses": {"a": {"outcome": "liking"}}}).analyses
    )
    analyses = Analyses(Outcome(result, result.zone, stated=settings))
    curve = analyses.across_cutoffs(settings.analyses["a"]).loc["liking"]
    pd.testing.assert_series_equal(curve.loc[0.8], analyses["a"].of("liking").loc["kept"], check_names=False)
    assert curve["n"].is_monotonic_increasing
    assert curve["n"].iloc[0] < curve["n"].iloc[-1]


def test_analyses_and_design_are_stored_whole_and_change_no_fit(result):
    stated = {"outcome": ["x", "y"], "predictors": ["region", ["age", "sex"]], "reference": {"region": 2}, "missing": 7}
    changes = settings_of({"analyses": {"a": stated}, "replicate_weights": "w*", "fay": 0.5})
    settings = replace(result.survey.settings, analyses=changes.analyses, replicate_weights=("w*",), fay=0.5)
    assert parse_settings(settings.to_toml().encode()) == settings
    assert replace(result.survey, settings=settings).digest == result.survey.digest
