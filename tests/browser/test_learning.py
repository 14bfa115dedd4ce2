"""The Lab and the Simulation study in a browser."""

import sys

from playwright.sync_api import expect

from driver import Server, Visitor

# Served mode as `--serve` sets it, but on loopback.
ON_LOOPBACK = (
    "import sys; from personfit.dashboard import launch; launch.EVERY_INTERFACE = '127.0.0.1'; "
    "from personfit.cli import main; main(sys.argv[1:])"
)


def counts(visitor):
    return visitor.page.get_by_test_id("stMetricValue").all_inner_texts()


def test_a_lessons_address_opens_it_for_a_class(browser, tmp_path):
    with Server(tmp_path, "--serve", "localhost", command=(sys.executable, "-c", ON_LOOPBACK)) as served:
        teacher = Visitor(browser, f"{served.url}/lab?lesson=Why+skewed+scales+are+hard")
        assert teacher.page.get_by_role("combobox", name="Threshold shape").input_value() == "skewed"
        teacher.click("Next")
        assert "What does it cost" in teacher.text
        assert teacher.main.locator(".katex").count()
        assert not counts(teacher)
        teacher.click("Reveal")
        as_taught = counts(teacher)
        teacher.slide(0, "ArrowLeft")
        teacher.slide(1, "ArrowLeft")
        teacher.click("New sample")
        assert counts(teacher) != as_taught

        student = Visitor(browser, teacher.page.url)
        assert counts(student) == counts(teacher)
        student.click("Back")
        student.click("Next")
        student.click("Reveal")
        assert counts(student) == as_taught
        assert all(url.startswith((served.url, "blob:", "data:")) for url in student.requests)

        teacher.click("Send to the other pages")
        assert "simulated_in_the_lab.csv" in teacher.page.get_by_test_id("stSidebar").inner_text()
        student.open("Heatmaps")
        assert "needs a survey" in student.text


def test_a_study_and_its_factors_outlast_a_reload(browser, server):
    visitor = Visitor(browser, f"{server.url}/simulation_study")
    visitor.main.get_by_text("Factors", exact=True).click()
    visitor.type("Items", "5")
    visitor.select("Replications of each condition", "500")
    visitor.page.get_by_role("button", name="Run the study").click()
    cancel = visitor.page.get_by_role("button", name="Cancel")
    cancel.wait_for()
    visitor.page.reload()
    cancel.click()
    expect(visitor.page.get_by_role("button", name="Resume")).to_be_visible(timeout=120_000)
    visitor.open("Data")
    visitor.open("Simulation study")
    assert "of 18,000 replications are done" in visitor.text
    assert "36 conditions, 5 items" in visitor.text
    visitor.click("Delete")
    visitor.click("Delete it")
    assert "replications are done" not in visitor.text
