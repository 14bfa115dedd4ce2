"""A review under fast hands, in two tabs and on a projector, and the report that it ends in."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from driver import PATIENCE, Visitor

# Presses each key in the very task in which the next name appears, and gives the names that it saw.
AS_THE_NAME_SHOWS = """keys => new Promise(done => {
    const seen = [];
    const press = () => {
        const name = document.querySelector('[data-card]')?.parentElement.querySelector('strong').textContent;
        if (!name || name == seen.at(-1)) return;
        document.body.dispatchEvent(new KeyboardEvent('keydown', {key: keys[seen.length], bubbles: true}));
        seen.push(name);
        if (seen.length == keys.length) { observer.disconnect(); done(seen); }
    };
    const observer = new MutationObserver(press);
    observer.observe(document.body, {subtree: true, childList: true, characterData: true});
    press();
})"""
ALL_AT_ONCE = """keys => {
    for (const key of keys) document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
}"""


@pytest.fixture
def reviewer(browser, server, samples, tmp_path):
    """In the queue of a file that no other test has worked on."""
    data = pd.read_csv(samples / "random_clickers/data.csv", nrows=500).assign(test=tmp_path.name)
    data.to_csv(tmp_path / "data.csv", index=False)
    visitor = Visitor(browser, server.url)
    visitor.upload(tmp_path / "data.csv")
    visitor.click("See the verdicts")
    visitor.click("Review queue")
    yield visitor
    visitor.context.close()


def name_on_card(visitor):
    return re.search(r"(Respondent|Person) \S+", visitor.main.locator("p:has([data-card])").inner_text())[0]


def log_of(visitor, folder):
    visitor.click("Decision log")
    log = pd.read_csv(visitor.download("Log as CSV", folder))
    visitor.click("Review queue")
    return [(f"Respondent {person}", decision) for person, decision in zip(log["id"], log["decision"])]


def test_fast_keys_decide_once_on_whoever_was_named(reviewer, tmp_path):
    names = reviewer.page.evaluate(AS_THE_NAME_SHOWS, "kxxk")
    reviewer.settle()
    expected = list(zip(names, ["keep", "remove", "remove", "keep"]))

    # Keys that come before the next card is shown have no card to act on.
    expected.append((name_on_card(reviewer), "keep"))
    reviewer.page.evaluate(ALL_AT_ONCE, "kxx")
    expect(reviewer.page.get_by_test_id("stToast").first).to_contain_text("not counted")
    reviewer.settle()

    # The second click of a double click comes after the next card is drawn.
    expected.append((name_on_card(reviewer), "remove"))
    reviewer.main.get_by_role("button", name="Remove").hover()
    for count in (1, 2):
        reviewer.page.mouse.down(click_count=count)
        reviewer.page.mouse.up(click_count=count)
        reviewer.settle()

    for key in "nnnp":
        reviewer.page.keyboard.press(key)
    expect(reviewer.main).to_contain_text("9 of ")
    assert log_of(reviewer, tmp_path) == expected


def test_a_second_tab_a_projector_and_the_report_offline(reviewer, tmp_path):
    other_tab = reviewer.context.new_page()
    other_tab.goto(reviewer.page.url.replace("flagged_persons", "report"))
    expect(other_tab.get_by_text("Cleaned data", exact=True)).to_be_visible(timeout=PATIENCE)

    kept = int(name_on_card(reviewer).split()[1])
    reviewer.type("Note", "knows the manager")
    reviewer.click("Keep")
    reviewer.click("Previous")
    reviewer.click("Presentation mode")
    assert name_on_card(reviewer).startswith("Person")
    assert "knows the manager" not in reviewer.page.content()
    assert not re.search(rf"\b{kept}\b", reviewer.main.locator(".st-key-title-row").inner_text())
    reviewer.click("People")
    reviewer.page.get_by_text("Decide on all").click()
    reviewer.page.get_by_role("button", name="Remove").click()
    expect(reviewer.page.get_by_test_id("stToast")).to_contain_text("Removed")

    reviewer.page = other_tab
    everyone = pd.read_csv(reviewer.download("All rows, with verdicts", tmp_path)).set_index("id")
    assert everyone.loc[kept, ["personfit_decision", "personfit_note"]].tolist() == ["keep", "knows the manager"]
    listed = everyone["personfit_verdict"].isin(["undecided", "aberrant"])
    assert everyone["personfit_removed"].sum() == listed.sum() - 1

    report = reviewer.download("Report", tmp_path)
    reviewer.context.set_offline(True)
    asked, errors = [], []
    page = reviewer.context.new_page()
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(report.as_uri())
    charts = page.locator(".chart")
    assert charts.count() > 1
    for chart in charts.all():
        expect(chart.locator(".main-svg").first).to_be_attached()
    assert [url for url in asked if not url.startswith(("data:", "blob:"))] == [report.as_uri()]
    assert not errors
