import re
from dataclasses import replace

import pandas as pd

import personfit as pf
from driver import Visitor
from personfit.reporting.render import render_report
from personfit.results.outcome import Outcome
from personfit.survey.settings import settings_of


def test_an_analysis_is_picked_by_clicks_and_outlasts_a_reload(browser, server, staff, tmp_path):
    visitor = Visitor(browser, f"{server.url}/impact")
    visitor.click("Staff survey")
    visitor.select("Estimate", "Group differences")
    visitor.main.get_by_text("Sampling design", exact=True).click()
    visitor.select("Stratum", "device")
    visitor.click("Apply the design")
    visitor.visit(visitor.page.url)
    found = pd.read_csv(visitor.download("All analyses", tmp_path))
    visitor.click("Presentation mode")
    assert "Do the results stand?" in visitor.text
    assert "whose 'device' is 'phone'" in visitor.text
    stated = {"Analysis 1": {"outcome": "engagement", "predictors": "device", "kind": "groups"}}
    expected = pf.analyse(staff, stated, stratum="device").table
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_the_opening_page_prints_on_one_sheet_however_much_it_says(browser, staff, tmp_path):
    wordy = "a name as long as a question " * 3
    plan = {f"rule {n}": {"column": "seconds", "below": 60 + 10 * n} for n in range(7)} | {"verdict": "aberrant"}
    analyses = {f"{wordy}{n}": {"outcome": "team", "predictors": "device"} for n in range(4)}
    stated = settings_of({"plan": plan, "analyses": analyses})
    settings = replace(staff.survey.settings, plan=stated.plan, analyses=stated.analyses)
    (tmp_path / "report.html").write_text(render_report(Outcome(staff, staff.zone, stated=settings)), "utf-8")
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('.brief ~ *').forEach(part => part.remove())")
    assert page.locator(".brief").bounding_box()["height"] > 1050, "it needs shrinking"
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1
    page.close()
