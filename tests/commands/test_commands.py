import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import personfit as pf
from personfit.diagnostics.indices import INDICES


@pytest.fixture
def hotel(samples, tmp_path):
    return shutil.copy(samples / "all_one_way/data.csv", tmp_path / "hotel.csv")


def test_screen_writes_what_the_library_finds(run, staff, samples, tmp_path):
    done = run(
        "screen",
        samples / "staff_survey/data.csv",
        "--settings",
        samples / "staff_survey/settings.toml",
        "--out",
        tmp_path,
    )
    persons, summary = pd.read_csv(tmp_path / "persons.csv"), json.loads((tmp_path / "summary.json").read_text())
    assert done.exit_code == 0
    assert list(persons)[:4] == ["id", "verdict", "posterior", "log_odds"]
    assert set(INDICES) < set(persons)
    assert np.allclose(persons["log_odds"], staff.log_odds)
    assert pd.read_csv(tmp_path / "cleaned.csv")["id"].tolist() == persons.query("verdict != 'aberrant'")["id"].tolist()
    assert summary["verdicts"]["aberrant"] == (persons["verdict"] == "aberrant").sum()

    run(
        "score",
        samples / "staff_survey/data.csv",
        "--calibration",
        tmp_path / "calibration.json",
        "--out",
        tmp_path / "again",
    )
    assert np.allclose(pd.read_csv(tmp_path / "again/persons.csv")["log_odds"], staff.log_odds)


def test_inspect_prints_settings_that_read_the_file_the_same_way(run, hotel, tmp_path):
    (tmp_path / "settings.toml").write_text(run("inspect", hotel).stdout, "utf-8")
    assert pf.read(hotel, tmp_path / "settings.toml").digest == pf.read(hotel).digest
    described = json.loads(run("inspect", hotel, "--json").stdout)
    assert described["respondents"] == 800
    assert (
        described["scales"]["staff"]["counts"]["staff_1"]
        == pd.read_csv(hotel)["staff_1"].value_counts().sort_index().tolist()
    )


def test_nothing_is_overwritten_unasked_and_an_input_never(run, hotel, tmp_path):
    out = tmp_path / "out"
    assert run("screen", hotel, "--out", out).exit_code == 0
    assert "--overwrite" in run("screen", hotel, "--out", out).stderr
    assert "is an input" in run("screen", out / "cleaned.csv", "--out", out, "--overwrite").stderr
    assert run("screen", hotel, "--out", out, "--overwrite", "--model", "paper", "--format", "xlsx").exit_code == 0
    assert {path.name for path in out.iterdir()} == {
        "persons.csv",
        "summary.json",
        "report.html",
        "cleaned.xlsx",
        "annotated.xlsx",
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["screen", "absent.csv", "--out", "out"], "Cannot open"),
        (["screen", "hotel.csv", "--out", "out", "--gray-zone", "0.9", "0.1"], "gray zone"),
        (["screen", "hotel.csv", "--out", "out", "--by-group"], "`group` column"),
        (["screen", "hotel.csv", "--out", "hotel.csv"], "takes a folder"),
        (["screen", "hotel.csv", "--settings", "hotel.csv", "--out", "out"], "not valid TOML"),
        (["score", "hotel.csv", "--calibration", "hotel.csv", "--out", "out"], "not a personfit calibration"),
        (["study", "--out", "out", "--loading", "2"], "between 0 and 1"),
        (["absent.csv"], "no such file"),
        (["hotel.csv", "--serve", "localhost"], "every visitor"),
    ],
)
def test_bad_input_is_one_message_and_status_2(run, hotel, monkeypatch, arguments, words):
    monkeypatch.chdir(Path(hotel).parent)
    done = run(*arguments)
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert words in done.stderr
    assert not Path("out").exists()


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("--port", taken.getsockname()[1])
    assert (done.exit_code, "is in use" in done.stderr) == (2, True)


def test_help_loads_nothing_heavy():
    code = "import sys, personfit.cli; print({'numpy', 'pandas', 'numba', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
