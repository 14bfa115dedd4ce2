"""The study, bootstraps and calibration by group on a Dask scheduler that these tests start on loopback."""

import os
import signal

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import personfit as pf
from cases import fitted
from personfit.dashboard.launch import LAUNCH
from personfit.dashboard.studies import Studies
from personfit.diagnostics import landscape
from personfit.study.design import Design
from personfit.study.runner import in_order, remaining_batches

distributed = pytest.importorskip("distributed")

DESIGN = Design(prevalence=(0.0, 0.2), n=(200,), loading=(0.7,))
REPLICATIONS = 6


@pytest.fixture(scope="module")
def local():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def without_a_cluster():
    return in_order([row for batch in remaining_batches(DESIGN, REPLICATIONS, [], workers=1) for row in batch])


def tasks_run_on(cluster):
    with distributed.Client(cluster, set_as_default=False) as client:
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_the_command_runs_the_study_on_the_scheduler(local, without_a_cluster, run, tmp_path):
    before = tasks_run_on(local)
    factors = ["--prevalence", 0, "--prevalence", 0.2, "--n", 200, "--loading", 0.7, "--replications", REPLICATIONS]
    done = run("study", *factors, "--scheduler", local.scheduler_address, "--out", tmp_path)
    assert done.exit_code == 0, done.stderr
    assert tasks_run_on(local) >= before + len(DESIGN.conditions)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "replications.csv", engine="pyarrow"), without_a_cluster)


def test_the_dashboard_runs_its_study_on_the_scheduler(local, without_a_cluster, monkeypatch):
    before = tasks_run_on(local)
    monkeypatch.setattr(LAUNCH, "scheduler", local.scheduler_address)
    studies = Studies()
    studies.run(DESIGN, REPLICATIONS)
    study = studies.find(DESIGN)
    study.job.future.result(120)
    assert tasks_run_on(local) >= before + len(DESIGN.conditions)
    pd.testing.assert_frame_equal(in_order(study.rows), without_a_cluster)


def test_the_results_are_the_same_when_a_worker_is_killed(local, without_a_cluster, staff):
    victim = local.workers[0].pid
    done = []
    with pf.cluster(local.scheduler_address):
        for count, batch in enumerate(remaining_batches(DESIGN, REPLICATIONS, [])):
            done += batch
            if count == 1:
                os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        replicates = landscape.bootstrap(fitted("modal"), 10).replicates
        apart = pf.screen(staff.survey, by_group=True, starts=1)
    assert local.workers[0].pid != victim
    pd.testing.assert_frame_equal(in_order(done), without_a_cluster)
    pd.testing.assert_frame_equal(replicates, landscape.bootstrap(fitted("modal"), 10).replicates)
    assert_allclose(apart.log_odds, pf.screen(staff.survey, by_group=True, starts=1).log_odds, atol=1e-6)
