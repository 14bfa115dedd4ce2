from dataclasses import replace

import personfit as pf
from personfit.reporting.render import render_report
from personfit.reporting.write_up import methods_paragraph
from personfit.results.decisions import Log
from personfit.results.outcome import Outcome
from personfit.screening.person import CAUTION
from personfit.verdict.verdicts import GrayZone


def test_respondents_are_named_only_if_asked_for():
    simulated = pf.simulate(200, careless=0.2, shape="modal")
    table = simulated.table.assign(id=[f"person{n // 2}@example.org" for n in range(200)])
    result = pf.screen(pf.read(table, replace(simulated.settings, exclude={"id": ("person7@example.org",)})))
    outcome = Outcome(result, GrayZone(), Log().decide(result, GrayZone(), [3], "remove", note="my neighbour"))
    plain, detailed = render_report(outcome), render_report(outcome, respondents=True)
    for private in ("@example.org", "my neighbour"):
        assert private in detailed
        assert private not in plain
        assert private not in pf.calibration_of(result).to_json()
    assert CAUTION in plain


def test_the_methods_paragraph_reports_both_models_and_tells_them_apart(staff):
    outcome = Outcome(staff, GrayZone())
    paragraph = methods_paragraph(outcome)
    lowest = min(fit.mixture.prevalence for fit in staff.scales.values())
    for words in (
        "published mixture",
        "not been peer reviewed",
        f"{lowest:.1%}",
        f"{staff.prevalence.estimate:.1%}",
        f"{outcome.counts['aberrant']} respondents",
    ):
        assert words in paragraph


def test_the_methods_paragraph_says_why_some_above_the_cutoff_stay_undecided():
    result = pf.screen(pf.simulate(500, scales=3, difficulty_sd=0.6, careless={"midpoint": 0.2}).survey)
    held_back = ((result.persons["posterior"] > 0.8) & (result.persons["verdict"] == "undecided")).sum()
    assert held_back > 20
    expected = f"We left {held_back} more above 0.8 undecided, because no items clearly point opposite ways"
    assert expected in methods_paragraph(Outcome(result, result.zone))
