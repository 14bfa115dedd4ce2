import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from cases import fitted
from personfit.dashboard.study_views import FIGURES
from personfit.model.mixture import fit_pair
from personfit.screening.accuracy import adjusted_rand, matthews, roc
from personfit.study import planning, published, summaries
from personfit.study.design import PAPER, Condition, Design, coefficients_of, draw
from personfit.study.effects import effect_sizes
from personfit.study.runner import in_order, remaining_batches

SMALL = Design(prevalence=(0.0, 0.2), n=(1000,), loading=(0.7,))


def study(design, replications, workers=1):
    return in_order([row for batch in remaining_batches(design, replications, [], workers) for row in batch])


@pytest.fixture(scope="module")
def rows():
    return study(SMALL, 12)


def test_table_1_comes_out_as_published(rows):
    table = summaries.table_1(SMALL, rows).drop(columns=["loading", "prevalence"])
    assert_allclose(table.xs("GRM, here", level=1), table.xs("GRM, paper", level=1), atol=0.12)
    assert_allclose(table.loc["modal", "true"], [1.78, -4.41, 0, 4.41, 0.04, 0.5, 0.96], atol=0.01)


def test_the_outcomes_and_figures_are_computed(rows):
    outcomes = published.beside_the_paper(SMALL, rows)["here"]
    assert outcomes["Slope bias, GRM"] < -0.15
    assert abs(outcomes["Slope bias, mixture"]) < 0.02
    assert outcomes["Flagged in clean data, traditional at 5% false alarms"] == pytest.approx(0.05, abs=0.005)
    assert outcomes["Flagged in clean data, traditional at 6% false alarms"] == pytest.approx(0.06, abs=0.005)
    assert all(len(figure(rows).data) and figure(rows).to_dict() for figure in FIGURES.values())


def test_only_the_papers_conditions_are_set_against_its_figures(rows):
    assert published.beside_the_paper(SMALL, rows)["paper"].isna().all()
    assert effect_sizes(SMALL, rows)["paper's single"].isna().all()
    assert "In the 3 conditions run here" in published.headline(SMALL, rows)

    # All of the paper's conditions, unevenly often, and one that is not the paper's.
    whole = pd.DataFrame([*PAPER.conditions, *[PAPER.conditions[-1]] * 9, PAPER.conditions[-1]._replace(n=200)])
    whole = whole.assign(**rows.iloc[-1].drop(list(whole)))
    whole["slope_bias_grm"] = np.where(whole.index < 35, -0.1, -0.34)
    line = published.beside_the_paper(PAPER, whole).loc["Slope bias, GRM"]
    assert line[["here", "paper", "conditions"]].tolist() == pytest.approx([-0.11, -0.13, 24])
    assert published.beside_the_paper(replace(PAPER, items=9), whole)["paper"].isna().all()


def test_hamming_distances_match_comparing_every_pair(rows):
    row = rows.iloc[-1]
    truth, codes, _ = draw(SMALL, Condition(0.2, 1000, 0.7, row["shape"]), row["replication"])
    flagged = fit_pair(codes, truth.n_categories).log_odds > 0
    distances = (codes[flagged, None] != codes[~flagged]).sum(axis=2)
    assert row["one_change_flagged"] == pytest.approx(np.mean(distances.min(axis=1) == 1))
    assert row["one_change_passed"] == pytest.approx(np.mean(distances.min(axis=0) == 1))
    assert row["distance_flagged"] == np.median(distances.min(axis=1))


def test_effect_sizes_match_least_squares(rows):
    design = pd.get_dummies(rows["shape"]).to_numpy(float)
    residual = np.linalg.lstsq(design, rows["loading_bias_grm"])[1][0]
    ours = effect_sizes(SMALL, rows).set_index(["outcome", "factor"]).loc["GRM's loading bias", "shape"]
    assert ours["single"] == pytest.approx(100 * (1 - residual / (rows["loading_bias_grm"].var(ddof=0) * len(rows))))


def test_agreement_measures_match_their_definitions():
    rng = np.random.default_rng(0)
    truth = rng.random(60) < 0.3
    score = (truth + rng.normal(size=60)).round()
    flagged, pairs = score > 0, np.triu_indices(60, 1)
    assert matthews(flagged, truth) == pytest.approx(np.corrcoef(flagged, truth)[0, 1])
    assert roc(score, truth)[2] == pytest.approx((np.sign(score[truth, None] - score[~truth]).mean() + 1) / 2)
    a, b = (np.equal.outer(sides, sides)[pairs] for sides in (flagged, truth))
    assert adjusted_rand(flagged, truth) == pytest.approx(
        (np.mean(a & b) - a.mean() * b.mean()) / ((a.mean() + b.mean()) / 2 - a.mean() * b.mean())
    )


@pytest.mark.skipif(os.name == "nt", reason="needs a Ctrl-C signal")
def test_an_interrupted_study_resumes_to_the_same_rows_with_any_workers(run, tmp_path):
    arguments = [
        "study",
        "--n",
        "200",
        "--shape",
        "modal",
        "--loading",
        "0.7",
        "--prevalence",
        "0.1",
        "--out",
        str(tmp_path),
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "personfit", *arguments, "--replications", "100000", "--workers", "2"],
        stderr=subprocess.PIPE,
        text=True,
    )
    while not (tmp_path / "replications.csv").exists() and process.poll() is None:
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1].strip(), process.returncode) == ("Interrupted.", 130)

    total = len(pd.read_csv(tmp_path / "replications.csv")) + 5
    assert run(*arguments, "--replications", total, "--workers", 1).exit_code == 0
    resumed = pd.read_csv(tmp_path / "replications.csv", engine="pyarrow")
    assert resumed["replication"].tolist() == list(range(total))
    pd.testing.assert_frame_equal(
        resumed.head(7), study(Design((0.1,), (200,), (0.7,), ("modal",)), 7), check_exact=True
    )
    assert "another study" in run(*arguments, "--items", 5).stderr


def test_a_fitted_scale_can_be_the_truth():
    rows = study(Design((0.1,), (2000,), truth=coefficients_of(fitted("mixed").mixture.items)), 4)
    assert rows["estimated_prevalence"].mean() == pytest.approx(0.1, abs=0.02)


def test_more_items_and_reversed_ones_catch_more():
    rates = planning.Planner(fitted("clean").grm.items).at([4, 8, 24]).set_index(["pattern", "items", "reversed"])
    assert rates["hit_rate"]["random", 24, 0] > rates["hit_rate"]["random", 4, 0] + 0.3
    assert rates["hit_rate"]["one-sided", 8, 4] > rates["hit_rate"]["one-sided", 8, 0] + 0.3


@pytest.mark.parametrize("needed", [3, 17, 20, 47])
def test_the_planner_names_the_shortest_scale_of_any_length(needed, monkeypatch):
    def simulated(planner, length, share):
        rates = {"pattern": ["random", "midpoint"], "hit_rate": [0.8 + (length - needed) / 1000, 0.1]}
        return pd.DataFrame(rates).assign(items=length, reversed=round(share * length))

    monkeypatch.setattr(planning.Planner, "_simulate", simulated)
    rates = planning.Planner(fitted("clean").grm.items).hit_rates(0.8)
    headline = planning.headline(planning.shortest_scales(rates, 0.8), 0.8)
    assert f"'random' answering takes {needed} such items" in headline
    assert "of 'midpoint' answering" in headline
    assert planning.headline(planning.shortest_scales(rates, 0.99), 0.99).startswith("No single scale")
