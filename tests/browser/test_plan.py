"""The plan under quick clicks."""

from playwright.sync_api import expect

from driver import Visitor


def test_quick_clicks_each_count_once_and_outlast_a_reload(browser, server):
    visitor = Visitor(browser, server.url)
    visitor.click("Fieldwork")
    visitor.open("Plan and sources")
    visitor.main.locator(".st-key-once-drop-bots button:visible").first.dblclick()
    visitor.settle()
    for _ in range(2):
        visitor.main.locator("[class*=st-key-rule-seconds_per_item]").get_by_test_id("stNumberInputStepUp").click()
    expect(visitor.main).to_contain_text("took 2 seconds or less")
    visitor.visit(visitor.page.url)
    expect(visitor.main).to_contain_text("1. Failed checks")
    expect(visitor.main).to_contain_text("took 2 seconds or less")
    visitor.context.close()
