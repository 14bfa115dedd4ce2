"""The plan by point and click, later batches, and the lines that reproduce a result."""

import shlex
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

import waves
from personfit import exports
from personfit.dashboard import session
from personfit.dashboard.launch import APP_FOLDER
from personfit.dashboard.reproducing import FILES
from personfit.dashboard.workspace import Workspace
from personfit.errors import InputError
from personfit.reporting.reproducing import Recipe
from personfit.storage.journal import Journal, default_path
from personfit.storage.project import project_bytes
from personfit.storage.reviews import Reviews
from personfit.survey.plan import plan_of
from personfit.survey.reader import stated_settings
from personfit.verdict.verdicts import GrayZone


def as_file(table):
    return table.to_csv(index=False).encode()


def opened(table):
    workspace = Workspace(Reviews(Journal(default_path())))
    workspace.open(as_file(table), "first batch.csv", stated_settings(waves.SETTINGS))
    return workspace


def page_of(workspace, monkeypatch):
    monkeypatch.setattr(session, "_attach", lambda: workspace)
    monkeypatch.setattr(session, "prepare_pages", lambda workspace: None)
    app = AppTest.from_file(APP_FOLDER / "pages" / "plan_and_sources.py", default_timeout=60)
    app.session_state["navigated"] = True
    return app.run()


def cleaned_bytes(workspace):
    return exports.to_csv(exports.cleaned(workspace.outcome()))


def test_clicks_change_the_plan_without_a_refit_and_can_be_undone(monkeypatch):
    workspace = opened(waves.frame()[:400])
    data = workspace.data
    data.change_settings(replace(data.settings, plan=plan_of({"gone": {"column": "gone", "below": 1}})), "the plan")
    fit = workspace.fit()
    app = page_of(workspace, monkeypatch)
    assert not app.exception
    assert "which the file lacks" in app.error[0].value
    app.button("once-drop-gone").click().run()
    app.button("once-add-verdict").click().run()
    app.button("once-add-checks_failed").click().run()
    app.number_input("rule-checks_failed-").set_value(2).run()
    app.button("once-later-checks_failed").click().run()
    assert list(data.settings.plan.to_dict().items()) == [("verdict", "aberrant"), ("checks_failed", 2)]
    assert any(f"removes {workspace.outcome().removed.sum()} of 400" in text.value for text in app.markdown)
    assert workspace.fit() is fit
    data.undo()
    assert list(data.settings.plan.to_dict()) == ["checks_failed", "verdict"]


def test_no_view_shows_an_address_while_presenting(monkeypatch):
    table = waves.frame()
    workspace = opened(table)
    workspace.presenting = True
    plan = plan_of({"office": {"column": "ip_address", "one_of": table["ip_address"][0]}})
    workspace.data.change_settings(replace(workspace.data.settings, plan=plan), "the plan")
    app = page_of(workspace, monkeypatch)
    for view in ("Plan", "Copies", "Sources", "Over time", "Preregistration"):
        app.session_state["plan-view"] = view
        assert not app.run().exception
        shown = [str(getattr(element, "proto", "")) for element in app.main]
        assert not [text for text in shown + [frame.value.to_csv() for frame in app.dataframe] if "db8" in text]


def test_a_later_batch_keeps_the_verdicts_and_decisions_and_the_recipe_gives_the_same_file(run, tmp_path, monkeypatch):
    table = waves.frame().assign(consent="Yes")
    table.loc[700, "consent"] = "No"
    files = {"first batch.csv": as_file(table[:500]), "later.csv": as_file(table[:800])}
    workspace = opened(table[:500])
    before = workspace.outcome()
    workspace.data.decide(before, [3], "remove", note="=odd")
    workspace.data.decide(before, [int(before.removed.argmax())], "blank", ["team", "growth"])
    workspace.data.change("the gray zone", zone=GrayZone(1 / 3, 0.6))
    first_cleaned = cleaned_bytes(workspace)
    with pytest.raises(InputError, match="lacks 'team_1'"):
        workspace.add_batch(as_file(table[500:].drop(columns="team_1")), "wrong.csv")

    workspace.add_batch(files["later.csv"], "later.csv")
    data = workspace.data
    outcome = workspace.outcome()
    assert outcome.result.log_odds[:500] == pytest.approx(before.result.log_odds)
    assert (len(outcome.removed), outcome.removed_by[3], outcome.removed_by[700]) == (800, "review", "refusal")
    assert cleaned_bytes(workspace).startswith(first_cleaned)

    data.decide(outcome, [750], "remove")
    outcome = workspace.outcome()
    after_a_crash = opened(table[:500])
    after_a_crash.data.restore(after_a_crash.data.offers[0])
    after_a_crash.add_batch(files["later.csv"], "later.csv")
    after_a_crash.data.restore(after_a_crash.data.offers[0])
    assert cleaned_bytes(after_a_crash) == cleaned_bytes(workspace)

    reopened = Workspace()
    reopened.open(project_bytes(data.content, data.document, outcome.result), "saved.personfit")
    assert cleaned_bytes(reopened) == cleaned_bytes(workspace)

    monkeypatch.chdir(tmp_path)
    recipe = Recipe(outcome, data.document.choices, list(files))
    for name, content in (files | {name: FILES[name](data) for name in recipe.other_files}).items():
        content = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else exports.to_csv(exports.Sheet(content)))
    assert run(*shlex.split(recipe.command())[1:]).exit_code == 0
    exec(recipe.python(), {})
    assert (tmp_path / "results/cleaned.csv").read_bytes() == cleaned_bytes(workspace)
    assert (tmp_path / "cleaned.csv").read_bytes() == cleaned_bytes(workspace)

    workspace.drop_batch()
    assert cleaned_bytes(workspace) == first_cleaned
