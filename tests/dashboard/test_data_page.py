"""The Data page's forms."""

import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from streamlit.testing.v1 import AppTest

import personfit as pf
from personfit.dashboard import ahead, fields, session
from personfit.dashboard.launch import APP_FOLDER
from personfit.dashboard.workspace import Workspace
from personfit.records import dumped, loaded
from personfit.storage.document import Document

ITEMS = ["i01", "i02", "i03", "i04"]


@pytest.fixture
def page_with(monkeypatch):
    def opened(content, name, view):
        workspace = Workspace()
        workspace.open(content, name)
        monkeypatch.setattr(session, "_attach", lambda: workspace)
        monkeypatch.setattr(ahead, "prepare_pages", lambda _: None)
        app = AppTest.from_file(APP_FOLDER / "pages" / "data.py", default_timeout=60)
        app.session_state["navigated"] = True
        app.session_state["data-view"] = view
        return app.run(), workspace.data

    return opened


def field(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def pick_new_scale(app, items):
    field(app.selectbox, "Scale to edit").select("(a new scale)").run()
    field(app.text_input, "Name").input("mine")
    field(app.multiselect, "Items").set_value(items).run()


def test_a_scale_made_by_hand_gets_each_items_labelled_answers_and_can_be_changed_first(page_with, tmp_path):
    answers = pf.simulate(200, shape="modal").answers
    answers["i01"] = 2 * answers["i01"] - np.arange(200) % 2
    labels = {item: {code: f"step {code}" for code in range(1, 6)} for item in answers}
    labels["i01"] = {code: f"point {code}" for code in range(11)}
    pyreadstat.write_sav(answers, tmp_path / "data.sav", variable_value_labels=labels)
    app, data = page_with((tmp_path / "data.sav").read_bytes(), "data.sav", "Scales")
    pick_new_scale(app, ITEMS[:3])
    assert field(app.multiselect, "Answers to i01").value == [str(code) for code in range(11)]
    field(app.multiselect, "Reverse-worded items").select("i02")
    field(app.multiselect, "Codes or words that mean no answer").select("10").run()
    field(app.button, "Apply").click().run()
    assert data.survey.scales["mine"].n_categories.tolist() == [10, 5, 5]
    assert data.settings.scales["mine"].reverse == ("i02",)


def test_a_scale_made_by_hand_raises_its_question_which_outlasts_a_new_name_and_storing(page_with):
    answers = pf.simulate(300, shape="modal").answers.astype(int).replace({2: 6, 3: 2, 4: 3, 5: 4})
    app, data = page_with(answers.to_csv(index=False).encode(), "data.csv", "Scales")
    pick_new_scale(app, ITEMS)
    field(app.button, "Apply").click().run()
    field(app.text_input, "Name").input("renamed").run()
    field(app.button, "Apply").click().run()
    stored = loaded(Document, dumped(data.document), "", "")
    (asked,) = [asked for asked in stored.open_questions if asked.question.scales == ("renamed",)]
    assert "6" in asked.question.text
    assert not asked.is_answered


def test_a_message_names_a_field_and_the_field_mends_the_file(page_with):
    answers = pf.simulate(60, shape="modal").answers.astype(int)
    rows = answers.rename_axis("p").reset_index().melt("p", var_name="w", value_name="v")
    app, data = page_with(rows.to_csv(index=False).encode(), "data.csv", "Settings")
    label = fields.label_of("long")
    assert label in re.sub(r"[\\\u2060]", "", app.error[0].value)
    field(app.multiselect, label).set_value(["p", "w", "v"])
    field(app.button, "Read the file again").click().run()
    assert data.survey.codes.shape == answers.shape


def test_every_key_can_be_typed(page_with):
    app, data = page_with(pd.DataFrame(pf.simulate(60).answers).to_csv(index=False).encode(), "data.csv", "Settings")
    app.session_state["as-text"] = True
    app.run().text_area[0].input(f"missing = [-7]\n{data.settings.to_toml()}")
    app.session_state["as-text"] = True
    field(app.button, "Apply").click().run()
    assert data.settings.missing == (-7,)


def test_messages_point_to_fields():
    assert fields.pointed("If it is a header, set `header_rows = 1`.").endswith("“Header rows” = 1 (Data › Settings).")
    assert "All settings as text" in fields.pointed("Name its start under `since`.")
    for message in ("`bins` in the settings must be a whole number.", "It needs the `r` extra."):
        assert fields.pointed(message) == message
    assert fields.FIELDS.keys() <= fields.KEYS
