"""`stored/` holds an example of every version of every stored format. They must keep opening."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import personfit as pf
from personfit.model import estimation
from personfit.results.outcome import Outcome
from personfit.storage.document import Choices, Document
from personfit.storage.journal import Journal
from personfit.storage.project import open_project, project_bytes
from personfit.verdict.verdicts import GrayZone

STORED = Path(__file__).parent / "stored"
EXPECTED = pd.read_csv(STORED / "expected.csv")
VERSIONS = [1, 2]
DECISIONS = {0: "remove", 1: "remove", 5: "blank"}


def assert_judged_alike(log_odds):
    """`expected.csv` holds the log odds of the release that wrote version 1, which did not temper them."""
    assert np.corrcoef(log_odds, EXPECTED["log_odds"])[0, 1] > 0.9
    assert (np.sign(log_odds) == np.sign(EXPECTED["log_odds"]))[EXPECTED["log_odds"].abs() > 2.5].all()


def decisions_in(log):
    return {row: entry.action for row, entry in log.by_row.items()}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_project_opens_whole_without_a_refit(monkeypatch, version):
    monkeypatch.setattr(estimation, "maximise", None)
    project = open_project((STORED / f"project_v{version}.personfit").read_bytes(), "project")
    assert_judged_alike(project.result.log_odds)
    assert_allclose(project.result.paper_posteriors["scale_1"], EXPECTED["paper"], atol=1e-6)
    document = project.document
    assert document.zone == GrayZone(0.3, 0.9)
    assert decisions_in(document.log) == DECISIONS
    assert document.log.by_row[0].note == "twins"


def test_version_1_settings_and_calibration_judge_much_as_they_did():
    assert_judged_alike(pf.score(STORED / "data.csv", STORED / "calibration_v1.json").log_odds)
    read = pf.read(STORED / "data.csv", STORED / "settings_v1.toml")
    scored = pf.score(STORED / "data.csv", STORED / "calibration_v1.json").survey
    assert read.settings.scales == scored.settings.scales
    assert np.corrcoef(pf.screen(read).log_odds, EXPECTED["log_odds"])[0, 1] > 0.9


def test_a_version_1_calibration_keeps_its_items_and_shares():
    stored = json.loads((STORED / "calibration_v1.json").read_text())["models"][""]["parameters"]
    migrated = pf.Calibration.load(STORED / "calibration_v1.json")
    parameters = pf.Calibration.from_json(migrated.to_json().encode(), "saved again").models[""].parameters
    assert parameters.items.coefficients.tolist() == stored["items"]["coefficients"]
    assert parameters.loadings.tolist() == stored["loadings"]
    assert (parameters.prevalence, parameters.style) == (stored["prevalence"], stored["style"])
    random, *blind = stored["composition"]
    steady = 0.7 * np.array(blind[:30]) + 0.3 * np.mean(blind)
    ours = parameters.classes["steady"].shares / parameters.classes["random"].shares
    # Version 1 listed each centre's six shapes; now each shape's five centres are listed.
    assert_allclose(ours, [steady[6 * centre + shape] / random for shape in range(6) for centre in range(5)])


@pytest.mark.parametrize("version", VERSIONS)
def test_a_journal_is_offered_for_the_same_file_and_shares_its_acts_with_the_project(tmp_path, version):
    journal = Journal(Path(shutil.copy(STORED / f"decisions_v{version}.sqlite", tmp_path)))
    (kept,) = journal.recall("", pf.read(STORED / "data.csv").table.digest)
    log = kept.document.log
    assert decisions_in(log) == DECISIONS
    assert log.joined(open_project((STORED / "project_v1.personfit").read_bytes(), "project").document.log) == log


def test_version_2_holds_the_whole_document(tmp_path):
    document = open_project((STORED / "project_v2.personfit").read_bytes(), "project").document
    assert document.cutoffs == {"longstring": 7}
    assert [rule.key for rule in document.settings.plan] == ["seconds_per_item", "verdict"]
    assert [str(asked) for asked in document.open_questions] == ["Is 'seconds' a time? Answered: Yes."]
    journal = Journal(Path(shutil.copy(STORED / "decisions_v2.sqlite", tmp_path)))
    (kept,) = journal.recall("", pf.read(STORED / "data.csv").table.digest)
    assert kept.document == document


def test_a_version_1_log_keeps_its_meaning():
    """There a second blanking replaced the first."""
    record = record_in("project_v1.personfit")
    last = record["decisions"][-1]
    record["decisions"].append(last | {"scales": ["scale_1"], "items": ["s1_01"]})
    assert open_project(zipped(record), "project").document.log.by_row[5].items == ("s1_01",)


@pytest.mark.parametrize("choices", [Choices(), Choices("paper"), Choices(times=False, by_group=True)])
def test_a_project_reopens_identically(samples, choices):
    data = samples / "staff_survey/data.csv"
    survey = pf.read(data, samples / "staff_survey/settings.toml")
    document = Document(survey.settings, choices=choices, cutoffs={"lz": -2.5})
    result = document.screen(survey)
    again = open_project(project_bytes(data.read_bytes(), document, result), "project")
    pd.testing.assert_frame_equal(again.result.persons, result.persons, rtol=1e-10)
    assert again.document == document
    assert again.content == data.read_bytes()
    assert again.changed_verdicts().empty


def test_a_project_says_whose_verdicts_differ_from_the_saved_ones():
    project = open_project((STORED / "project_v1.personfit").read_bytes(), "project")
    saved = project_bytes(project.content, project.document, project.result)
    record = json.loads(zipfile.ZipFile(io.BytesIO(saved)).read("project.json"))
    record["verdicts"] = record["verdicts"][:5] + "0" + record["verdicts"][6:]
    changed = open_project(zipped(record), "project").changed_verdicts()
    assert changed.to_dict("index") == {5: {"id": "6", "saved": "typical", "now": "aberrant"}}


def test_a_programming_error_is_not_reported_as_damage(monkeypatch):
    def faulty(*_):
        raise KeyError("a bug")

    monkeypatch.setattr("personfit.storage.project.interpret", faulty)
    with pytest.raises(KeyError):
        open_project((STORED / "project_v1.personfit").read_bytes(), "project")


def test_a_newer_version_asks_for_an_upgrade():
    stored = json.loads((STORED / "calibration_v1.json").read_text()) | {"version": 99}
    with pytest.raises(pf.InputError, match="newer personfit"):
        pf.Calibration.from_json(json.dumps(stored).encode(), "calibration")


DROPPED = object()
WRONG_VALUES = [DROPPED, None, "x", -1, 0, 1e308, 10**30, [], {}, [[1]], True, float("nan")]


def paths_in(value):
    """To each value within a document. Of a list, the first two stand for the rest."""
    keys = value if isinstance(value, dict) else range(len(value))[:2] if isinstance(value, list) else ()
    return [path for key in keys for path in [(key,), *((key, *below) for below in paths_in(value[key]))]]


def spoiled(document, path, value):
    """A copy with one value dropped or replaced."""
    place = copy = json.loads(json.dumps(document))
    for key in path[:-1]:
        place = place[key]
    if value is DROPPED:
        del place[path[-1]]
    else:
        place[path[-1]] = value
    return copy


def zipped(document):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("project.json", json.dumps(document))
        archive.write(STORED / "data.csv", "data")
    return file.getvalue()


def assert_survives_spoiling(document, use):
    """Each spoiled copy gives finite results or a plain message, and both occur."""
    was_refused = set()

    @settings(max_examples=max(200, settings().max_examples))
    @given(path=st.sampled_from(paths_in(document)), value=st.sampled_from(WRONG_VALUES))
    def attempt(path, value):
        try:
            assert np.isfinite(use(spoiled(document, path, value))).all()
            was_refused.add(False)
        except pf.InputError:
            was_refused.add(True)

    attempt()
    assert was_refused == {False, True}


def test_spoiled_calibrations():
    table = pd.read_csv(STORED / "data.csv")

    def use(document):
        result = pf.score(table, pf.Calibration.from_json(json.dumps(document).encode(), "calibration"))
        return [*result.log_odds, len(result.notes)]

    assert_survives_spoiling(json.loads((STORED / "calibration_v1.json").read_text()), use)


def record_in(name):
    return json.loads(zipfile.ZipFile(STORED / name).read("project.json"))


@pytest.mark.parametrize("version", VERSIONS)
def test_spoiled_projects(version):
    def use(record):
        project = open_project(zipped(record), "project")
        outcome = Outcome(project.result, project.document.zone, project.document.log)
        return [*outcome.result.log_odds, *outcome.flow(), *outcome.result.paper_posteriors.mean()]

    assert_survives_spoiling(record_in(f"project_v{version}.personfit"), use)


def test_spoiled_settings():
    table = pd.read_csv(STORED / "data.csv")
    stated = pf.read(STORED / "data.csv", STORED / "settings_v1.toml").settings.to_dict()
    assert_survives_spoiling(stated, lambda document: pf.read(table, document).codes)


@given(data=st.data(), flips=st.lists(st.integers(1, 255), min_size=20, max_size=20))
def test_a_cut_or_scrambled_project_gets_a_sentence(data, flips):
    content = (STORED / "project_v1.personfit").read_bytes()
    at = data.draw(st.integers(60, len(content) - 300))
    scrambled = bytes(byte ^ flip for byte, flip in zip(content[at:], flips))
    for damaged in (content[:at], content[:at] + scrambled + content[at + len(flips) :]):
        with pytest.raises(pf.InputError, match="damaged"):
            open_project(damaged, "project")
