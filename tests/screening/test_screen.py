from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit

import personfit as pf
from personfit.diagnostics import indices
from personfit.reporting.sentences import power_sentence, prevalence_sentence
from personfit.screening.person import Person
from personfit.screening.power import survey_power
from personfit.simulation import KINDS, draw_careless
from personfit.verdict import prevalence, survey_estimation, survey_model
from personfit.verdict.directions import heeding_among
from personfit.verdict.habits import describe_patterns
from personfit.verdict.verdicts import GrayZone

BASE = {"n": 800, "scales": 4, "reverse": 2, "difficulty_sd": 0.3}


def screened(**changes):
    simulated = pf.simulate(**BASE | changes)
    return pf.screen(simulated.survey), simulated.truth


def test_each_kind_is_found_and_named(staff):
    truth = staff.survey.table.frame["careless"] == "1"
    flagged = staff.persons["posterior"] > 0.5
    assert flagged[truth].mean() > 0.9
    assert flagged[~truth].mean() < 0.02
    assert staff.prevalence.low < truth.mean() < staff.prevalence.high
    assert set(staff.persons["pattern"][flagged]) == set(KINDS)
    assert list(staff.persons)[:4] == ["id", "verdict", "posterior", "log_odds"]


@pytest.mark.parametrize("kind", KINDS)
def test_patterns_are_described_as_they_were_made(kind):
    codes = draw_careless(kind, 300, np.full(30, 5), np.random.default_rng(0))
    assert np.mean(describe_patterns([(codes, np.full(30, 5))]) == KINDS.index(kind)) > 0.85


def test_the_evidence_adds_up_to_the_log_odds(staff):
    prior = logit(staff.whole.main.model.parameters.prevalence)
    assert_allclose(prior + staff.evidence.sum(axis=1) + staff.time_evidence, staff.log_odds, atol=1e-8)


def test_checks_are_shown_and_never_fitted(staff):
    assert "attention" not in staff.survey.items
    failed = staff.check_agreement()["failed any"] / staff.check_agreement().sum(axis=1)
    assert failed["aberrant"] > 0.5 > 0.05 > failed["typical"]


def test_prevalence_by_group_follows_the_truth(staff):
    truth = (staff.survey.table.frame["careless"] == "1").groupby(staff.survey.groups).mean()
    assert_allclose(staff.prevalence_by_group["estimate"], truth, atol=0.02)


@pytest.mark.parametrize(
    "honest", [{"style_sd": 0.5}, {"shape": "floor", "reverse": 0}, {"reverse": 0, "correlation": 0.8}, {"fast": 0.25}]
)
def test_honest_people_are_not_flagged(honest):
    assert (screened(**honest)[0].log_odds > 0).mean() < 0.01


def test_style_is_recovered():
    result, truth = screened(style_sd=0.5)
    assert result.persons["style"].corr(-truth["style"]) > 0.85


def test_a_majority_of_straight_liners_does_not_invert_the_fit():
    result, truth = screened(careless={"straight line": 0.6})
    assert ((result.log_odds > 0) == truth["careless"]).mean() > 0.97


@pytest.mark.parametrize("kind", KINDS)
def test_the_careless_are_not_taken_to_heed_reversed_items(kind):
    result, truth = screened(careless={kind: 0.4})
    assert (result.persons["verdict"] == "aberrant")[truth["careless"]].mean() > 0.95


def test_a_few_who_heed_do_not_vouch_for_a_crowd_in_the_middle():
    simulated = pf.simulate(**BASE | {"careless": {"midpoint": 0.5}, "difficulty_sd": 1.0})
    result, truth = pf.screen(simulated.survey), simulated.truth
    heeders = np.tile(np.where(result.keys, 1, 3), (10, 1))
    heeders[:, np.flatnonzero(~result.keys)[::3]] = 4
    flagged = np.vstack([result.survey.codes[truth["careless"]], heeders]).astype(np.int8)
    heeding = heeding_among(result.whole.main.model.parameters, result.survey.split(flagged))
    assert heeding.central < 0.05 < 0.5 < heeding.varied


def test_mirrored_codes_and_shuffled_rows_give_the_same_posteriors():
    simulated = pf.simulate(**BASE | {"n": 400, "careless": {"random": 0.05, "one-sided": 0.05}, "missing": 0.05})
    mirrored = replace(simulated, answers=(6 - simulated.answers).iloc[::-1].reset_index(drop=True))
    assert_allclose(
        pf.screen(mirrored.survey).persons["posterior"][::-1],
        pf.screen(simulated.survey).persons["posterior"],
        atol=1e-5,
    )


def test_where_all_items_point_one_way_only_random_or_fast_people_are_aberrant():
    design = {"reverse": 0, "difficulty_sd": 0.6, "careless": {"straight line": 0.1, "random": 0.05}}
    result, truth = screened(**design)
    aberrant = (result.persons["verdict"] == "aberrant").groupby(truth["kind"]).mean()
    assert aberrant["straight line"] == 0
    assert aberrant["random"] > 0.8
    assert "opposite ways" in result.persons["reason"][truth["kind"] == "straight line"].mode()[0]
    assert "cannot expose" in power_sentence(result.whole.main, survey_power(result.whole.main))
    timed, _ = screened(**design, fast=0.0)
    assert (timed.persons["verdict"] == "aberrant")[truth["kind"] == "straight line"].mean() > 0.25


@pytest.mark.parametrize("turned", ["s1_03", "s2_"], ids=["one item", "one scale"])
def test_people_of_one_opinion_who_heed_a_reversal_are_not_aberrant(turned, tmp_path):
    simulated = pf.simulate(**BASE | {"reverse": 0, "difficulty_sd": 1.0, "correlation": 0.6})
    answers, rng = simulated.answers, np.random.default_rng(1)
    heeding, ignoring = answers.index < 160, answers.index >= 760
    places = rng.choice([0, 1, 2], (160, answers.shape[1]), p=[0.1, 0.6, 0.3])
    answers[heeding] = 3 + rng.choice([-1, 1], (160, 1)) * places
    answers.loc[:, answers.columns.str.startswith(turned)] = 6 - answers
    answers[ignoring] = 5
    scales = {name: {"items": own.items} for name, own in simulated.settings.scales.items()}
    result = pf.screen(pf.read(answers, {"scales": scales}))
    persons = result.persons

    assert (persons["posterior"][heeding] > 0.8).mean() > 0.5
    assert (persons["verdict"][heeding] == "aberrant").mean() < 0.03
    assert "did heed" in persons["reason"][heeding].mode()[0]
    assert (persons["verdict"][ignoring] == "aberrant").all()
    pf.calibration_of(result).save(tmp_path / "wave.json")
    assert pf.score(answers, tmp_path / "wave.json").persons["verdict"].equals(persons["verdict"])


def with_crowd(simulated, row, share=0.15):
    """The result once the first rows all hold these answers, and which rows those are."""
    crowd = simulated.answers.index < share * len(simulated.answers)
    simulated.answers[crowd] = np.resize(row, simulated.answers.shape[1])
    return pf.screen(simulated.survey), crowd


@pytest.mark.parametrize("cycle", [[1, 2, 3, 4, 5, 4, 3, 2], [5, 4, 3, 2, 1], [2, 2, 5, 1, 4, 4, 1]], ids=str)
def test_a_crowd_with_one_pattern_is_neither_typical_nor_another_group(cycle):
    result, crowd = with_crowd(pf.simulate(**BASE), cycle)
    assert (result.persons["verdict"] == "aberrant").tolist() == crowd.tolist()
    assert result.prevalence.low < 0.15 < result.prevalence.high


@pytest.mark.parametrize("repeated", [3, 120])
def test_honest_rows_that_were_appended_again_stay_typical(repeated):
    simulated = pf.simulate(**BASE | {"n": 160, "loading": 0.5})
    table = pd.concat([simulated.table, *[simulated.table[:repeated]] * 5], ignore_index=True)
    assert (pf.screen(pf.read(table, simulated.settings)).persons["verdict"] == "typical").mean() > 0.97


def test_unequal_weights_can_leave_a_group_too_small():
    simulated = pf.simulate(**BASE | {"n": 200})
    table = simulated.table.assign(site=np.repeat(["a", "b"], [40, 160]), w=np.repeat([10, 1], [4, 196]))
    with pytest.raises(pf.InputError, match="in 'a', allowing for unequal weights"):
        pf.screen(pf.read(table, replace(simulated.settings, group="site", weight="w")), by_group=True)


def test_a_single_zigzag_is_found_on_a_short_survey():
    result, crowd = with_crowd(pf.simulate(**BASE | {"items": 5, "loading": 0.4}), [2, 3, 4, 5, 4, 3, 2, 1], 0.001)
    assert result.persons["verdict"][crowd].tolist() == ["aberrant"]
    assert "zigzag" in Person(result, 0).reason(result.zone)


def test_straight_liners_at_the_popular_end_do_not_flatten_the_few_reversed_items():
    simulated = pf.simulate(**BASE | {"shape": "ceiling", "reverse": 0})
    turned = ["s1_02", "s1_05", "s2_03"]
    simulated.answers[turned] = 6 - simulated.answers[turned]
    simulated.answers.iloc[:200] = 5
    scales = {
        name: {"items": own.items, "reverse": [item for item in own.items if item in turned]}
        for name, own in simulated.settings.scales.items()
    }
    result = pf.screen(pf.read(simulated.answers, {"scales": scales}))
    assert result.items()["scale_1"].slopes["s1_02"] < -1
    assert (result.persons["posterior"] > 0.5)[:200].all()
    assert (result.persons["verdict"] == "aberrant")[200:].mean() < 0.01


def test_guessers_on_a_test_are_aberrant():
    rng = np.random.default_rng(0)
    chances = expit(1.2 * (rng.normal(size=(1000, 1)) + rng.normal(1, 1.3, 60)))
    chances[:100] = 0.25
    scored = pd.DataFrame(rng.random(chances.shape) < chances).astype(int).add_prefix("t")
    result = pf.screen(pf.read(scored, {"scales": {"test": {"items": list(scored), "options": 4}}}))
    aberrant = result.persons["verdict"] == "aberrant"
    assert aberrant[:100].mean() > 0.85
    assert aberrant[100:].mean() < 0.005
    assert set(result.persons["pattern"][aberrant]) == {"random"}
    assert result.prevalence.estimate == pytest.approx(0.1, abs=0.015)


def test_an_honest_minority_stays_undecided_and_is_typical_when_calibrated_apart():
    simulated = pf.simulate(**BASE | {"n": 1200, "opposite": 0.1, "difficulty_sd": 0.8})
    minority = simulated.truth["opposite"]
    survey = pf.read(simulated.table.assign(version=minority), replace(simulated.settings, group="version"))
    assert (pf.screen(survey).persons["verdict"][minority] == "undecided").mean() > 0.9
    assert (pf.screen(survey, by_group=True).persons["verdict"] == "typical").mean() > 0.99


def test_lapses_are_found_with_their_start_and_change_no_verdict():
    result, truth = screened(scales=6, items=10, lapse=0.1)
    found = result.persons["lapse_probability"] > 0.5
    assert found[truth["lapsed"]].mean() > 0.7
    assert found[~truth["lapsed"]].mean() < 0.01
    assert result.persons["lapse_from"][found].mode()[0] == "scale_5"


def test_badly_fitting_scales_are_named_and_flag_nobody():
    simulated = pf.simulate(**BASE | {"second_trait": 0.9})
    simulated.answers["s1_02"] = simulated.answers["s1_01"].where(np.arange(800) % 25 > 0, 3)
    result = pf.screen(simulated.survey)
    assert any("'s1_02' nearly repeats 's1_01'" in note for note in result.notes)
    assert any("'scale_2' seems to hold two traits" in note for note in result.notes)
    assert (result.log_odds > 0).mean() < 0.005


def test_few_answers_and_blocks_missing_by_design():
    simulated = pf.simulate(**BASE | {"careless": 0.1})
    answers = simulated.answers
    answers.iloc[:400, :8] = answers.iloc[400:, 24:] = answers.iloc[0] = answers.iloc[401, 3:] = np.nan
    persons = pf.screen(simulated.survey).persons
    assert persons.loc[persons["verdict"] == "not assessed", "reason"].to_dict() == {
        0: "no answers",
        401: "too few answers",
    }
    assert ((persons["posterior"] > 0.5) == simulated.truth["careless"]).mean() > 0.97


def test_the_papers_model_takes_the_largest_posterior(staff):
    paper = pf.screen(staff.survey, "paper")
    assert_allclose(paper.persons["posterior"], np.max([fit.posterior for fit in paper.scales.values()], axis=0))


def test_on_multiple_choice_items_the_random_class_guesses():
    rng, key = np.random.default_rng(0), list("ABCD") * 8
    knows = rng.normal(1, 1, (1500, 1)) + np.linspace(-1, 1, 32) + rng.logistic(size=(1500, 32)) > 0
    knows[:150] = False
    table = pd.DataFrame(np.where(knows, key, rng.choice(list("ABCD"), knows.shape))).add_prefix("q")
    result = pf.screen(pf.read(table, {"scales": {"test": {"items": list(table), "key": key}}}))
    fit = result.scales["test"]
    right = fit.scale.codes.sum(axis=1)
    assert_allclose(
        fit.mixture.posterior.if_careless[fit.data.sample.case_of], right * np.log(0.25) + (32 - right) * np.log(0.75)
    )
    assert fit.mixture.prevalence == pytest.approx(0.1, abs=0.02)
    assert (result.log_odds[:150] > 0).mean() > 0.9


def test_simulated_cutoffs_flag_five_percent_of_honest_people():
    flags = screened(n=2000, missing=0.05)[0].indices.flags()
    assert_allclose(flags[["lz_star", "guttman", "u3", "ht", "variability", "person_total"]].mean(), 0.05, atol=0.02)


def test_the_card_names_answers_that_really_turn_the_verdict(staff):
    person = Person(staff, int(np.abs(staff.log_odds - 0.7).argmin()))
    without = person.codes.copy()
    without[person.hinges] = -1
    own, changed = staff.judge.rescore(person.row, np.array([person.codes, without]))[1]
    assert own == pytest.approx(staff.log_odds[person.row])
    assert own > 0 > changed
    assert len(person.trace) == staff.survey.answered[person.row]
    assert_allclose(person.expected.sum(axis=1), 1)
    assert not Person(staff, int(staff.log_odds.argmax())).hinges


@pytest.mark.parametrize(("wrong_removal", "review"), [(1, 0.2), (5, 0.3), (0.5, 0.1), (2, 3)])
def test_the_zone_from_costs_takes_the_cheapest_action(wrong_removal, review):
    posterior = np.linspace(0.003, 0.993, 100)
    cheapest = np.argmin([posterior, np.full(100, review), wrong_removal * (1 - posterior)], axis=0)
    assert (
        GrayZone.from_costs(wrong_removal, review).verdicts(logit(posterior), logit(posterior)).tolist()
        == cheapest.tolist()
    )


def test_bells_finding_holds_on_the_sample(samples):
    result = pf.screen(pf.read(samples / "reading_test/data.csv", samples / "reading_test/settings.toml"))
    analysis = result.reliability("question")
    assert (analysis.fit_correlations()["these data"] < -0.7).all()
    assert analysis.fit_correlations()["Bell"].tolist() == [-0.84, -0.9, -0.91]
    assert analysis.components()["communality"].mean() > 0.8


def test_those_who_may_be_honest_widen_the_interval():
    result, truth = screened(reverse=0, difficulty_sd=0.6, careless={"straight line": 0.3, "random": 0.05})
    shares, found = truth["kind"].value_counts(normalize=True), result.prevalence
    assert found.estimate == pytest.approx(shares["random"], abs=0.01)
    assert found.unsettled == pytest.approx((result.persons["reason"] != "").mean(), abs=0.02)
    assert found.low < shares["random"] < 0.2 < found.estimate + found.unsettled < found.high
    assert "may be careless or honest" in prevalence_sentence(result)


def test_a_weak_item_is_not_turned_round_unless_it_is_declared():
    answers = pf.simulate(1500, scales=2, reverse=2).answers
    answers["s1_01"] = 6 - answers["s1_02"].where(np.arange(1500) % 5 == 0, answers["s1_02"].to_numpy()[::-1])
    result = pf.screen(pf.read(answers, {"scales": {"one": {"items": list(answers)[:8]}}}))
    assert result.judge.slopes[0] < 0
    assert np.flatnonzero(result.keys).tolist() == [2, 6]


def test_a_large_survey_is_calibrated_on_a_part_and_judged_in_parts(staff, monkeypatch):
    whole = staff.persons, staff.indices.values
    monkeypatch.setattr(survey_model, "PERSON_SCALES_IN_PART", 2500)
    monkeypatch.setattr(indices, "ANSWERS_AT_A_TIME", 10_000)
    in_parts = replace(staff, whole=replace(staff.whole))
    assert in_parts.whole.main.respondents.in_parts(lambda part: len(part.rows)) == [400] * 3
    pd.testing.assert_frame_equal(in_parts.persons, whole[0])
    pd.testing.assert_frame_equal(in_parts.indices.values, whole[1])
    monkeypatch.setattr(survey_estimation, "ENOUGH_TO_CALIBRATE", 600)
    on_half = pf.screen(staff.survey)
    assert not np.allclose(on_half.log_odds, staff.log_odds)
    assert ((on_half.log_odds > 0) == (staff.log_odds > 0)).mean() > 0.99


@pytest.mark.parametrize("model", ["survey", "paper"])
def test_a_card_shows_the_evidence_of_the_person_table(staff, model):
    result = staff if model == "survey" else replace(staff, whole=None)
    for row in np.flatnonzero(result.assessed)[::300]:
        assert_allclose(Person(result, row).scale_evidence, result.evidence.iloc[row], atol=1e-8)


def test_the_order_of_the_rows_leaves_no_trace_in_a_large_surveys_interval(monkeypatch):
    monkeypatch.setattr(survey_estimation, "ENOUGH_TO_CALIBRATE", 1500)
    monkeypatch.setattr(prevalence, "MOST_PERSONS", 600)
    simulated = pf.simulate(3000, careless=0.1, seed=4)
    tables = simulated.table, simulated.table.sample(frac=1, random_state=1)
    first, shuffled = (pf.screen(pf.read(table, simulated.settings)).prevalence for table in tables)
    assert_allclose(first, shuffled, atol=1e-4)
