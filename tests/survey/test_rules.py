"""What must hold of a proposal for any file."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import personfit as pf
from personfit.survey.editing import with_role
from personfit.survey.platforms import all_platforms, platforms_of
from personfit.survey.proposals.columns import roles_of
from personfit.survey.proposals.propose import completed_scale
from personfit.survey.proposals.questions import UNSCREENED
from personfit.survey.reader import interpret, reading_of
from personfit.survey.settings import settings_of

N = 300
WORDS = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
UNKNOWN = ("zib", "kor", "mav", "tul", "pex")


def block(stem, items=8, seed=0, **design):
    answers = pf.simulate(N, items=items, seed=seed, **design).answers.astype(int)
    return answers.set_axis([f"{stem}_{n}" for n in range(1, items + 1)], axis=1)


def in_words(codes, words):
    return codes.map(lambda code: words[code - 1])


def scales_of(table):
    return {(frozenset(s.items), frozenset(s.reverse or ())) for s in reading_of(table).survey.settings.scales.values()}


CELLS = st.sampled_from([*range(-2, 11), -99, 2.5, 99, "", "N/A", "x", *WORDS, "Agre", "agree"])
NAMES = st.sampled_from(["q_1", "q_2", "q_3", "q_4", "age", "id", "day", "time_q_1", "country", "weight", "attn", "b"])


@given(st.dictionaries(NAMES, st.lists(CELLS, min_size=1, max_size=6), max_size=7), st.integers(2, 60), st.randoms())
def test_any_table_has_every_column_accounted_for_and_no_answers_merged_unasked(pools, n_rows, random):
    odd = pd.DataFrame({name: random.choices(pool, k=n_rows) for name, pool in pools.items()}, range(n_rows))
    table = odd.join(block("mood").head(n_rows))
    try:
        reading = reading_of(table)
    except pf.InputError:
        assert n_rows < 10
        return
    survey = reading.survey
    assert all(role.reason for role in roles_of(survey.table, survey.settings).values())
    for name, scale in survey.scales.items():
        is_asked = any(question.blocking and name in question.scales for question in reading.questions)
        for item, codes in zip(() if is_asked else scale.items, scale.codes.T):
            answers = table[item].astype(str).str.casefold()[codes >= 0]
            assert answers.nunique() == len(set(codes[codes >= 0]))


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(1, 5), st.integers(10, 150), st.permutations(range(12)))
def test_neither_straight_lines_nor_the_columns_order_shape_scales_and_keys(seed, code, n_lines, order):
    honest = block("esteem", 12, seed, reverse=6)
    lines = pd.DataFrame(code, range(n_lines), honest.columns)
    ((items, reverse),) = scales_of(pd.concat([lines, honest], ignore_index=True))
    assert scales_of(pd.concat([honest, lines], ignore_index=True).iloc[:, order]) == {(items, reverse)}
    ((_, alone),) = scales_of(honest)
    assert reverse in (alone, items - alone)


def test_honest_people_at_the_floor_reverse_no_item():
    symptoms = (block("symptom", 10, categories=7, loading=0.6) == 7).astype(int)
    assert (symptoms.sum(axis=1) == 0).mean() > 0.4
    assert scales_of(symptoms) == {(frozenset(symptoms), frozenset())}


def test_booklets_of_one_trait_stay_one_scale():
    answers = block("item", 30, categories=2)
    in_booklet = (np.arange(30) // 5 - np.arange(N)[:, None]) % 6 < 2
    assert len(scales_of(answers.where(in_booklet))) == 1


def test_one_format_gets_one_order_and_one_question_whatever_a_stray_word_says():
    table = in_words(block("a", reverse=4).join(block("b", 4, 1, loading=0.3)), UNKNOWN)
    reading = reading_of(table)
    assert [question.scales for question in reading.questions] == [("a", "b")]
    table.iloc[0, 0] = "Response"
    reading = reading_of(table)
    orders = {scale.categories for scale in reading.survey.settings.scales.values()}
    assert orders in ({UNKNOWN}, {UNKNOWN[::-1]})
    assert [question.blocking for question in reading.questions] == [False, True]


def test_a_block_without_the_middle_answer_does_not_borrow_it():
    four = in_words(block("b", seed=1, categories=4), (*WORDS[:2], *WORDS[3:]))
    assert pf.read(in_words(block("a"), WORDS).join(four)).n_categories.tolist() == [5] * 8 + [4] * 8


def test_a_typo_beside_stated_categories_needs_consent_too():
    table = in_words(block("a"), WORDS)
    table.iloc[0, 0] = "Nuetral"
    scale = {"items": list(table), "categories": WORDS}
    with pytest.raises(pf.InputError, match=r'spellings = \{ "Nuetral" = "Neutral" \}'):
        pf.read(table, {"scales": {"a": scale}})
    assert pf.read(table, {"scales": {"a": scale | {"spellings": {"Nuetral": "Neutral"}}}}).codes[0, 0] == 2


def test_answering_one_question_keeps_the_answer_to_another():
    table = block("mood", loading=0.8).mask(np.random.default_rng(0).random((N, 8)) < 0.15, 0).astype(object)
    table.iloc[0, 0] = "oops"
    reading = reading_of(table)
    about_zero, about_stray = reading.questions
    answered = about_stray.answered(about_zero.answered(reading.survey.settings, 1), 0)
    assert (answered.scales["mood"].categories[0], answered.scales["mood"].missing) == (0, ("oops",))


def test_a_hand_made_scale_gets_each_items_labelled_categories(tmp_path):
    table = block("a", 2).join(block("b", categories=3)["b_1"])
    labels = {"a_1": dict(enumerate("abcde", 1)), "a_2": {1: "low", 7: "high"}, "b_1": dict(enumerate("abcd", 1))}
    pyreadstat.write_sav(table.join(block("c")), tmp_path / "a.sav", variable_value_labels=labels)
    read = pf.read(tmp_path / "a.sav").table
    scale = completed_scale(read, settings_of({"scales": {"s": {"items": list(table)}}}), "s").settings.scales["s"]
    assert [len(categories) for categories in scale.categories.values()] == [5, 7, 4]


def test_a_columns_role_can_be_changed_and_changed_back():
    flags = (block("flag", 3, 1) > 3).astype(int)
    survey = pf.read(block("mood", reverse=2).join(flags).assign(took=np.arange(N) * 90 + 20_000))
    table, proposed = survey.table, survey.settings
    (turned, _) = proposed.scales["mood"].reverse
    for role in ("other", "check", "group", "time"):
        changed = with_role(table, proposed, turned, role).settings
        assert turned not in interpret(table, changed).survey.items
        back = interpret(table, with_role(table, changed, turned, "item").settings).survey
        assert (back.items, back.scales["mood"].reverse.tolist()) == (
            survey.items,
            survey.scales["mood"].reverse.tolist(),
        )
        assert not (back.settings.checks or back.settings.times or back.settings.group)
    flag = roles_of(table, proposed)["flag_2"]
    assert flag.role == UNSCREENED
    assert with_role(table, proposed, "flag_2", "item", flag.fellows).settings.scales["flag"].items == tuple(flags)
    assert interpret(table, with_role(table, proposed, "took", "time").settings).survey.seconds["took"][0] == 20
    with pytest.raises(pf.InputError, match="No scale has the answers of 'took'"):
        with_role(table, proposed, "took", "item")


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M:%S"]
)
def test_stamps_give_durations_however_dates_are_written(form):
    starts = pd.Series(pd.date_range("2024-03-01 23:55", periods=N, freq="3h"))
    seconds = np.arange(N) + 400
    ends = starts + pd.to_timedelta(seconds, "s")
    survey = pf.read(block("a").assign(start_time=starts.dt.strftime(form), end_time=ends.dt.strftime(form)))
    assert survey.seconds["end_time"].tolist() == seconds.tolist()


def test_pages_of_trials_with_the_same_keys_stay_apart_in_any_order():
    pages = {"calm": block("a", 4), "drive": block("b", 5, 1)}
    trials = [
        {
            "trial_type": "survey-likert",
            "trial_index": at,
            "task": task,
            "rt": 9000 + person,
            "response": json.dumps({f"Q{n}": int(code) for n, code in enumerate(pages[task].iloc[person])}),
        }
        for person in range(N)
        for at, task in enumerate(sorted(pages, reverse=person % 2))
    ]
    survey = pf.read(pd.DataFrame(trials))
    assert {name: (scale.codes + 1).tolist() for name, scale in survey.scales.items()} == {
        name: page.to_numpy().tolist() for name, page in pages.items()
    }
    with pytest.raises(pf.InputError, match="trials of one person"):
        pf.read(pd.DataFrame(trials[:2]))


def test_a_long_diary_gets_a_row_for_each_day_and_a_time_and_place_for_each_item():
    wide = block("a").assign(id=np.arange(N) // 3, day=np.arange(N) % 3 + 1)
    long = wide.melt(["id", "day"], var_name="item", ignore_index=False).sample(frac=1, random_state=0)
    long = long.assign(rt=np.arange(len(long)) % 50 + 1, position=long.groupby(level=0).cumcount() + 1)
    survey = pf.read(long.sort_index(kind="stable"))
    assert (survey.ids[4], survey.codes.tolist()) == ("1 (day 2)", (block("a") - 1).to_numpy().tolist())
    assert survey.seconds.to_numpy().tolist() == long.pivot(columns="item", values="rt").to_numpy().tolist()
    assert survey.positions.tolist() == long.pivot(columns="item", values="position").to_numpy().tolist()


def test_an_ordinary_file_is_taken_for_no_platforms():
    assert platforms_of(["id", "status", "duration", "mode", "q1"]) == all_platforms()[-1:]


def test_a_calibration_merges_no_misspelling_unasked():
    table = in_words(block("mood"), WORDS)
    calibration = pf.calibration_of(pf.screen(pf.read(table)))
    table.iloc[0, 0] = "Nuetral"
    with pytest.raises(pf.InputError, match="misspelling"):
        pf.score(table, calibration)
    agreed = {"scales": {"mood": {"spellings": {"Nuetral": "Neutral"}}}}
    assert pf.score(table, calibration, agreed).survey.codes[0, 0] == 2


@pytest.mark.parametrize(("first", "a_second"), [(45_717, 1 / 86_400), (1.74e9, 1), (1.74e12, 1000)])
def test_stamps_may_be_a_spreadsheets_days_or_count_from_1970(first, a_second):
    starts = first + 3600 * a_second * np.arange(N)
    survey = pf.read(block("a").assign(start_time=starts, end_time=starts + 400 * a_second))
    np.testing.assert_allclose(survey.seconds["end_time"], 400, atol=0.01)


def test_a_rare_zero_on_some_items_is_asked_about_for_all():
    table = block("mood")
    table.iloc[:4, :2] = np.where(np.eye(4, 2) + np.eye(4, 2, -2), 0, 3)
    reading = reading_of(table)
    assert [(question.blocking, question.options[0].label) for question in reading.questions] == [
        (True, "0 means no answer")
    ]
    assert reading.survey.n_categories.tolist() == [5] * 8
