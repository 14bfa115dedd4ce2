import pytest

from headless import opened, page_of, text_of
from personfit.dashboard.naming import act_in_words
from personfit.results.decisions import REMOVE


@pytest.fixture(scope="module")
def workspace(samples):
    return opened(samples, "staff_survey")


def test_the_lapsed_are_listed_with_their_verdicts_and_cards(workspace, monkeypatch):
    app = page_of(workspace, "Flagged persons", monkeypatch).run()
    for view in ("The survey as a whole", "Who gave up part way?"):
        key = next(group.key for group in app.get("button_group") if view in group.options)
        app.session_state[key] = view
        app.run()
    lapses = workspace.outcome().result.lapses
    table = app.dataframe[0].value
    assert table["from question"].tolist() == lapses["onset"].tolist()
    assert table["chance of a lapse"].between(50, 99.9).all()
    assert "verdict" in table
    workspace.data.person = int(lapses.index[0])
    assert "stop following the questions" in text_of(app.run())
    assert "framed: seems to have stopped attending" in app.get("plotly_chart")[-1].proto.spec


def test_a_finding_ends_before_a_sentence_that_opens_with_a_number(samples, monkeypatch):
    app = page_of(opened(samples, "fieldwork"), "Flagged persons", monkeypatch).run()
    largest, rest = next(text.value for text in app.markdown if "finding" in text.value).split("<span", 1)
    assert "copies" in rest
    assert "copies" not in largest


def test_the_last_act_is_named_for_what_it_was(samples, monkeypatch):
    workspace = opened(samples, "staff_survey")
    app = page_of(workspace, "Flagged persons", monkeypatch).run()
    next(toggle for toggle in app.toggle if toggle.label == "Use the attention checks").set_value(False).run()
    assert workspace.data.last_act.what == "the use of attention checks"
    workspace.data.decide(workspace.outcome(), [3], REMOVE)
    assert act_in_words(workspace, workspace.data.last_act) == f"Removed '{workspace.data.survey.ids[3]}'"
