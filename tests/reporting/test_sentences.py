"""What is said of the verdicts agrees with the model that gave them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import personfit as pf
from personfit.reporting import sentences
from personfit.reporting.render import render_report
from personfit.results.decisions import Log
from personfit.results.outcome import Outcome
from personfit.screening.person import Person
from personfit.verdict.verdicts import TYPICAL, VERDICTS, GrayZone


@pytest.fixture(scope="module")
def only_by_checks():
    """Attentive answers, of which some fail four checks and are aberrant for that alone."""
    simulated = pf.simulate(300, careless=0.0, shape="modal")
    names = [f"check_{n}" for n in range(4)]
    table = simulated.table.assign(**dict.fromkeys(names, np.where(np.arange(300) < 30, 2, 1)))
    result = pf.screen(pf.read(table, replace(simulated.settings, checks=dict.fromkeys(names, (1,)))))
    return Outcome(result, GrayZone(), Log())


def test_those_without_a_pattern_are_counted_under_words(only_by_checks):
    assert only_by_checks.patterns().loc["none in the answers", "aberrant"] > 20
    assert "“”" not in render_report(only_by_checks)


def test_the_report_says_how_checks_and_lapses_count(staff):
    report = render_report(Outcome(staff, GrayZone(), Log()))
    assert "These verdicts leave out the attention checks" in report
    assert sentences.ABOUT_LAPSES in report
    assert "From the answers alone, the model put the prevalence" in report


@pytest.mark.parametrize(
    ("failed", "passed", "said"),
    [
        ([1, 0, 3, 0], [9, 0, 1, 0], "Judged without the checks, 3 of the 4 aberrant (75%) and 1 of the 10 typical"),
        ([1, 0, 0, 0], [9, 0, 0, 0], "Judged without the checks, 1 of the 10 typical (10%) failed one."),
        ([0, 2, 0, 0], [0, 2, 0, 0], "Nobody"),
    ],
)
def test_the_checks_are_set_against_the_verdicts_that_occur(failed, passed, said):
    agreement = pd.DataFrame({"failed any": failed, "passed all": passed}, VERDICTS)
    assert sentences.checks_sentence(agreement).startswith(said)


def test_no_lapses_and_no_gaps_are_said_in_words(only_by_checks):
    assert sentences.lapses_sentence(0).startswith("Nobody")
    assert "none of the answers are missing" in sentences.reading_sentence(only_by_checks.result.survey)


def test_a_typical_card_admits_what_speaks_against_the_person(staff):
    typical = staff.verdicts(staff.zone) == TYPICAL
    from_answers = np.where(typical, staff.evidence.sum(axis=1), np.nan)
    odd_looking = Person(staff, int(np.nanargmax(from_answers))).reason(staff.zone)
    assert "hang together" not in odd_looking
    assert odd_looking.endswith("too little to count.")
    failed_only = np.flatnonzero((from_answers < 0) & (staff.checks_failed > 0))[0]
    assert "but an attention check was failed" in Person(staff, int(failed_only)).reason(staff.zone)


def test_the_bars_of_a_card_add_up_to_its_log_odds(staff):
    for row in np.flatnonzero(staff.assessed)[:5]:
        assert Person(staff, int(row)).contributions.sum() == pytest.approx(staff.log_odds[row])
