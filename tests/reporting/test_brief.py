import re
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

import personfit as pf
from personfit.diagnostics.indices import INDICES
from personfit.reporting.render import render_report
from personfit.results.outcome import Outcome
from personfit.survey.settings import settings_of

STATED = {
    "plan": {"checks_failed": 1, "unfinished": 0.02, "misfit": {"index": "lz", "below": -4}, "verdict": "aberrant"},
    "analyses": {
        "<b>phones</b>": {"outcome": "device", "predictors": ["team", "growth"]},
        "shares": {"outcome": "device"},
        "broken": {"outcome": "team", "predictors": ["gone"]},
    },
}


@pytest.fixture(scope="module")
def outcome(staff):
    stated = settings_of(STATED)
    return Outcome(staff, staff.zone, stated=replace(staff.survey.settings, plan=stated.plan, analyses=stated.analyses))


@pytest.fixture(scope="module")
def report(outcome):
    return BeautifulSoup(render_report(outcome), "html.parser").main


def test_the_report_opens_with_one_percentage_and_no_jargon(report, outcome):
    brief = report.find(True)
    text = brief.get_text(" ")
    assert re.findall(r"[\d.]+%", text) == [f"{outcome.removed.mean():.0%}"]
    for jargon in ("odds", "posterior", "aberrant", *(index.label for index in INDICES.values())):
        assert not re.search(rf"\b{re.escape(jargon)}\b", text), jargon
    counts = [int(reason.text.split()[0]) for reason in brief.ul.find_all("li")]
    assert len(counts) >= 3
    assert sum(counts) == outcome.removed.sum()
    assert len(brief.select(".chart")) == 2
    assert "1 of the analyses could not be computed" in text


def test_each_analysis_has_its_plots_or_its_reason(report):
    text = report.get_text(" ")
    assert "<b>phones</b>" in text
    assert "There is no column or scale 'gone'" in text
    assert len(re.findall("Your plan moves the (?:logistic slope|share)", text)) == 4
    assert not re.search(r"\bnan\b", text, re.I)


def test_a_plan_that_leaves_nobody_still_gives_a_report():
    simulated = pf.simulate(100, scales=2)
    settings = simulated.settings.to_dict() | {
        "plan": {"all": {"column": "id", "above": 0}},
        "analyses": {"main": {"outcome": "scale_1", "predictors": "scale_2"}},
    }
    result = pf.screen(pf.read(simulated.table, settings), "paper")
    text = BeautifulSoup(render_report(Outcome(result, result.zone)), "html.parser").main.get_text(" ")
    assert "Too few respondents are left to say." in text
    assert "Your plan: no estimate." in text
    assert not re.search(r"\bnan\b|stands, whoever|does not depend", text, re.I)
