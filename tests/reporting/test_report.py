from dataclasses import replace

import personfit as pf
from personfit.reporting.render import render_report
from personfit.results.decisions import Log
from personfit.results.outcome import Outcome
from personfit.screening.person import CAUTION
from personfit.verdict.verdicts import GrayZone


def test_respondents_are_named_only_if_asked_for():
    simulated = pf.simulate(200, careless=0.2, shape="modal")
    table = simulated.table.assign(id=[f"person{n // 2}-of-acme" for n in range(200)])
    result = pf.screen(pf.read(table, replace(simulated.settings, exclude={"id": ("person7-of-acme",)})))
    outcome = Outcome(result, GrayZone(), Log().decide(result, GrayZone(), [3], "remove", note="my neighbour"))
    plain, detailed = render_report(outcome), render_report(outcome, respondents=True)
    for private in ("-of-acme", "my neighbour"):
        assert private in detailed
        assert private not in plain
        assert private not in pf.calibration_of(result).to_json()
    assert CAUTION in plain


def test_a_panels_ids_that_a_rule_lists_reach_no_report():
    simulated = pf.simulate(200, careless=0.2)
    table = simulated.table.assign(PROLIFIC_PID=[f"5f{n}-of-acme" for n in range(200)])
    result = pf.screen(pf.read(table, replace(simulated.settings, exclude={"PROLIFIC_PID": ("5f7-of-acme",)})))
    assert result.persons["removed_by"][7] == "excluded"
    assert "-of-acme" not in render_report(Outcome(result, GrayZone()))
