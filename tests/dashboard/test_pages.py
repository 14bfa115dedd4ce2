"""Every view of every page, run without a browser."""

import gc
import time
import weakref
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import pytest

from driver import PAGES
from headless import every_view, opened, page_of
from personfit.dashboard import ahead, callbacks, registry, session, tasks
from personfit.dashboard.jobs import Job, Jobs
from personfit.dashboard.workspace import Workspace
from personfit.errors import InputError
from personfit.progress import Cancelled, checkpoint
from personfit.storage.document import Choices
from personfit.survey.plan import Plan
from personfit.verdict.verdicts import GrayZone


@pytest.fixture(
    scope="module", params=[("staff_survey", "survey"), ("reading_test", "survey"), ("all_one_way", "paper")], ids=str
)
def workspace(request, samples):
    workspace = opened(samples, request.param[0])
    workspace.data.change("the model", choices=Choices(request.param[1]))
    workspace.data.person = 3
    return workspace


@pytest.mark.parametrize("title", PAGES)
def test_every_view_draws(workspace, title, monkeypatch):
    if title in ("Lab", "Simulation study") and workspace.data.document.choices.model != "paper":
        pytest.skip("these pages do not depend on the data")
    app = every_view(workspace, title, monkeypatch)
    assert any(text.value.startswith("**") for text in app.markdown), "a page opens with its finding"


def test_no_page_keeps_a_closed_file(samples, monkeypatch):
    """Streamlit keeps every widget's callbacks and formatters for as long as the browser is connected."""
    workspace = opened(samples, "staff_survey")
    workspace.data.person = 3
    survey = workspace.data.survey
    parts = [weakref.ref(part) for part in (survey, survey.table, *(scale.codes for scale in survey.scales.values()))]
    apps = [every_view(workspace, title, monkeypatch) for title in PAGES if title != "Lab"]
    workspace.close()
    for app in apps:
        app.run()
    del survey
    for _ in range(50):  # until the work ahead has stopped
        gc.collect()
        if all(part() is None for part in parts):
            break
        time.sleep(0.1)
    assert not [type(part()) for part in parts if part() is not None]


def test_pages_are_prepared_ahead_but_not_while_one_runs(samples, monkeypatch):
    workspace = opened(samples, "random_clickers")
    workspace.fit().future.result()
    with ahead.TRAFFIC.page():
        ahead.prepare_pages(workspace)
        job = workspace.ahead.find(workspace.fit().future)
        assert not wait([job.future], 0.3).done
        assert "by_name" not in vars(workspace.scale_fits())
    job.future.result(60)
    monkeypatch.setattr(Job, "run", lambda job, work: job.future.set_exception(AssertionError("not prepared")))
    for title in PAGES[:-2]:
        assert not page_of(workspace, title, monkeypatch).run().exception, title


def test_only_what_changes_the_fit_refits(samples):
    workspace = opened(samples, "random_clickers")
    data, job = workspace.data, workspace.fit()
    data.change("the gray zone", zone=GrayZone(0.1, 0.9))
    data.change_settings(replace(data.settings, plan=Plan()), "the plan")
    assert workspace.fit() is job
    assert not workspace.outcome().removed.any()
    data.change("the model", choices=Choices("paper"))
    assert workspace.fit() is not job


def test_a_result_is_known_by_its_work_and_not_by_its_label():
    def key(label, work):
        return tasks.Task(label, work).key("fit")

    first, second = (lambda: 1), (lambda: 2)
    assert key("Working", first) != key("Working", second)
    assert key("Working", first) == key("Still working", first)


def test_forgotten_work_stops():
    def forever():
        while True:
            checkpoint()
            time.sleep(0.01)

    jobs = Jobs(most=1)
    first = jobs.get("first", forever)
    assert jobs.get("second", lambda: 2).future.result() == 2
    assert isinstance(first.future.exception(5), Cancelled)


def test_idle_workspaces_are_given_back_and_a_full_server_drops_nobody(samples, monkeypatch):
    monkeypatch.setattr(registry, "MOST_WITH_DATA", 1)
    own, workspace = registry.Registry(), opened(samples, "random_clickers")
    token = own.add(workspace)
    with pytest.raises(InputError, match="limit"):
        own.add(Workspace())
    assert (own.find(token, ""), own.find(token, "somebody else")) == (workspace, None)
    own.sweep(time.monotonic() + 3 * 3600)
    assert (own.find(token, ""), workspace.data) == (None, None)


def test_a_busy_tab_takes_no_button_from_another(samples, monkeypatch):
    monkeypatch.setattr(callbacks, "MOST_KEPT", 8)
    workspace = opened(samples, "random_clickers")
    workspace.data.person = 3
    quiet, busy = (page_of(workspace, "Flagged persons", monkeypatch).run() for _ in range(2))
    for _ in range(4):
        busy.run()
    gc.collect()
    next(button for button in quiet.button if button.label == "Remove").click().run()
    assert list(workspace.data.document.log.by_row) == [3]


def test_a_page_follows_a_model_that_another_tab_chose_while_it_waited(samples, monkeypatch):
    workspace, waiting = opened(samples, "random_clickers"), session.wait_for

    def meanwhile(*arguments):
        workspace.data.change("the model", choices=Choices("paper"))
        return waiting(*arguments)

    monkeypatch.setattr(session, "wait_for", meanwhile)
    app = page_of(workspace, "Report", monkeypatch).run()
    assert "Braeken" in app.run().code[0].value
    assert workspace.outcome().result.model == "paper"


def test_work_ahead_pauses_for_a_click_but_not_while_a_page_waits():
    traffic = ahead.Traffic()

    def pause_after_a_click():
        with traffic.page():
            return traffic.pause()

    assert pause_after_a_click() > 0
    with traffic.page(), ThreadPoolExecutor(1) as other_tab:
        time.sleep(ahead.PAUSE)
        assert other_tab.submit(pause_after_a_click).result() == 0
