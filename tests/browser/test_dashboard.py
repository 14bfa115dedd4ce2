import re
import socket
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

import personfit as pf
from driver import PAGES, Server, Visitor
from personfit.verdict.verdicts import VERDICTS


def counts(visitor):
    return [int(text.replace(",", "")) for text in visitor.page.get_by_test_id("stMetricValue").all_inner_texts()]


def card_title(visitor):
    return re.search(r"(Respondent|Row|Person) \S+", visitor.text)[0]


def test_an_upload_reaches_every_page_and_nothing_leaves_the_machine(browser, server, samples):
    visitor = Visitor(browser, f"{server.url}/heatmaps")
    assert "needs a survey" in visitor.text
    visitor.open("Data")
    visitor.upload(samples / "staff_survey/data.csv")
    visitor.click("See the verdicts")
    expect(visitor.page.get_by_test_id("stMetricValue")).to_have_count(3)
    typical, undecided, aberrant = counts(visitor)
    assert aberrant == (pf.screen(pf.read(samples / "staff_survey/data.csv")).persons["verdict"] == "aberrant").sum()
    visitor.slide(0, "Home")
    assert counts(visitor)[0] < typical
    assert counts(visitor)[1] > undecided
    for title in PAGES:
        visitor.open(title)
        assert not visitor.page.get_by_test_id("stAlertContentError").count(), title
    assert all(url.startswith((server.url, "blob:", "data:")) for url in visitor.requests)
    # A server on every interface would answer at this other loopback address too.
    with pytest.raises(OSError):
        socket.create_connection(("127.0.0.2", server.port), 2)


def test_a_meeting_loses_nothing(browser, samples, tmp_path):
    data, decided = samples / "all_one_way/data.csv", {}

    def logged(visitor):
        visitor.open("Flagged persons")
        visitor.click("Decision log")
        return pd.read_csv(visitor.download("Log as CSV", tmp_path)).set_index("id")["decision"].to_dict()

    server = Server(tmp_path)
    with server:
        visitor = Visitor(browser, server.url)
        visitor.upload(data)
        visitor.click("See the verdicts")
        visitor.click("Review queue")
        for decision, buttons in {
            "remove": ["Remove"],
            "blank": ["Blank scales", "rooms", "Keep, with these blank"],
        }.items():
            decided[int(card_title(visitor).split()[1])] = decision
            for button in buttons:
                visitor.click(button)
        visitor.click("People")
        visitor.page.get_by_test_id("stDataFrame").first.click(position={"x": 200, "y": 50})
        visitor.settle()
        decided[int(card_title(visitor).split()[1])] = "keep"
        visitor.type("Note", "read it twice")
        visitor.click("Keep")
        visitor.slide(0, "Home")
        visitor.select("Sort by", "File order")
        visitor.visit(visitor.page.url)
        assert logged(visitor) == decided
    with server:
        visitor.visit(server.url)
        visitor.upload(data)
        visitor.click("Restore decisions")
        assert logged(visitor) == decided
        visitor.open("Report")
        project = visitor.download("Project", tmp_path)

        other = Visitor(browser, server.url)
        other.upload(project)
        assert logged(other) == decided
        other.open("Report")
        cleaned = pd.read_csv(other.download("Cleaned data", tmp_path)).set_index("id")
    removed, blanked, kept = decided
    assert removed not in cleaned.index
    assert cleaned.loc[kept].notna().all()
    assert cleaned.loc[blanked].isna().loc[lambda blank: blank].index.tolist() == [f"rooms_{n}" for n in range(1, 7)]


def test_users_text_stays_text(browser, server, tmp_path):
    markup = "<a href='//x.test'>a</a> ![b](//x.test) **c** :red[d] $e$ www.x.test"
    simulated = pf.simulate(200, scales=2, items=5, reverse=1, shape="modal", careless=0.2)
    words = [f"{code} = <b>{markup}" for code in range(1, 6)]
    table = (
        simulated.answers.map(lambda code: words[int(code) - 1])
        .add_prefix(markup)
        .assign(id=[f"={n}{markup}" for n in range(200)], country=[markup, "<i>x"] * 100)
    )
    table.to_csv(tmp_path / "data.csv", index=False)
    scales = {f"{markup}{n}": {"items": list(table)[5 * n : 5 * n + 5], "categories": words} for n in range(2)}
    (tmp_path / "settings.toml").write_text(
        pf.read(table, {"id": "id", "group": "country", "scales": scales}).settings.to_toml()
    )

    def assert_inert(page):
        assert not page.locator(
            "[href*='x.test'], [*|href*='x.test'], img[src*='x.test'], .katex, "
            ".stMarkdownColoredText, tspan[style*=font-]:text-matches('[a-z]')"  # the charts' own bold text is numbers
        ).count()

    visitor = Visitor(browser, server.url)
    visitor.click("Random clickers")
    visitor.click("Open another file")
    visitor.upload(tmp_path / "data.csv")
    visitor.click("Settings")
    visitor.page.get_by_label("Load settings").locator("input").set_input_files(tmp_path / "settings.toml")
    expect(visitor.main).to_contain_text("10 items in 2 scales")
    visitor.open("Flagged persons")
    visitor.click("Review queue")
    assert markup in visitor.text.replace("\u2060", "")
    visitor.type("Note", markup)
    for view in ("Keep", "Previous", "Evidence", "Blank scales", "The survey as a whole"):
        visitor.click(view)
        assert_inert(visitor.page)
    for title in PAGES[:10]:
        visitor.open(title)
        assert_inert(visitor.page)

    visitor.open("Report")
    visitor.click("List respondents by id")
    report = visitor.download("Report", tmp_path)
    visitor.page.goto(report.as_uri())
    expect(visitor.page.locator(".chart .main-svg").first).to_be_visible()
    assert markup in visitor.page.locator("main").inner_text()
    assert_inert(visitor.page)
    assert not [url for url in visitor.requests if "x.test" in url]


def test_served_visitors_are_kept_apart_and_nothing_is_on_disk(browser, tmp_path):
    # Served mode as `--serve` sets it, but on loopback.
    code = (
        "import sys; from personfit.dashboard import launch; launch.EVERY_INTERFACE = '127.0.0.1'; "
        "from personfit.cli import main; main(sys.argv[1:])"
    )
    with Server(tmp_path, "--serve", "localhost", command=(sys.executable, "-c", code)) as served:
        first = Visitor(browser, served.url)
        first.click("Random clickers")
        first.click("See the verdicts")
        first.click("Review queue")
        first.click("Remove")
        first.visit(first.page.url)
        assert "Undo" in first.text
        assert "needs a survey" in Visitor(browser, first.page.url).text
    assert not (tmp_path / "kept").exists()


def test_a_review_goes_by_the_keyboard_and_keeps_its_notes(browser, server, tmp_path):
    visitor = Visitor(browser, server.url)
    for button in ("Random clickers", "See the verdicts", "Review queue"):
        visitor.click(button)
    first = card_title(visitor)
    visitor.type("Note", "knows the next box")
    visitor.page.get_by_label("Note", exact=True).blur()
    for key in "npxku":
        visitor.page.keyboard.press(key)
        visitor.settle(0.6)
    visitor.click("Decision log")
    log = pd.read_csv(visitor.download("Log as CSV", tmp_path))
    assert log["decision"].tolist() == ["remove", "keep (undone)", "undo"]
    assert (f"Respondent {log['id'][0]}", log["note"][0]) == (first, "knows the next box")


def test_a_file_from_the_command_line_is_edited_and_judged_by_a_calibration(browser, samples, staff, tmp_path):
    pf.calibration_of(staff).save(tmp_path / "calibration.json")
    with Server(tmp_path, samples / "staff_survey/data.csv") as own:
        visitor = Visitor(browser, own.url)
        visitor.click("Scales")
        visitor.select("Scale to edit", "(a new scale)")
        visitor.page.get_by_label("Name", exact=True).fill("colleagues")
        visitor.select("Also all columns from", "team_1")
        visitor.select("Up to and including", "team_4")
        visitor.click("Apply")
        expect(visitor.main).to_contain_text("40 items in 6 scales")
        visitor.click("Settings")
        assert (
            'colleagues]\nitems = [\n    "team_1"' in visitor.download("Download settings.toml", tmp_path).read_text()
        )
        visitor.page.get_by_label("Judge by a saved calibration").locator("input").set_input_files(
            tmp_path / "calibration.json"
        )
        expect(visitor.main).to_contain_text("judged by a saved calibration")
        visitor.click("See the verdicts")
        expect(visitor.page.get_by_test_id("stMetricValue")).to_have_count(3)
        assert counts(visitor) == [(staff.persons["verdict"] == verdict).sum() for verdict in VERDICTS[:3]]
        visitor.click("Presentation mode")
        visitor.click("Review queue")
        assert card_title(visitor).startswith("Person")
