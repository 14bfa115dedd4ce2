"""Each lesson's claims, held against its experiment."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from personfit.dashboard.lab import CONTROLS
from personfit.dashboard.lab_views import VIEWS
from personfit.diagnostics.pairs import ItemPair
from personfit.study.lab import Experiment, Scenario
from personfit.study.lessons import LESSONS, TOUR_MINUTES
from personfit.verdict.verdicts import GrayZone


def lesson(title, **changes):
    return Experiment(replace(LESSONS[title].scenario, **changes))


def tally(title, **changes):
    return lesson(title, **changes).tally(GrayZone())


def test_every_lesson_starts_where_the_controls_can_stand():
    assert TOUR_MINUTES == 45
    for taught in LESSONS.values():
        assert taught.view in VIEWS
        assert set(taught.controls) <= set(CONTROLS)
        assert all(getattr(taught.scenario, name) in control.options for name, control in CONTROLS.items())


def test_sliders_keep_the_random_draws():
    few, many = (Experiment(Scenario(prevalence=share)).simulated for share in (0.1, 0.2))
    same = few.truth["careless"] == many.truth["careless"]
    assert (many.truth["careless"] >= few.truth["careless"]).all()
    assert few.answers[same].equals(many.answers[same])
    assert Experiment(Scenario(items=12, prevalence=0.1)).simulated.answers.iloc[:, :8].equals(few.answers)


@pytest.mark.parametrize("n", [4000, 10000])
def test_the_grm_is_biased_in_any_sample_and_halves_the_information(n):
    models = lesson("Calibration bias", n=n).models(revealed=True)
    assert models["GRM"].mean_slope < 0.8 * models["Truth"].mean_slope < 0.9 * models["Mixture"].mean_slope
    theta = np.linspace(-2, 2, 9)
    assert np.mean(models["GRM"].information(theta) / models["Truth"].information(theta)) == pytest.approx(0.5, abs=0.1)


def test_the_worked_example_multiplies_out_to_the_fitted_posterior():
    experiment = lesson("One respondent, worked through")
    grid = np.linspace(-6, 6, 601)
    mixture = experiment.fit.mixture
    answers = experiment.simulated.answers.iloc[0].astype(int).tolist()
    edges = np.pad(mixture.thresholds.to_numpy(), [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
    by_item = [
        np.diff(expit(edges[item, answer - 1 : answer + 1, None] - slope * grid), axis=0)[0]
        for item, (slope, answer) in enumerate(zip(mixture.slopes, answers))
    ]
    worked = experiment.worked(answers)
    assert worked.if_typical == pytest.approx(
        np.average(np.prod(by_item, axis=0), weights=np.exp(-(grid**2) / 2)), rel=1e-4
    )
    assert worked.posterior == pytest.approx(experiment.fit.posterior.iloc[0], rel=1e-4)
    assert experiment.worked([None] * 8).posterior == pytest.approx(mixture.prevalence)


def test_the_bent_calibration_misleads_the_traditional_ratio():
    def table(prevalence):
        return lesson("The likelihood ratio against the mixture", prevalence=prevalence).rule_table(revealed=True)

    assert table(0.0)["flagged"].tolist() == pytest.approx([200, 200, 0], abs=25)
    few, many = (counts["missed"] / (counts["missed"] + counts["caught"]) for counts in (table(0.1), table(0.4)))
    assert many["Traditional"] > 3 * few["Traditional"]
    assert max(many["With the true items"], many["Mixture"]) < 0.1


def test_skewed_scales_leave_no_empty_corner():
    skewed, modal = (lesson("Why skewed scales are hard", shape=shape) for shape in ("skewed", "modal"))
    assert skewed.tally(GrayZone())["Caught"] < modal.tally(GrayZone())["Caught"] / 3
    assert (
        ItemPair(skewed.fit, 0, 1).observed(~skewed.careless)[0, -1]
        > 5 * ItemPair(modal.fit, 0, 1).observed(~modal.careless)[0, -1]
    )


def test_a_wider_gray_zone_trades_errors_for_reviews():
    experiment = lesson("The price of a gray zone")
    narrow, wide = (experiment.tally(GrayZone(*ends)) for ends in ((0.5, 0.5), (0.1, 0.9)))
    assert wide["Missed"] < narrow["Missed"]
    assert wide["Wrongly flagged"] < narrow["Wrongly flagged"]
    assert wide["Undecided"] > narrow["Undecided"]


def test_misfit_goes_with_a_flat_curve_even_among_the_attentive():
    experiment = lesson("Bell's person response curve")
    good, worst = experiment.bell.persons["slope"].iloc[list(experiment.telling_rows().values())]
    assert good > 0.5 > 0.2 > worst
    clean = lesson("Fit and reliability are one finding", prevalence=0.0).bell
    assert clean.fit_correlations(exclude=False).loc["Curve slope", "by ranks"] < -0.8


def test_reversed_items_expose_a_straight_line_to_lz():
    def lz(**changes):
        experiment = lesson("Why lz misses a straight line", **changes)
        return experiment.fit.persons["lz_star"][experiment.careless].mean()

    assert lz() > 1 > -1 > lz(reverse=4)


def test_style_misleads_only_the_papers_model():
    title = "Why extreme responders are wrongly flagged"
    assert tally(title)["Wrongly flagged"] > 100 > 5 > tally(title, style_sd=0)["Wrongly flagged"]
    assert tally(title, model="survey")["Wrongly flagged"] < 25
    assert lesson(title).fit.ratio_test.p_value < 1e-6


def test_more_scales_catch_more():
    assert tally("What more scales buy", scales=5)["Caught"] > 2 * tally("What more scales buy")["Caught"]


def test_times_and_checks_each_settle_some_and_speed_can_mislead():
    title = "What times and checks add"
    table = lesson(title).evidence_table(GrayZone(), revealed=True)
    assert len(table) == 3
    assert (np.diff(table["Caught"]) > 0).all()
    assert (np.diff(table["Undecided"]) < 0).all()
    assert table.iloc[-1].to_dict() == tally(title)
    honest_haste = tally(title, checks=0, times="some attentive are too")
    assert honest_haste["Wrongly flagged"] > tally(title, checks=0)["Wrongly flagged"]
