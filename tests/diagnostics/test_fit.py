import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2

import naive
import personfit as pf
from cases import fitted, reference
from personfit.diagnostics import landscape, pairs
from personfit.progress import Cancelled, Progress, watched_by
from personfit.screening.power import scale_power


@pytest.fixture
def answers():
    return pf.simulate(400, items=6, categories=4, shape="modal", careless=0.15).answers


def test_row_and_column_order_leave_no_trace():
    case, fit = reference("mixed"), fitted("mixed")
    shuffled = pf.fit(
        case.answers.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1), case.categories
    )
    pd.testing.assert_frame_equal(shuffled.persons.sort_index(), fit.persons, atol=1e-7)
    assert shuffled.mixture.slopes.sort_index().equals(fit.mixture.slopes)


def test_any_thread_count_gives_the_same_bits(monkeypatch):
    answers, odds = pf.simulate(15_000, items=20, careless=0.1).answers, []
    for threads in ("1", "3"):
        monkeypatch.setenv("PERSONFIT_THREADS", threads)
        odds.append(pf.fit(answers, starts=1).log_odds)
    assert np.array_equal(*odds)


def test_empty_rows_change_nothing_and_are_blank(answers):
    padded, plain = pf.fit(answers.reindex(range(420))), pf.fit(answers)
    assert padded.mixture.bic == pytest.approx(plain.mixture.bic)
    assert padded.persons.iloc[400:].drop(columns=["answered", "lr_flag"]).isna().all(axis=None)


def test_whole_weights_are_repeated_rows(answers):
    weights = np.arange(400) % 3
    weighted, repeated = pf.fit(answers, weights=7 * weights), pf.fit(answers.loc[answers.index.repeat(weights)])
    assert_allclose(weighted.mixture.slopes, repeated.mixture.slopes, atol=1e-3)


def test_copies_of_people_in_one_cluster_add_no_precision(answers):
    once, thrice = (
        pf.fit(answers, cluster=np.arange(400)),
        pf.fit(pd.concat([answers] * 3), cluster=np.tile(np.arange(400), 3)),
    )
    assert_allclose(thrice.mixture.standard_errors.slopes, once.mixture.standard_errors.slopes, rtol=1e-3)
    assert_allclose(thrice.mixture.prevalence_interval, once.mixture.prevalence_interval, atol=1e-3)


def test_the_interval_ends_where_the_profile_has_dropped_enough():
    mixture = fitted("modal").mixture
    assert_allclose(
        [2 * mixture.profile.drop(end) for end in mixture.prevalence_interval], chi2.ppf(0.95, 1), atol=0.02
    )
    assert np.diff(mixture.prevalence_interval) == pytest.approx(
        2 * 1.96 * mixture.standard_errors.prevalence, rel=0.02
    )


def test_keys_orient_the_trait(answers):
    assert (pf.fit(answers, reverse=answers.columns[:4]).grm.slopes < 0).all()


@pytest.mark.parametrize("unused", [1, 2, 4])
def test_an_unused_category_gives_the_fit_without_it_and_a_note(answers, unused):
    answers["i02"] = answers["i02"].replace(unused, 3)
    fit = pf.fit(answers, [1, 2, 3, 4])
    fewer = pf.fit(answers, {item: sorted(answers[item].unique()) for item in answers})
    assert fit.grm.log_likelihood == pytest.approx(fewer.grm.log_likelihood, abs=2e-3)
    assert np.isfinite(fit.mixture.thresholds).all(axis=None)
    assert np.isfinite(fit.mixture.standard_errors.slopes).all()
    assert any("'i02'" in note and f"'{unused}'" in note for note in fit.notes)


@pytest.mark.parametrize(
    ("odd", "words"),
    [(lambda a: 2, "same answer"), (lambda a: np.nan, "Nobody answered"), (lambda a: a["i01"], "ran away")],
)
def test_a_constant_empty_or_repeated_item_stays_finite_and_is_named(answers, odd, words):
    fit = pf.fit(answers.assign(odd=odd), [1, 2, 3, 4])
    assert np.isfinite(fit.mixture.items.coefficients).all()
    assert np.isfinite(fit.persons[["posterior", "theta", "theta_se"]]).all(axis=None)
    assert any("'odd'" in note and words in note for note in fit.notes)


def test_what_the_data_cannot_identify_is_said(answers):
    apart = answers.copy()
    apart.iloc[:200, :3] = apart.iloc[200:, 3:] = np.nan
    for table in (answers.iloc[:, :2], (answers.iloc[:, :3] > 2).astype(int), apart):
        fit = pf.fit(table)
        assert not fit.identified
        assert "not identified" in fit.notes[0]
    assert pf.fit(answers).identified


def test_a_long_steep_scale_gets_a_grid_that_is_fine_enough():
    simulated = pf.simulate(150, items=120, loading=0.9, careless=0.1)
    fit = pf.fit(simulated.answers, starts=1)
    assert fit.grm.log_likelihood == pytest.approx(
        sum(naive.typical(fit.grm.items, row) for row in fit.scale.codes), abs=0.02
    )
    assert ((fit.posterior > 0.5) == simulated.truth["careless"]).all()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda a: {"answers": a[["i01"]]}, "'i01'.*at least two"),
        (lambda a: {"answers": a * 0 + 3}, "'i01'.*do not vary"),
        (lambda a: {"answers": a * 0 + 3, "categories": [1, 2, 3, 4]}, "'i01'.*do not vary"),
        (lambda a: {"answers": a.astype(object).replace({"i03": {4: "often"}})}, "'i03'.*'often'.*missing"),
        (lambda a: {"answers": a.replace({"i03": {4: 9}}), "categories": [1, 2, 3, 4]}, "'i03' has '9'.*categories"),
        (lambda a: {"answers": a.replace({"i03": {4: -99}})}, "'i03' has -99.*missing"),
        (lambda a: {"answers": a, "weights": pd.Series(np.r_[-1, np.ones(399)], name="w")}, "'w' has '-1' in row 1"),
        (lambda a: {"answers": a, "weights": [1, 2]}, "each of the 400 rows"),
        (lambda a: {"answers": a, "reverse": ["i0l"]}, "Did you mean"),
        (lambda a: {"answers": a["i01"]}, "must be a table"),
        (lambda a: {"answers": a.iloc[:0]}, "i01"),
    ],
)
def test_bad_input_names_the_column_and_the_cure(answers, spoil, words):
    with pytest.raises(pf.InputError, match=words):
        pf.fit(**spoil(answers))


def test_work_reports_progress_and_can_be_cancelled(answers):
    fit, progress = pf.fit(answers), Progress()
    with watched_by(progress):
        landscape.surface(fit)
    assert progress.done == pytest.approx(1)
    with watched_by(Progress(cancelled=True)), pytest.raises(Cancelled):
        pf.fit(answers)


def test_the_bootstrap_tells_contaminated_from_clean_data():
    assert landscape.bootstrap(fitted("modal"), 19).p_value == 0.05
    assert landscape.bootstrap(fitted("clean"), 19).p_value == 1


def test_the_surface_peaks_at_the_mixture():
    fit = fitted("modal")
    assert -0.5 < landscape.surface(fit).max(axis=None) - fit.mixture.log_likelihood <= 0


def test_the_mixture_explains_the_pairs_and_the_grm_does_not():
    misfit = pairs.all_pairs(fitted("modal"), pairs.paper_models(fitted("modal")))
    assert misfit["Mixture"].mean() < 15 < misfit["GRM"].mean()


def test_the_simulated_hit_rate_is_the_one_achieved():
    simulated = pf.simulate(8000, categories=4, careless=0.2)
    fit = pf.fit(simulated.answers)
    achieved = (fit.posterior > 0.5)[simulated.truth["careless"]].mean()
    assert scale_power(fit).rates(fit.mixture.prevalence)["hit_rate"] == pytest.approx(achieved, abs=0.04)
