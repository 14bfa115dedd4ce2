"""Columns that are no items: weights, times, checks, groups and marks."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import personfit as pf
from personfit.survey.reader import reading_of

N = 300
RNG = np.random.default_rng(0)
ANSWERS = pf.simulate(N, items=6).answers.astype(int).rename(columns=lambda name: f"mood_{name[1:]}")
SECONDS = RNG.integers(400, 2500, N)


def proposed(settings=None, **columns):
    return reading_of(ANSWERS.assign(**columns), settings).survey


@pytest.mark.parametrize(
    ("names", "times"),
    [
        (["time_employed", "duration"], ("duration",)),
        (["commute_time", "screen_time", "sleep_time"], ()),
        (["duration_of_illness"], ()),
        (["time_mood", "time_total"], ("time_mood",)),
    ],
)
def test_only_times_of_answering_are_proposed(names, times):
    assert proposed(**dict.fromkeys(names, SECONDS)).settings.times == times


@pytest.mark.parametrize(
    "written",
    [
        [f"{own:,}" for own in SECONDS],
        [f"{own:,}".replace(",", ".") for own in SECONDS],
        [f"{own},000" for own in SECONDS],
        [f"{own // 60}:{own % 60:02}" for own in SECONDS],
        [f"0:{own // 60:02}:{own % 60:02}" for own in SECONDS],
        pd.to_timedelta(SECONDS, "s"),
    ],
    ids=lambda written: str(written[0]),
)
def test_times_read_the_same_however_they_are_written(written):
    assert proposed(duration=written).seconds["duration"].tolist() == SECONDS.tolist()


@pytest.mark.parametrize(
    ("name", "values", "taken"),
    [
        ("weight", RNG.uniform(0.3, 2, N), True),
        ("TOTWGT", RNG.uniform(100, 400, N), True),
        ("current_weight", RNG.normal(75, 10, N), False),
        ("weight_loss", RNG.uniform(0, 12, N), False),
        ("weight", np.r_[np.nan, RNG.uniform(0.3, 2, N - 1)], False),
    ],
)
def test_a_weight_is_asked_about_and_taken_only_if_it_looks_like_one(name, values, taken):
    reading = reading_of(ANSWERS.assign(**{name: values}))
    assert (reading.survey.weights is not None, name in reading.questions[0].text) == (taken, True)


def test_what_the_file_declares_missing_is_no_weight_time_or_group(tmp_path):
    table = ANSWERS.assign(country=[1, 2, 99] * (N // 3), duration=SECONDS, wgt=RNG.uniform(0.5, 2, N))
    table.loc[0, ["duration", "wgt"]] = 9999
    pyreadstat.write_sav(table, tmp_path / "a.sav", missing_ranges={"country": [99], "duration": [9999], "wgt": [9999]})
    survey = reading_of(tmp_path / "a.sav").survey
    assert (set(survey.groups), survey.seconds["duration"].count()) == ({"1", "2", "(blank)"}, N - 1)
    with pytest.raises(pf.InputError, match="'9999' in row 1"):
        pf.read(tmp_path / "a.sav", {"weight": "wgt"})


@pytest.mark.parametrize("code", ["NA", -99])
def test_what_is_no_answer_on_a_scale_fails_no_check_and_is_no_wrong_answer(code):
    table = ANSWERS.assign(attn=4).astype(object)
    table.iloc[:30] = code
    assert pf.read(table, {"checks": {"attn": 4}}).checks["attn"].fillna(-1).tolist() == [-1] * 30 + [1] * 270
    (test,) = pf.read(table, {"scales": {"test": {"items": ANSWERS.columns, "key": np.full(6, 5)}}}).scales.values()
    assert (test.options, test.answered[:30].sum()) == (5, 0)


def test_a_no_from_many_who_went_on_to_answer_excludes_nobody():
    assert not proposed(consent=["Yes", "Yes", "No"] * (N // 3)).settings.exclude
    assert proposed(consent=["No"] * 9 + ["Yes"] * (N - 9)).settings.exclude == {"consent": ("No",)}


def test_what_is_stated_as_empty_is_not_proposed():
    columns = {"duration": SECONDS, "consent": ["No"] + ["Yes"] * (N - 1), "attn": [1] + [2] * (N - 1)}
    declined = {"times": (), "exclude": {}, "checks": {}}
    assert all(getattr(proposed(**columns).settings, key) for key in declined)
    assert not any(getattr(proposed(declined, **columns).settings, key) for key in declined)


def test_groups_that_read_as_one_number_stay_apart():
    assert set(proposed(group=["1.1", "1.10", "01"] * (N // 3)).groups) == {"1.1", "1.10", "01"}


@pytest.mark.parametrize(
    ("scale", "words"), [({"bins": 5}, "ends at 5"), ({"key": [1, 2, 3, 4, 5, 6]}, "Nobody chose '6'")]
)
def test_bins_or_a_key_that_do_not_suit_the_answers_are_refused(scale, words):
    with pytest.raises(pf.InputError, match=words):
        pf.read(ANSWERS, {"scales": {"s": {"items": list(ANSWERS), **scale}}})


def test_a_row_of_nothing_but_na_needs_no_weight():
    table = ANSWERS.assign(wgt=RNG.uniform(0.5, 2, N)).astype(object)
    table.iloc[5] = "NA"
    assert reading_of(table).survey.settings.weight == "wgt"


def test_a_status_of_the_users_own_marks_no_preview():
    assert not proposed(ResponseId=range(N), Status=[1, 2, 3] * (N // 3)).settings.exclude
