"""What `personfit screen` writes for files that were once written wrongly."""

import datetime as dt
import io
import json
import resource
import signal
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numba.core.caching import Cache
from numpy.testing import assert_allclose

import personfit as pf
from personfit import exports
from personfit.reporting.render import render_report
from personfit.reporting.summary import summary
from personfit.results.outcome import Outcome
from round_trip import changes, read_back

CASES = Path(__file__).parent / "cases"
LONG_IDS = Path(__file__).parents[1] / "survey/containers/parquet_long_ids.parquet"


def outcome_of(path, settings=None):
    result = pf.screen(pf.read(path, settings), "paper")
    return Outcome(result, result.zone)


def exported(path, suffix, tmp_path):
    written = tmp_path / f"annotated.{suffix}"
    written.write_bytes(exports.FORMATS[suffix](exports.annotated(outcome_of(path))))
    return written


@pytest.mark.filterwarnings("ignore::personfit.survey.reader.OpenQuestion")
@pytest.mark.parametrize("path", [*sorted(CASES.iterdir()), LONG_IDS], ids=lambda path: path.stem)
def test_no_cell_changes_in_any_format(path):
    outcome = outcome_of(path)
    for suffix in exports.FORMATS:
        assert changes(exports.annotated(outcome), suffix) == []


def test_codes_stay_as_typed():
    path = CASES / "codes_that_look_like_numbers.csv"
    typed = pd.read_csv(path, dtype=str)
    sheet = exports.annotated(outcome_of(path))
    for suffix, export in exports.FORMATS.items():
        (names,), columns = read_back(export(sheet), suffix)
        assert all(columns[names.index(name)] == typed[name].tolist() for name in ("icd", "ver", "multi"))


def test_long_ids_keep_every_digit_beside_a_blank():
    outcome = outcome_of(LONG_IDS)
    ids = [str(cell) for cell in read_back(LONG_IDS.read_bytes(), "parquet")[1][0] if cell]
    assert [cell for cell in outcome.persons()["id"] if cell] == ids
    for suffix, export in exports.FORMATS.items():
        assert [str(cell) for cell in read_back(export(exports.annotated(outcome)), suffix)[1][0] if cell] == ids


def test_spss_keeps_dates_and_times(tmp_path):
    frame, meta = pyreadstat.read_sav(exported(CASES / "sav_dates.sav", "sav", tmp_path))
    assert (frame["born"][1], frame["clock"][1]) == (dt.date(1980, 4, 9), dt.time(9, 1))
    assert (meta.original_variable_types["born"], meta.original_variable_types["clock"]) == ("DATE11", "TIME8")


def test_spss_keeps_names_in_any_script(tmp_path):
    _, meta = pyreadstat.read_sav(exported(CASES / "sav_export_non_ascii_names.sav", "sav", tmp_path))
    assert {"番号", "不安_1", "Тревога_1"} < set(meta.column_names)


def test_spss_keeps_ranges_levels_and_formats(tmp_path):
    _, meta = pyreadstat.read_sav(exported(CASES / "sav_measure.sav", "sav", tmp_path), user_missing=True)
    for item in (f"calm_{number}" for number in range(1, 9)):
        assert meta.missing_ranges[item] == [{"lo": 90, "hi": 99}]
        assert (meta.variable_measure[item], meta.original_variable_types[item]) == ("ordinal", "F1.0")


def test_dont_know_among_codes_becomes_a_labelled_missing_value(run, tmp_path):
    path = CASES / "sav_export_codes_and_dont_know.csv"
    assert run("screen", path, "--out", tmp_path, "--format", "sav", "--model", "paper").exit_code == 0
    frame, meta = pyreadstat.read_sav(tmp_path / "annotated.sav")
    answers = pd.read_csv(path, na_values="Don't know", dtype=float)
    pd.testing.assert_frame_equal(frame[list(answers)], answers, check_column_type=False)
    assert meta.variable_value_labels["calm_1"] == {-1101: "Don't know"}


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_spss_keeps_labels_and_missing_values(tmp_path, suffix):
    answers = pf.simulate(80, missing=0.1).answers
    path = tmp_path / f"in.{suffix}"
    labels = {
        "variable_value_labels": {item: {1: "never", 5: "always"} for item in answers},
        "column_labels": {"i01": "I read"},
    }
    if suffix == "sav":
        pyreadstat.write_sav(answers.fillna(9), path, missing_ranges={item: [9] for item in answers}, **labels)
    else:
        pyreadstat.write_dta(
            answers.astype(object).fillna("a"), path, missing_user_values={item: ["a"] for item in answers}, **labels
        )
    outcome = outcome_of(path)
    table, meta = pyreadstat.read_sav(io.BytesIO(exports.FORMATS["sav"](exports.annotated(outcome))))
    pd.testing.assert_frame_equal(table[answers.columns], answers, check_column_type=False)
    assert (meta.column_names_to_labels["i01"], meta.variable_value_labels["i01"][5]) == ("I read", "always")
    assert table["personfit_verdict"].tolist() == outcome.persons()["verdict"].tolist()


def test_numbers_stay_numbers_however_the_file_wrote_them(tmp_path):
    answers = pf.simulate(80, missing=0.1).answers
    weights = np.linspace(0.5, 1.5, 80).round(2)
    table = answers.assign(i02=answers["i02"].fillna(-99), weight=weights, version=["1.1", "1.10"] * 40)
    table.to_csv(tmp_path / "in.csv", sep=";", decimal=",", na_rep="NA", index=False)
    sheet = exports.annotated(outcome_of(tmp_path / "in.csv", {"weight": "weight"}))
    saved = pyreadstat.read_sav(io.BytesIO(exports.FORMATS["sav"](sheet)))[0]
    assert_allclose(saved[[*answers, "weight"]], answers.assign(weight=weights))
    assert saved["version"].tolist() == table["version"].tolist()


def test_signed_labels_get_no_apostrophe(tmp_path):
    path = CASES / "signed_labels.csv"
    original = pd.read_csv(path, dtype=str)
    assert pd.read_csv(exported(path, "csv", tmp_path), dtype=str)[list(original)].equals(original)


def test_only_the_data_files_quote_an_id_unless_asked(run, tmp_path):
    screen = ("screen", CASES / "repeated_private_ids.csv", "--out", tmp_path, "--overwrite")
    assert "@example.org" in run(*screen).stderr
    for name in ("summary.json", "report.html", "calibration.json"):
        assert "@example.org" not in (tmp_path / name).read_text("utf-8")
    # Ids that are addresses stay out even when asked for.
    (tmp_path / "plain.csv").write_text(screen[1].read_text().replace("@example.org", "-of-panel"))
    plain = outcome_of(tmp_path / "plain.csv")
    assert "-of-panel" in json.dumps(summary(plain, respondents=True))
    assert "-of-panel" not in json.dumps(summary(plain)) + render_report(plain)


@contextmanager
def full_disk(at_bytes):
    """Any file, a temporary one too, fails once it is this large."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (at_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("suffix", exports.FORMATS)
def test_a_failed_write_is_a_message_and_leaves_earlier_output_whole(run, tmp_path, suffix, monkeypatch):
    # On a first run numba would save what it compiles, and meet the full disk too.
    monkeypatch.setattr(Cache, "save_overload", lambda *arguments: None)
    essays = [np.random.default_rng(row).bytes(3000).hex() for row in range(40)]
    pf.simulate(40, items=5).table.assign(essay=essays).to_csv(tmp_path / "data.csv", index=False)
    out = tmp_path / "out"
    out.mkdir()
    earlier = dict.fromkeys(["persons.csv", "cleaned.csv", "annotated.sav", "summary.json"], b"earlier")
    for name, content in earlier.items():
        (out / name).write_bytes(content)
    with full_disk(at_bytes=60_000):
        failed = run(
            "screen", tmp_path / "data.csv", "--model", "paper", "--format", suffix, "--overwrite", "--out", out
        )
    assert failed.exit_code == 2
    assert "Free some space" in failed.stderr
    assert f"cleaned.{suffix}" in failed.stderr or "The SPSS file" in failed.stderr
    assert {path.name: path.read_bytes() for path in out.iterdir()} == earlier
