"""What the user did stays done: random sequences of acts, and the cases that once lost work."""

import io
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from streamlit.testing.v1 import AppTest

import personfit as pf
from personfit import exports
from personfit.dashboard import ahead, editing, queueing, session
from personfit.dashboard.launch import APP_FOLDER
from personfit.dashboard.queueing import Card
from personfit.dashboard.workspace import Workspace
from personfit.errors import InputError
from personfit.results.decisions import BLANK, KEEP, REMOVE
from personfit.results.listing import queue_of
from personfit.storage.comparing import differences
from personfit.storage.document import Choices, Document
from personfit.storage.journal import Journal
from personfit.storage.project import project_bytes
from personfit.storage.reviews import Reviews
from personfit.survey.codebook import with_codebook
from personfit.survey.plan import plan_of
from personfit.survey.settings import ScaleSettings, Settings
from personfit.verdict.verdicts import PRESETS, GrayZone

WIDE = PRESETS["Review widely"]
CODEBOOK = b"item,text\ns1_01,I like it\n"


@cache
def wave(seed):
    answers = pf.simulate(150 - seed, scales=3, items=4, reverse=1, shape="modal", careless=0.2, seed=seed).answers
    return answers.astype(int).assign(id=[f"r{row}" for row in range(len(answers))], weight=[0.5, 1.5, 1][seed])


@cache
def workbook():
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="xlsxwriter") as writer:
        wave(0).assign(weight=[0.5, 1.5] * 75).to_excel(writer, sheet_name="spring", index=False)
        wave(1).drop(columns="weight").add_prefix("x").to_excel(writer, sheet_name="autumn", index=False)
    return file.getvalue()


@cache
def calibration():
    return pf.calibration_of(pf.screen(pf.read(wave(2).drop(columns="weight"))))


def started(folder, content=None, name="waves.xlsx"):
    """As after a start of the server: nothing but the journal is left."""
    workspace = Workspace(Reviews(Journal(Path(folder) / "kept.sqlite")))
    workspace.open(content or workbook(), name)
    return workspace


def cleaned(workspace):
    return exports.to_csv(exports.cleaned(workspace.outcome()))


def saved(workspace):
    return project_bytes(workspace.data.content, workspace.data.document, workspace.outcome().result)


def decide(workspace, rows, action, *more):
    workspace.data.decide(workspace.outcome(), rows, action, *more)


def actions(workspace):
    return {row: decision.action for row, decision in workspace.data.document.log.by_row.items()}


def save_scale(data, name, items, replacing=None):
    proposal = editing.proposal_for(data, name, ScaleSettings(tuple(items)), replacing)
    editing.save_scale(data, proposal, name, proposal.settings.scales[name])


class Work(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.origin = workbook(), "waves.xlsx"
        self.workspace = started(self.folder.name)
        self.before = []  # the document and the cleaned data before each act that can still be undone

    def teardown(self):
        self.workspace.close()
        self.folder.cleanup()

    @property
    def data(self):
        return self.workspace.data

    def act(self, do):
        state, content = self.data.state, cleaned(self.workspace)
        try:
            do()
        except InputError:
            assert self.data.state is state, "a refused act changes nothing"
        if self.data.state is not state:
            self.before.append((state.document, content))

    def assert_is(self, document, content):
        assert replace(self.data.document, log=document.log) == document
        assert self.data.document.log.by_row == document.log.by_row
        assert cleaned(self.workspace) == content

    @rule(
        rows=st.lists(st.integers(0, 5), min_size=1, max_size=3, unique=True),
        action=st.sampled_from([KEEP, REMOVE, BLANK]),
        scale=st.integers(0, 2),
        note=st.sampled_from([None, "", "asked twice"]),
    )
    def decide(self, rows, action, scale, note):
        names = list(self.data.settings.scales)
        self.act(lambda: decide(self.workspace, rows, action, [names[scale % len(names)]], note))

    @rule(
        part=st.sampled_from(
            [
                *({"zone": zone} for zone in PRESETS.values()),
                {"choices": Choices("paper")},
                {"choices": Choices()},
                {"cutoffs": {"longstring": 4.0}},
            ]
        )
    )
    def choose(self, part):
        self.act(lambda: self.data.change("a choice", **part))

    @rule(plan=st.sampled_from([{}, {"verdict": "undecided"}, {"long": {"index": "longstring", "above": 5}}]))
    def plan(self, plan):
        self.act(lambda: self.data.change_settings(replace(self.data.settings, plan=plan_of(plan)), "the plan"))

    @rule(edit=st.sampled_from(["scale", "leave out", "answer", "sheet", "codebook", "calibration"]))
    def edit(self, edit):
        data, now = self.data, self.data.settings
        edits = {
            "scale": lambda: save_scale(data, "mixed", data.survey.items[2:6]),
            "leave out": lambda: data.change_settings(replace(now, scales=dict(list(now.scales.items())[:2])), "less"),
            "answer": lambda: [editing.answer(data, text, 1) for text in list(data.document.questions)[:1]],
            "sheet": lambda: editing.read_again(data, Settings(sheet="spring" if now.sheet == "autumn" else "autumn")),
            "codebook": lambda: data.change_settings(with_codebook(now, CODEBOOK, "codebook.csv"), "a codebook"),
            "calibration": lambda: editing.judge_by(data, calibration()),
        }
        self.act(edits[edit])

    @precondition(lambda self: self.before)
    @rule()
    def undo(self):
        self.data.undo()
        self.assert_is(*self.before.pop())

    @rule(page=st.sampled_from(["flagged_persons", "data"]))
    def reload(self, page):
        """A new browser session, whose widgets all start from nothing."""
        state = self.data.state
        app = AppTest.from_file(APP_FOLDER / "pages" / f"{page}.py", default_timeout=120)
        app.session_state["navigated"] = True
        with patch.object(session, "_attach", lambda: self.workspace), patch.object(ahead, "first_views", lambda _: ()):
            assert not app.run().exception
        assert self.data.state is state

    @rule()
    def kill_the_server(self):
        document, content = self.data.document, cleaned(self.workspace)
        self.workspace = started(self.folder.name, *self.origin)
        if differences(document, self.data.document) or document.questions != self.data.document.questions:
            self.data.restore(self.data.offers[0])
        self.assert_is(document, content)
        self.before = []

    @rule()
    def save_and_open_a_project(self):
        document, content = self.data.document, cleaned(self.workspace)
        self.origin = saved(self.workspace), "waves.personfit"
        self.workspace = started(self.folder.name, *self.origin)
        assert self.data.document == document
        assert cleaned(self.workspace) == content
        self.before = []

    @invariant()
    def no_act_is_logged_twice(self):
        keys = [entry.key for entry in self.data.document.log.entries]
        assert len(keys) == len(set(keys))


TestWork = Work.TestCase
TestWork.settings = settings(
    max_examples=8,
    stateful_step_count=12,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture
def workspace(tmp_path):
    return started(tmp_path)


def test_restoring_keeps_what_was_changed_since_opening(workspace, tmp_path):
    workspace.data.change("both", zone=WIDE, choices=Choices("paper"), cutoffs={"lz": -2.0})
    save_scale(
        workspace.data, "short", ["s1_01", "s1_02", "s1_03"], replacing=next(iter(workspace.data.settings.scales))
    )
    decide(workspace, [1], REMOVE)

    again = started(tmp_path)
    data = again.data
    data.change("a cut-off", cutoffs={"longstring": 4.0})
    data.change_settings(replace(data.settings, cluster="weight"), "a role")
    decide(again, [2], KEEP)
    (kept,) = data.offers
    assert "the gray zone 0.05 to 0.95" in data.brings(kept)
    data.restore(kept)
    assert (data.document.zone, data.document.choices.model) == (WIDE, "paper")
    assert data.document.cutoffs == {"lz": -2.0, "longstring": 4.0}
    assert data.settings.cluster == "weight"
    assert "short" in data.settings.scales
    assert actions(again) == {1: REMOVE, 2: KEEP}
    assert len(started(tmp_path).data.offers) == 1

    data.undo()
    assert actions(again) == {2: KEEP}
    assert len(data.offers) == 1, "undoing a restore loses neither"


def test_an_older_project_and_the_later_work_are_joined(workspace, tmp_path):
    decide(workspace, [1], REMOVE)
    project = saved(workspace)
    decide(workspace, [1], KEEP)
    again = started(tmp_path, project, "older.personfit")
    decide(again, [2], REMOVE)
    again.data.restore(*again.data.offers)
    assert actions(again) == {1: KEEP, 2: REMOVE}
    assert again.data.document.log.table()["decision"].tolist() == ["remove", "keep", "remove"]


def test_an_undo_takes_back_its_own_act_when_logs_are_joined(workspace, tmp_path):
    decide(workspace, [1], REMOVE)
    project = saved(workspace)
    decide(workspace, [3], KEEP)
    again = started(tmp_path, project, "older.personfit")
    again.data.undo()
    again.data.restore(*again.data.offers)
    assert actions(again) == {3: KEEP}


def test_blanking_adds_up_and_says_which(workspace):
    first, second, third = workspace.data.settings.scales
    decide(workspace, [4], BLANK, [first, second], "tired")
    decide(workspace, [4], BLANK, [third])
    outcome = workspace.outcome()
    assert exports.cleaned(outcome).frame.loc[4, outcome.result.survey.items].isna().all()
    row = exports.annotated(outcome).frame.loc[4]
    assert (row["personfit_blanked_scales"], row["personfit_note"]) == (f"{first}, {second}, {third}", "tired")


def test_a_card_that_the_queue_has_left_decides_nothing_and_the_queue_ends(workspace):
    data, rows = workspace.data, queue_of(workspace.outcome()).rows
    data.queued = rows[1]
    for action in (KEEP, REMOVE):
        queueing.decide(data, workspace.outcome(), Card(rows[1], in_queue=True), action)
    assert actions(workspace) == {rows[1]: KEEP}
    visited = []
    while data.queued is not None:
        visited.append(data.queued)
        queueing.decide(data, workspace.outcome(), Card(data.queued, in_queue=True), REMOVE)
    assert visited == [*rows[2:], rows[0]]


def test_another_sheet_sets_the_work_aside_and_gives_it_back(workspace):
    data = workspace.data
    save_scale(data, "mixed", data.survey.items[2:6])
    decide(workspace, [1], REMOVE)
    before = cleaned(workspace)
    editing.read_again(data, Settings(sheet="autumn"))
    assert not actions(workspace)
    assert "decisions on 1 respondent, the scales" in data.news[-1]
    editing.read_again(data, Settings(sheet="spring"))
    assert "mixed" in data.settings.scales
    assert cleaned(workspace) == before


def test_work_is_kept_after_undoing_the_way_to_another_sheet_and_back(workspace, tmp_path):
    data = workspace.data
    for sheet in ("autumn", "spring"):
        decide(workspace, [1], REMOVE)
        editing.read_again(data, Settings(sheet=sheet))
    decide(workspace, [2], REMOVE)
    for _ in range(4):
        data.undo()
    decide(workspace, [3], KEEP)
    again = started(tmp_path)
    again.data.restore(again.data.offers[0])
    assert actions(again) == actions(workspace) == {1: REMOVE, 3: KEEP}


def test_a_codebook_keeps_the_calibration_and_other_scales_say_that_they_drop_it(workspace):
    data = workspace.data
    editing.judge_by(data, calibration())
    data.change_settings(with_codebook(data.settings, CODEBOOK, "codebook.csv"), "a codebook")
    assert not workspace.outcome().result.is_own_fit
    save_scale(data, "mixed", data.survey.items[2:6])
    assert data.document.calibration is None
    assert "calibration" in data.news[-1]
    data.undo()
    assert data.document.calibration
    data.redo()
    assert "mixed" in data.settings.scales


def test_nothing_leaks_to_the_next_file_and_a_closed_file_comes_back():
    workspace = Workspace()
    workspace.open(workbook(), "waves.xlsx")
    workspace.data.change("all", zone=WIDE, choices=Choices("paper"), cutoffs={"lz": -2.0})
    decide(workspace, [1], REMOVE)
    document = workspace.data.document
    workspace.open(wave(2).to_csv(index=False).encode(), "next.csv")
    fresh = workspace.data.document
    assert fresh == Document(fresh.settings, fresh.questions, fresh.known_scales)
    assert fresh.zone == GrayZone()
    workspace.open(workbook(), "waves.xlsx")
    assert workspace.data.document == document


def test_erasing_one_file_leaves_the_others(workspace, tmp_path):
    decide(workspace, [1], REMOVE, (), "a private note")
    first = workspace.data
    workspace.open(wave(2).to_csv(index=False).encode(), "next.csv")
    decide(workspace, [1], KEEP)
    journal = workspace.reviews.journal
    journal.erase(first.digest, first.table.digest)
    assert journal.contents()["file"].tolist() == ["next.csv"]
    assert b"private" not in journal.path.read_bytes()
    journal.erase_all()
    assert not journal.path.exists()


def test_work_stands_and_the_page_is_told_when_the_disk_fails(tmp_path):
    (tmp_path / "kept.sqlite").mkdir()
    workspace = started(tmp_path)
    decide(workspace, [1], REMOVE)
    assert actions(workspace) == {1: REMOVE}
    assert "Save a project" in workspace.reviews.problem


def test_a_guess_that_nobody_answered_is_not_offered_as_earlier_work(tmp_path):
    content = wave(0).assign(attention_check=[2] * 140 + [1] * 10).to_csv(index=False).encode()
    data = started(tmp_path, content, "wave.csv").data
    assert any("checks" in asked.question.keys for asked in data.document.open_questions)
    data.change("the checks", choices=Choices(checks=False))
    data.undo()
    assert not started(tmp_path, content, "wave.csv").data.offers
