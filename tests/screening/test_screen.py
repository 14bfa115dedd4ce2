from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit

import personfit as pf
from personfit.diagnostics import indices
from personfit.model.classes.bells import CONTENT_BLIND, content_blind_habit
from personfit.model.responses import Questionnaire, Responses
from personfit.reporting.sentences import power_sentence
from personfit.screening.person import Person
from personfit.screening.power import survey_power
from personfit.simulation import KINDS, draw_careless
from personfit.verdict import calibrating, judging, prevalence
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
    assert set(staff.persons["pattern"][flagged]) >= set(KINDS)
    assert list(staff.persons)[:4] == ["id", "verdict", "posterior", "log_odds"]


@pytest.mark.parametrize("kind", KINDS)
def test_patterns_are_described_as_they_were_made(kind):
    codes = draw_careless(kind, 300, np.full(30, 5), np.random.default_rng(0))
    habits = content_blind_habit(Responses(Questionnaire.of_ratings(np.full(30, 5), [30]), codes).scale_tallies)
    assert np.mean([CONTENT_BLIND[habit].pattern == kind for habit in habits]) > 0.85


def test_the_evidence_adds_up_to_the_log_odds(staff):
    persons = staff.persons
    assert {"time_evidence", "check_evidence", "lapse_evidence"} < set(persons)
    assert_allclose(persons["prior_log_odds"] + persons.filter(like="evidence").sum(axis=1), staff.log_odds, atol=1e-8)


def test_checks_are_evidence_but_not_in_their_own_agreement_table(staff):
    without = pf.screen(staff.survey, checks=False)
    failed = staff.checks_failed == 1
    assert "check_evidence" not in without.persons
    assert (staff.log_odds[failed] > without.log_odds[failed] + 1).mean() > 0.95
    assert_allclose(staff.judge.log_odds_without_checks, without.log_odds)
    pd.testing.assert_frame_equal(staff.check_agreement(), without.check_agreement())
    shares = staff.check_agreement()["failed any"] / staff.check_agreement().sum(axis=1)
    assert shares["aberrant"] > 0.5 > 0.05 > shares["typical"]


def test_a_trick_question_counts_for_little():
    simulated = pf.simulate(**BASE | {"careless": 0.1})
    rng = np.random.default_rng(0)
    fair = rng.random(800) < np.where(simulated.truth["careless"], 0.6, 0.02)
    table = simulated.table.assign(fair=fair.astype(int), trick=(rng.random(800) < 0.7).astype(int))
    result = pf.screen(pf.read(table, replace(simulated.settings, checks={"fair": (0,), "trick": (0,)})))
    evidence = result.persons["check_evidence"].groupby([table["fair"], table["trick"]]).first()
    assert abs(evidence[0, 1] - evidence[0, 0]) < 0.6
    assert evidence[1, 0] - evidence[0, 0] > 3


def test_one_rushed_page_counts_and_a_drop_out_is_no_rush():
    simulated = pf.simulate(**BASE)
    times = pd.DataFrame(np.random.default_rng(0).lognormal(3.5, 0.3, (800, 4))).add_prefix("page")
    times.iloc[0] = [33, 33, 5, 300]
    times.iloc[1] = [33, 33, 33, 4]
    simulated.answers.iloc[1, 25:] = np.nan
    pages = {page: scale.items for page, scale in zip(times, simulated.settings.scales.values())}
    result = pf.screen(pf.read(simulated.table.join(times), replace(simulated.settings, pages=pages)))
    assert result.persons["time_evidence"][0] > 3
    assert result.persons["time_evidence"][1] < 0


def test_every_table_shares_the_index_of_the_frame():
    simulated = pf.simulate(200, scales=2, careless=0.1)
    frame = simulated.table.sample(frac=1, random_state=0)
    result = pf.screen(pf.read(frame, simulated.settings))
    for table in (result.persons, result.evidence, result.scale_scores, result.paper_posteriors, result.indices.values):
        assert table.index.equals(frame.index)
    assert_allclose(result.scale_scores["scale_1"], frame.filter(like="s1_").mean(axis=1).astype(float))


def test_prevalence_by_group_follows_the_truth(staff):
    truth = (staff.survey.table.frame["careless"] == "1").groupby(staff.survey.groups).mean()
    assert truth.between(staff.prevalence_by_group["low"], staff.prevalence_by_group["high"]).all()
    assert staff.prevalence_by_group["high"]["computer"] < staff.prevalence_by_group["low"]["phone"]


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
def test_a_large_minority_of_each_kind_is_aberrant(kind):
    result, truth = screened(careless={kind: 0.4})
    assert (result.persons["verdict"] == "aberrant")[truth["careless"]].mean() > 0.95


def test_mirrored_codes_and_shuffled_rows_give_the_same_posteriors():
    simulated = pf.simulate(**BASE | {"n": 400, "careless": {"random": 0.05, "one-sided": 0.05}, "missing": 0.05})
    mirrored = replace(simulated, answers=(6 - simulated.answers).iloc[::-1].reset_index(drop=True))
    assert_allclose(
        pf.screen(mirrored.survey).persons["posterior"][::-1],
        pf.screen(simulated.survey).persons["posterior"],
        atol=1e-5,
    )


def test_on_one_scale_of_one_direction_a_straight_line_stays_in_the_middle():
    result, truth = screened(scales=1, items=16, reverse=0, difficulty_sd=0.2, careless={"straight line": 0.1})
    lines = result.persons[truth["careless"]]
    assert (lines["verdict"] == "undecided").mean() > 0.6
    assert "one opinion" in lines["reason"].mode()[0]
    assert (result.persons["verdict"] == "aberrant")[~truth["careless"]].mean() < 0.005
    assert "cannot expose" in power_sentence(survey_power(result))


@pytest.mark.parametrize("turned", ["s1_03", "s2_"], ids=["one item", "one scale"])
def test_people_of_one_opinion_who_heed_a_reversal_are_not_aberrant(turned, tmp_path):
    simulated = pf.simulate(**BASE | {"reverse": 0, "difficulty_sd": 1.0, "correlation": 0.6})
    answers, rng = simulated.answers, np.random.default_rng(1)
    heeding, ignoring = answers.index < 160, answers.index >= 760
    places = rng.choice([0, 1, 2], (160, answers.shape[1]), p=[0.1, 0.6, 0.3])
    answers[heeding] = 3 + rng.choice([-1, 1], (160, 1)) * places
    answers.loc[:, answers.columns.str.startswith(turned)] = 6 - answers
    answers[ignoring] = 5
    scales = {name: {"items": scale.items} for name, scale in simulated.settings.scales.items()}
    result = pf.screen(pf.read(answers, {"scales": scales}))
    persons = result.persons

    assert (persons["verdict"][heeding] == "aberrant").mean() < 0.03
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


def test_a_crowd_with_one_record_bends_no_item():
    simulated = pf.simulate(**BASE)
    result, crowd = with_crowd(simulated, np.random.default_rng(0).integers(1, 6, 32))
    assert (result.persons["verdict"] == "aberrant").tolist() == crowd.tolist()
    assert_allclose(
        result.judge.slopes, np.concatenate([items.slopes for items in simulated.items.values()]), atol=0.45
    )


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
        name: {"items": scale.items, "reverse": [item for item in scale.items if item in turned]}
        for name, scale in simulated.settings.scales.items()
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


def test_lapses_are_found_with_their_onset_and_are_not_typical():
    result, truth = screened(scales=6, items=10, lapse=0.1)
    found = result.persons["lapse_probability"] > 0.5
    assert found[truth["lapsed"]].mean() > 0.7
    assert found[~truth["lapsed"]].mean() < 0.01
    assert abs(result.persons["lapse_onset"][found].median() - 41) <= 2
    assert "typical" not in set(result.persons["verdict"][result.persons["lapse_onset"] <= 41])
    row = int(result.lapses["probability"].idxmax())
    assert f"from about question {result.lapses['onset'][row]} on" in Person(result, row).reason(result.zone)


def test_a_lapse_is_found_in_the_order_shown_and_by_its_times():
    simulated = pf.simulate(**BASE | {"n": 400, "scales": 6})
    rng = np.random.default_rng(0)
    items = list(simulated.answers)
    places = rng.permuted(np.tile(np.arange(1, 49), (400, 1)), axis=1)
    lapsed = (places >= 25) & (np.arange(400) < 60)[:, None]
    simulated.answers[:] = np.where(lapsed & (rng.random(lapsed.shape) < 0.5), 3, simulated.answers)
    seconds = rng.lognormal(1.5 - 0.8 * lapsed, 0.3)
    table = simulated.table.join(
        [pd.DataFrame(places, columns=items).add_prefix("at_"), pd.DataFrame(seconds, columns=items).add_prefix("t_")]
    )
    settings = replace(
        simulated.settings,
        positions={item: f"at_{item}" for item in items},
        pages={f"t_{item}": (item,) for item in items},
    )
    timed, untimed = (pf.screen(pf.read(table, settings), times=times).persons for times in (True, False))
    assert (abs(timed["lapse_onset"][:60] - 25) <= 2).mean() > 0.8
    assert timed["lapse_onset"][60:].count() <= 2
    assert untimed["lapse_onset"][:60].count() < timed["lapse_onset"][:60].count()


def test_a_single_scale_can_lapse():
    honest, lapsing = (pf.simulate(500, lapse=share) for share in (0, 0.3))
    assert (honest.answers != lapsing.answers).any(axis=1)[lapsing.truth["lapsed"]].mean() > 0.9


def test_answers_drawn_item_by_item_are_aberrant():
    simulated = pf.simulate(**BASE | {"scales": 8, "difficulty_sd": 1.0, "loading": 0.8})
    simulated.answers.iloc[:40] = np.random.default_rng(0).permuted(simulated.answers, axis=0)[:40]
    result = pf.screen(simulated.survey)
    assert (result.persons["verdict"][:40] == "aberrant").mean() > 0.8
    assert result.judge.main_model.parameters.class_shares["item by item"] == pytest.approx(0.05, abs=0.015)


def test_repeated_blocks_count_a_quirk_once():
    rng = np.random.default_rng(0)
    leanings = 0.9 * rng.normal(size=(500, 1, 5)) + 0.9 * rng.normal(size=(500, 6, 1))
    ratings = np.clip(np.round(4 + leanings + 0.7 * rng.normal(size=(500, 6, 5))), 1, 7).reshape(500, 30)
    table = pd.DataFrame(ratings, columns=[f"{brand}_{item}" for brand in "abcdef" for item in range(5)])
    result = pf.screen(pf.read(table, {"scales": {b: {"items": list(table.filter(like=f"{b}_"))} for b in "abcdef"}}))
    assert result.judge.main_model.parameters.repetition > 2.5
    assert (result.persons["verdict"] == "aberrant").mean() <= 0.005
    assert screened()[0].judge.main_model.parameters.repetition < 1.02


def test_a_block_that_everybody_repeats_is_no_cycle():
    block = pf.simulate(200, difficulty_sd=0.5).answers
    table = pd.concat([block.add_prefix(wave) for wave in "abc"], axis=1)
    result = pf.screen(pf.read(table, {"scales": {wave: {"items": list(block.add_prefix(wave))} for wave in "abc"}}))
    assert (result.persons["verdict"] == "aberrant").mean() <= 0.01


def test_the_same_letter_on_a_test_is_aberrant():
    rng = np.random.default_rng(0)
    key = rng.choice(list("ABCD"), 20)
    knows = rng.normal(0, 1, (400, 1)) + rng.logistic(size=(400, 20)) > 0
    letters = pd.DataFrame(np.where(knows, key, rng.choice(list("ABCD"), knows.shape))).add_prefix("q")
    letters[:12] = "C"
    persons = pf.screen(pf.read(letters, {"scales": {"test": {"items": list(letters), "key": key.tolist()}}})).persons
    assert set(persons["verdict"][:12] + ", " + persons["pattern"][:12]) == {"aberrant, straight line"}
    assert (persons["verdict"][12:] == "aberrant").mean() <= 0.01


def test_added_straight_lines_leave_the_other_verdicts_standing():
    simulated = pf.simulate(**BASE | {"n": 400, "reverse": 0, "shape": "floor", "careless": {"midpoint": 0.1}})
    more = replace(simulated, answers=simulated.answers.reindex(range(440), fill_value=1))
    before, after = (pf.screen(data.survey).persons["verdict"][:400] == "aberrant" for data in (simulated, more))
    assert before.sum() > 20
    assert after[before].mean() >= 0.9


def test_the_prevalence_interval_covers_the_truth():
    design = {"n": 300, "scales": 2, "items": 6, "reverse": 2, "careless": {"random": 0.1, "one-sided": 0.05}}
    found = [pf.screen(pf.simulate(**design, seed=seed).survey, starts=1).prevalence for seed in range(40)]
    assert sum(interval.low <= 0.15 <= interval.high for interval in found) >= 35
    assert np.mean([interval.high - interval.low for interval in found]) < 0.15


def test_a_group_of_exactly_thirty_equal_weights_is_large_enough():
    simulated = pf.simulate(90, careless=0.1)
    table = simulated.table.assign(site=np.repeat(["a", "b"], [30, 60]), w=np.repeat([0.7, 1.3], [30, 60]))
    result = pf.screen(pf.read(table, replace(simulated.settings, group="site", weight="w")), by_group=True)
    assert list(result.judge.models) == ["a", "b"]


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
    untempered = result.judge.judgement.log_ratios + logit(result.judge.main_model.parameters.prevalence)
    assert (untempered[:150] > 0).mean() > 0.9


def test_simulated_cutoffs_flag_five_percent_of_honest_people():
    flags = screened(n=2000, missing=0.05)[0].indices.flags()
    assert_allclose(flags[["lz_star", "guttman", "u3", "ht", "variability", "person_total"]].mean(), 0.05, atol=0.02)


def test_the_card_names_answers_that_really_turn_the_verdict(staff):
    person = Person(staff, int(np.abs(staff.log_odds - 0.7).argmin()))
    without = person.codes.copy()
    without[person.hinges] = -1
    as_given, changed = staff.judge.log_odds_with(person.row, np.array([person.codes, without]))
    assert as_given == pytest.approx(staff.log_odds[person.row])
    assert as_given > 0 > changed
    assert len(person.trace) == staff.survey.answered[person.row]
    assert_allclose(person.expected.sum(axis=1), 1)
    assert not Person(staff, int(staff.log_odds.argmax())).hinges


@pytest.mark.parametrize(("wrong_removal", "review"), [(1, 0.2), (5, 0.3), (0.5, 0.1), (2, 3)])
def test_the_zone_from_costs_takes_the_cheapest_action(wrong_removal, review):
    posterior = np.linspace(0.003, 0.993, 100)
    cheapest = np.argmin([posterior, np.full(100, review), wrong_removal * (1 - posterior)], axis=0)
    assert GrayZone.from_costs(wrong_removal, review).verdicts(logit(posterior)).tolist() == cheapest.tolist()


def test_bells_finding_holds_on_the_sample(samples):
    result = pf.screen(pf.read(samples / "reading_test/data.csv", samples / "reading_test/settings.toml"))
    analysis = result.reliability("question")
    assert (analysis.fit_correlations()["these data"] < -0.7).all()
    assert analysis.fit_correlations()["Bell"].tolist() == [-0.84, -0.9, -0.91]
    assert analysis.components()["communality"].mean() > 0.8


def test_a_weak_item_is_not_turned_round_unless_it_is_declared():
    answers = pf.simulate(1500, scales=2, reverse=2).answers
    answers["s1_01"] = 6 - answers["s1_02"].where(np.arange(1500) % 5 == 0, answers["s1_02"].to_numpy()[::-1])
    result = pf.screen(pf.read(answers, {"scales": {"one": {"items": list(answers)[:8]}}}))
    assert result.judge.slopes[0] < 0
    assert np.flatnonzero(result.keys).tolist() == [2, 6]


def test_a_large_survey_is_calibrated_on_a_part_and_judged_in_parts(staff, monkeypatch):
    whole = staff.persons, staff.indices.values
    monkeypatch.setattr(judging, "PERSON_SCALES_IN_PART", 2500)
    monkeypatch.setattr(indices, "ANSWERS_AT_A_TIME", 10_000)
    in_parts = replace(staff, judge=replace(staff.judge))
    assert judging.in_parts(len, staff.judge.responses("")) == [400] * 3
    pd.testing.assert_frame_equal(in_parts.persons, whole[0])
    pd.testing.assert_frame_equal(in_parts.indices.values, whole[1])
    monkeypatch.setattr(calibrating, "ENOUGH_TO_CALIBRATE", 600)
    on_half = pf.screen(staff.survey)
    assert not np.allclose(on_half.log_odds, staff.log_odds)
    assert ((on_half.log_odds > 0) == (staff.log_odds > 0)).mean() > 0.99


@pytest.mark.parametrize("model", ["survey", "paper"])
def test_a_card_shows_the_evidence_of_the_person_table(staff, model):
    result = staff if model == "survey" else replace(staff, judge=staff.fits)
    for row in np.flatnonzero(result.assessed)[::300]:
        assert_allclose(Person(result, row).scale_evidence, result.evidence.iloc[row], atol=1e-8)


def test_the_order_of_the_rows_leaves_no_trace_in_a_large_surveys_interval(monkeypatch):
    monkeypatch.setattr(calibrating, "ENOUGH_TO_CALIBRATE", 1500)
    monkeypatch.setattr(prevalence, "MOST_PERSONS", 600)
    simulated = pf.simulate(3000, careless=0.1, seed=4)
    tables = simulated.table, simulated.table.sample(frac=1, random_state=1)
    first, shuffled = (pf.screen(pf.read(table, simulated.settings)).prevalence for table in tables)
    assert_allclose(first, shuffled, atol=1e-4)


def test_sliders_with_too_few_people_get_a_note():
    answers = pf.simulate(150, items=6, categories=5).answers
    sliders = 20 * answers - np.random.default_rng(0).integers(0, 21, answers.shape)

    def notes(**coding):
        return pf.screen(pf.read(sliders, {"scales": {"s": {"items": list(sliders), **coding}}}), starts=1).notes

    assert any("`bins`" in note for note in notes(categories=list(range(101))))
    assert not any("`bins`" in note for note in notes(bins=5))
