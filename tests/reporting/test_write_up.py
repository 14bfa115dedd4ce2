"""The text for the user's paper, and what must never be in anything that is passed on."""

import json
from dataclasses import replace

import pandas as pd
import pytest

import personfit as pf
import waves
from personfit.reporting.render import render_report
from personfit.reporting.sentences import headline
from personfit.reporting.summary import summary
from personfit.results.departures import departures, effect_of_departures
from personfit.results.listing import queue_of
from personfit.results.outcome import Outcome
from personfit.survey.plan import Registration, parse_registration, plan_of
from personfit.verdict.verdicts import GrayZone

REGISTERED = {"checks_failed": 2, "seconds_per_item": 1.5, "verdict": "aberrant"}


def test_the_paragraph_names_the_rules_and_checks_with_their_counts():
    cleaning = pf.clean(waves.screened(), REGISTERED)
    n = cleaning.persons["removed_by"].value_counts()
    for words in (
        f"(1) failed at least 2 attention checks (n = {n['checks_failed']})",
        f"(2) took 1.5 seconds or less per item (n = {n['seconds_per_item']})",
        f"(3) were classed as aberrant (n = {n['verdict']})",
        "'check_1' and 'check_2'",
        "not been peer reviewed",
        f"leaving {n['']:,} respondents",
        "follow our preregistered plan",
    ):
        assert words in cleaning.methods
    assert "paper" not in cleaning.methods


def test_a_model_that_decided_nothing_is_not_reported():
    paragraph = pf.clean(waves.screened(), {"checks_failed": 2}).methods.partition("We departed")[0]
    assert not [word for word in ("mixture", "Braeken", "prevalence", "aberrant") if word in paragraph]


def test_a_preregistration_needs_no_data_and_can_be_loaded_again(run, tmp_path):
    (tmp_path / "plan.toml").write_text(plan_of(REGISTERED).to_toml())
    text = run("preregister", tmp_path / "plan.toml", "--gray-zone", 0.2, 0.9).stdout
    assert "We will then exclude, in this order, respondents who (1) failed at least 2" in text
    assert "above a probability of 0.9" in text
    registered = parse_registration(text.encode())
    assert (registered.plan, registered.aberrant_above) == (plan_of(REGISTERED), 0.9)


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (REGISTERED, []),
        (REGISTERED | {"checks_failed": 1}, ["changed to one on those who failed at least 1"]),
        (REGISTERED | {"copies": True}, ["was added"]),
        (dict(reversed(REGISTERED.items())), ["another order"]),
        ({"checks_failed": 2}, ["1.5 seconds or less per item was not applied", "aberrant was not applied"]),
    ],
)
def test_every_change_of_a_rule_is_a_departure(plan, expected):
    found = pf.clean(waves.screened(), plan).departures
    assert len(found) == len(expected)
    assert all(words in sentence for words, sentence in zip(expected, found))


def test_other_checks_than_the_registered_are_a_departure():
    result = waves.screened()
    plan = plan_of(REGISTERED)
    settings = replace(result.survey.settings, plan=plan, registered=Registration(plan, checks=("check_1",)))
    expected = "The attention checks were 'check_1' and 'check_2', not 'check_1'."
    assert departures(Outcome(result, result.zone, stated=settings)) == [expected]


def test_evidence_that_was_left_out_is_a_departure():
    result = pf.score(waves.frame()[:50], pf.calibration_of(waves.screened()), checks=False)
    assert pf.clean(result, REGISTERED).departures == ["The verdict did not draw on the attention checks."]


def test_a_moved_cutoff_and_a_review_are_departures_that_the_report_lists():
    result = waves.screened()
    kept = result.persons.query("removed_by == ''")["id"].head(2)
    outcome = pf.clean(result, REGISTERED, pd.DataFrame({"id": kept, "decision": "remove"})).outcome
    assert effect_of_departures(outcome).endswith("lacks 2 of them.")
    outcome = replace(outcome, zone=GrayZone(0.2, 0.9))
    expected = ["cut-off was a probability of 0.9, not 0.8", "we removed 2 respondents whom the plan keeps"]
    report = render_report(outcome)
    assert all(words in found and words in report for words, found in zip(expected, departures(outcome), strict=True))


def test_copies_are_in_the_headline_and_the_queue():
    result = waves.screened()
    outcome = Outcome(result, result.zone)
    assert f"{result.copies.in_a_set.sum()} records" in headline(outcome)
    assert {row for rows in result.copies.sets for row in rows} <= set(queue_of(outcome).rows)


@pytest.mark.parametrize("id_column", ["id", "ip_address"])
def test_addresses_are_counted_and_reach_nothing_that_is_passed_on(id_column):
    table = waves.frame()
    addresses = table["ip_address"]
    settings = replace(
        waves.screened().survey.settings,
        id=id_column,
        exclude={"ip_address": (addresses[0],)},
        plan=plan_of({"office": {"column": "ip_address", "one_of": addresses[1]}, "repeated_address": True}),
        sources=(),
    )
    result = pf.score(table, pf.calibration_of(waves.screened()), settings)
    outcome = Outcome(result, result.zone)
    told = summary(outcome, respondents=True)
    assert told["repeats"]["ip_address"] == addresses[addresses != addresses[0]].duplicated().sum() > 0
    passed_on = render_report(outcome, True), json.dumps(told), pf.preregistration(settings)
    assert not [text for text in (*passed_on, pf.calibration_of(result).to_json()) if "2001:db8" in text]
