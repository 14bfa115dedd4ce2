import numpy as np
import pytest
from numpy.testing import assert_allclose

import personfit as pf
from cases import GRM_CASES, fitted, padded, reference, stored_items
from personfit.diagnostics.model_indices import sums_at_best_trait
from personfit.model.parameters import Parameters
from personfit.model.posterior import posterior_of

each_case = pytest.mark.parametrize("name", GRM_CASES)
each_model = pytest.mark.parametrize("model", ["grm", "mixture"])


def expected(name, model):
    """In `clean` the maximum is at prevalence 0, where mirt stops short and the mixture is the GRM."""
    return reference(name).model["grm" if name == "clean" else model]


def tolerance(name, model):
    return 5e-3 if (name, model) == ("skewed", "mixture") else 1e-3


@each_case
@each_model
def test_estimates_match_mirt(name, model):
    ours, theirs, atol = getattr(fitted(name), model), expected(name, model), tolerance(name, model)
    assert ours.log_likelihood == pytest.approx(theirs["loglik"], abs=1e-3)
    assert ours.prevalence == pytest.approx(theirs.get("prevalence", 0), abs=atol)
    assert_allclose(ours.slopes, theirs["slopes"], atol=atol)
    assert_allclose(ours.thresholds, padded(theirs["thresholds"]), atol=atol)
    assert_allclose(ours.information(reference(name).model["information_theta"]), theirs["test_information"], atol=atol)
    if name != "clean" or model == "grm":
        assert (ours.aic, ours.bic) == pytest.approx((theirs["aic"], theirs["bic"]), abs=2e-3)


@each_case
@each_model
def test_standard_errors_match_r(name, model):
    ours, theirs = getattr(fitted(name), model), expected(name, model)
    plain = {key: theirs.get(f"se_{key}") for key in ("slopes", "thresholds", "prevalence")}
    for errors, values in [(ours.model_based_errors, plain), (ours.standard_errors, theirs.get("se_sandwich", plain))]:
        assert_allclose(errors.slopes, values["slopes"], atol=1e-3)
        assert_allclose(errors.thresholds, padded(values["thresholds"]), atol=1e-3)
        assert_allclose(errors.prevalence, values.get("prevalence") or np.nan, atol=1e-3)


@each_case
def test_person_values_match_r(name):
    ours, theirs = fitted(name).persons, reference(name).persons
    pairs = {"log_likelihood_grm": "loglik_grm", "theta_grm": "eap", "theta_grm_se": "eap_sd", "lz_star": "lzstar"}
    pairs |= {"theta_ml": "theta_ml", "lz": "lz"} | ({} if name == "clean" else {"posterior": "posterior_random"})
    for column, source in pairs.items():
        if source in theirs:
            assert_allclose(ours[column], theirs[source], atol=2e-3, rtol=0, err_msg=column)


@each_case
def test_person_values_match_r_at_its_own_parameters(name):
    case, sample = reference(name), fitted(name).data.sample
    grm, mixture = case.model["grm"], case.model["mixture"]
    under_grm = posterior_of(Parameters(stored_items(grm)), sample)
    under_mixture = posterior_of(Parameters(stored_items(mixture), mixture["prevalence"]), sample)
    theta, sums = sums_at_best_trait(stored_items(grm), case.codes)
    assert under_grm.log_likelihood == pytest.approx(grm["loglik"], abs=1e-4)
    assert under_mixture.log_likelihood == pytest.approx(mixture["loglik"], abs=1e-4)
    assert_allclose(under_mixture.probability[sample.case_of], case.persons["posterior_random"], atol=1e-4)
    assert_allclose(theta, case.persons["theta_ml"], atol=1e-4)
    assert_allclose(sums.lz, case.persons["lz"], atol=1e-4)


def test_at_the_boundary_the_mixture_is_the_grm():
    fit = fitted("clean")
    assert fit.mixture.prevalence == 0
    assert fit.ratio_test == (0, 1)
    assert (fit.persons["posterior"] == 0).all()
    low, high = fit.mixture.prevalence_interval
    assert low == 0
    assert 0 < high < 0.02


def test_mixed_formats_are_inferred():
    case = reference("mixed")
    assert pf.fit(case.answers).scale.n_categories.tolist() == case.model["n_categories"]
