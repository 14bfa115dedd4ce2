"""Simulated files, one for each way of being misread. Each folder's expected.txt says what is right."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import personfit as pf
from personfit.survey.pace import seconds_per_item
from personfit.survey.proposals.columns import roles_of
from personfit.survey.reader import reading_of
from personfit.survey.settings import parse_settings

CASES = Path(__file__).parent / "cases"
FIVE = (1, 2, 3, 4, 5)
AGREE = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
CHINESE = ("完全不同意", "不同意", "一般", "同意", "完全同意")
TURKISH = ("Kesinlikle katılmıyorum", "Katılmıyorum", "Kararsızım", "Katılıyorum", "Kesinlikle katılıyorum")
# The respondents, each scale's number of items, and the last scale's categories.
EXPECTED = {
    "answer_position_time_triples": (140, [12, 8], FIVE),
    "balanced_key_order": (140, [8], FIVE),
    "diary_ids": (200, [8, 8, 8, 8], FIVE),
    "elapse_times": (140, [12], FIVE),
    "english_atypical": (140, [10], ("Very atypical", "Atypical", "Neutral", "Typical", "Very typical")),
    "gorilla_long": (140, [10], AGREE),
    "item_named_country": (140, [10], FIVE),
    "jspsych_json_cell": (140, [10], (0, 1, 2, 3, 4)),
    "limesurvey_r_export": (140, [10], ("A1", "A2", "A3", "A4", "A5")),
    "ms_forms": (140, [8], AGREE),
    "one_format_many_small_scales": (60, [3] * 9, tuple(range(11))),
    "otree_design_columns": (140, [8, 8], FIVE),
    "psytoolkit_minutes": (140, [8, 8], FIVE),
    "q_line_breaks_in_question_row": (90, [8], FIVE),
    "q_minus99_slider": (140, [8, 6], ("0–20", "21–40", "41–60", "61–80", "81–100")),
    "q_recode_ids": (140, [8], (13, 14, 15, 16, 18)),
    "q_status_words": (140, [8], FIVE),
    "q_timer_above_questions": (140, [8, 8], FIVE),
    "redcap_dictionary": (140, [8], FIVE),
    "same_rows_in_three_grids": (140, [8, 6, 6, 6], ("Never", "Rarely", "Sometimes", "Often", "Always")),
    "same_words_two_orders": (140, [8, 5], CHINESE),
    "sparse_item_bank": (150, [60], (0, 1)),
    "surveymonkey_expanded": (140, [6], AGREE),
    "surveymonkey_tick_boxes_first": (90, [5], (*AGREE[:4], "Strongly Agree")),
    "test_in_codes_without_key": (500, [40], ("wrong", "right")),
    "turkish_words_one_letter_apart": (140, [10], TURKISH),
    "unipark": (140, [16], FIVE),
    "unnamed_check_in_skewed_scale": (140, [8, 8, 7], (0, 1, 2, 3)),
    "wenjuanxing_seconds_suffix": (140, [8], CHINESE),
    "zero_for_skipped": (140, [8], (1, 2, 3, 4, 5, 6, 7)),
}
ASKED = {"q_minus99_slider", "q_recode_ids"}
STOPPED = {"test_in_codes_without_key", "zero_for_skipped"}


def file_of(case):
    return next((CASES / case).glob("data.*"))


def survey_of(case, settings=None):
    return reading_of(file_of(case), settings).survey


@pytest.mark.parametrize("case", sorted(folder.name for folder in CASES.iterdir()))
def test_the_file_is_read_right_and_its_printed_settings_read_it_the_same(case):
    reading = reading_of(file_of(case))
    survey = reading.survey
    respondents, sizes, categories = EXPECTED[case]
    assert (len(survey), [len(scale.items) for scale in survey.scales.values()]) == (respondents, sizes)
    assert set(list(survey.scales.values())[-1].categories) == {categories}
    assert [question.blocking for question in reading.questions] == [False] * (case in ASKED) + [True] * (
        case in STOPPED
    )

    roles = roles_of(survey.table, survey.settings)
    assert list(roles) == list(survey.table.columns)
    assert {name for name, role in roles.items() if role.role == "item"} == set(survey.items)
    again = reading_of(file_of(case), parse_settings(survey.settings.to_toml().encode()))
    assert (again.survey.digest, again.questions) == (survey.digest, ())


def test_an_items_time_and_position_are_found():
    survey, cells = (
        survey_of("answer_position_time_triples"),
        pd.read_csv(file_of("answer_position_time_triples"), sep="\t"),
    )
    assert survey.pages == {f"Q{n}E": (f"Q{n}A",) for n in range(1, 13)}
    np.testing.assert_allclose(survey.seconds, cells.filter(regex=r"\dE") / 1000)
    np.testing.assert_array_equal(survey.positions[:, :12], cells.filter(regex=r"\dI"))
    assert survey_of("elapse_times").seconds["E1"][0] == pytest.approx(4.813)


@pytest.mark.parametrize(
    ("case", "first_seconds"),
    [
        ("ms_forms", {"Completion time": 112}),
        ("surveymonkey_expanded", {"End Date": 240}),
        ("wenjuanxing_seconds_suffix", {"所用时间": 300}),
        ("gorilla_long", {"END QUESTIONNAIRE": 27.003}),
        ("jspsych_json_cell", {"rt of page 1 in ms": 20.316}),
        ("q_timer_above_questions", {"T1_Page Submit": 40.2, "T2_Page Submit": 52.2}),
    ],
)
def test_times_become_seconds(case, first_seconds):
    assert survey_of(case).seconds.iloc[0].to_dict() == pytest.approx(first_seconds)


def test_psytoolkits_total_is_in_minutes():
    minutes = pd.read_csv(file_of("psytoolkit_minutes"))["TIME_total"]
    np.testing.assert_allclose(seconds_per_item(survey_of("psytoolkit_minutes")), 60 * minutes / 16)


def test_keys_do_not_depend_on_the_order_of_the_columns():
    files = (CASES / "balanced_key_order").glob("data*.csv")
    (first,), (second,) = (pf.read(file).settings.scales.values() for file in files)
    assert len(first.reverse) == 4
    assert set(first.reverse) == set(second.reverse)


def test_a_diarys_rows_are_named_by_person_and_day():
    assert survey_of("diary_ids").ids[10:12].tolist() == ["3 (day 1)", "3 (day 2)"]


@pytest.mark.parametrize(
    ("case", "kinds"), [("q_status_words", {"preview": 5, "spam": 7}), ("unipark", {"preview": 6})]
)
def test_a_platforms_marks_exclude_rows(case, kinds):
    excluded_as = survey_of(case).excluded_as
    assert pd.Series(excluded_as[excluded_as != ""]).value_counts().to_dict() == kinds


def test_no_answer_is_lost_or_merged():
    for case in ("turkish_words_one_letter_apart", "english_atypical"):
        (scale,) = survey_of(case).scales.values()
        assert np.take(scale.categories[0], scale.codes).tolist() == pd.read_csv(file_of(case)).to_numpy().tolist()


def test_reshaped_files_keep_each_persons_answers():
    assert survey_of("jspsych_json_cell").codes[0].tolist() == [2, 3, 3, 2, 3, 2, 0, 2, 2, 3]
    assert survey_of("surveymonkey_expanded").codes[1].tolist() == [1, 1, 1, 3, 2, 2]
    rows = pd.read_csv(file_of("gorilla_long"))
    places = rows["Response"][rows["Question Key"].str.endswith("quantised", na=False)].astype(int)
    assert (survey_of("gorilla_long").codes.ravel() + 1).tolist() == places.tolist()


def test_a_name_or_an_odd_column_decides_nothing():
    assert survey_of("item_named_country").groups is None
    survey = survey_of("unnamed_check_in_skewed_scale")
    assert "attention check" in roles_of(survey.table, survey.settings)["worry_8"].reason
    assert "'worry_8'" in survey.notes[0]


def test_a_question_broken_over_rows_is_joined():
    columns = survey_of("q_line_breaks_in_question_row").table.columns
    assert columns["code"].text == "Type your study code. It links your two visits. Study code"
    assert columns["calm_8"].text.endswith("Statement 8")


@pytest.mark.parametrize(("codebook", "second"), [("api_dictionary", "Rarely"), ("dictionary", "Rarely; once a year")])
def test_redcaps_dictionaries_give_texts_and_labels(codebook, second):
    settings = {"codebook": str(CASES / "redcap_dictionary" / f"{codebook}.csv")}
    (scale,) = survey_of("redcap_dictionary", settings).scales.values()
    assert (scale.texts[0], scale.labels[0][:3]) == ("I like my work", ("Never", second, "Sometimes"))


@pytest.mark.parametrize(("case", "setting"), [("test_in_codes_without_key", "key"), ("zero_for_skipped", "missing")])
def test_reading_stops_and_prints_the_setting(case, setting):
    with pytest.raises(pf.InputError, match=rf"\.{setting} = \[") as stop:
        pf.read(file_of(case))
    printed = str(stop.value).split("state in the settings: ")[1].replace("; ", "\n")
    assert pf.read(file_of(case), parse_settings(printed.encode())).digest == survey_of(case).digest
