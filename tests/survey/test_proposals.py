import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import personfit as pf
from personfit.survey.reader import OpenQuestion, reading_of
from personfit.survey.settings import parse_settings

N = 300
RNG = np.random.default_rng(0)


def block(names, seed=0, **design):
    names = [f"{names}{n}" for n in range(1, 7)] if isinstance(names, str) else names
    return pf.simulate(N, items=len(names), seed=seed, **design).answers.astype(int).set_axis(names, axis=1)


def worded(*words, **design):
    return block("q", categories=len(words), **design).map(lambda code: words[code - 1])


def items_of(reading):
    return [list(scale.items) for scale in reading.survey.scales.values()]


def printed_settings(message):
    return parse_settings(str(message).split("state in the settings: ")[1].replace("; ", "\n").encode())


def only(reading):
    (scale,) = reading.survey.settings.scales.values()
    return scale


def test_case_spaces_and_not_applicable_are_tolerated_and_a_typo_needs_consent():
    words = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
    table = worded(*words)
    table.iloc[:4, 0] = [" strongly  AGREE", "Stronlgy disagree", "N/A", "neutral "]
    with pytest.raises(pf.InputError, match="'Stronlgy disagree' is a misspelling of 'Strongly disagree'") as stop:
        pf.read(table)
    survey = pf.read(table, printed_settings(stop.value))
    assert survey.codes[:4, 0].tolist() == [4, 0, -1, 2]
    assert np.array_equal(survey.codes[4:], block("q").to_numpy()[4:] - 1)


def test_a_qualtrics_export_is_understood(tmp_path):
    seconds = lambda: RNG.lognormal(3, 0.4, N).round(2)  # noqa: E731
    table = pd.concat(
        [
            pd.DataFrame(
                {
                    "Status": ["Survey Preview", "Spam", *["IP Address"] * (N - 2)],
                    "Duration (in seconds)": seconds(),
                    "ResponseId": [f"R_{n}" for n in range(N)],
                }
            ),
            pd.DataFrame({"consent": ["I agree"] * (N - 1) + ["I do not agree"], "intro_Page Submit": seconds()}),
            block(["mood_1", "mood_2", "mood_3", "mood_4"], reverse=1).assign(
                mood_5=np.where(RNG.random(N) < 0.9, 2, 4)
            ),
            pd.DataFrame(
                {
                    "t_First Click": seconds(),
                    "t_Page Submit": seconds(),
                    **{f"t{n}_Click Count": RNG.integers(1, 6, N) for n in range(3)},
                }
            ),
            pd.DataFrame(RNG.permuted(np.tile([1, 2, 3, 4], (N, 1)), axis=1)).add_prefix("rank_"),
            pd.DataFrame(np.where(RNG.random((N, 5)) < 0.5, "1", "")).add_prefix("uses_"),
            pd.DataFrame(
                {"gender": RNG.integers(1, 4, N), "education": RNG.integers(1, 6, N), "income": RNG.integers(1, 6, N)}
            ),
            pd.DataFrame(
                {
                    "country": RNG.choice(["NL", "DE"], N),
                    "weight": RNG.normal(70, 9, N),
                    "pspwght": RNG.uniform(0.5, 2, N),
                }
            ),
        ],
        axis=1,
    )
    texts = [f"Question on {name}" if name != "mood_5" else "Please select 2 for this item" for name in table]
    pd.concat([pd.DataFrame([texts], columns=table.columns), table]).to_csv(tmp_path / "export.csv", index=False)
    reading = reading_of(tmp_path / "export.csv")
    settings = reading.survey.settings
    assert items_of(reading) == [["mood_1", "mood_2", "mood_3", "mood_4"]]
    assert (settings.id, settings.weight, settings.group, settings.times) == (
        "ResponseId",
        "pspwght",
        "country",
        ("t_Page Submit",),
    )
    assert (settings.checks, only(reading).reverse) == ({"mood_5": (2,)}, ("mood_3",))
    persons = pf.screen(reading.survey).persons
    assert persons.index[persons["verdict"] == "not assessed"].tolist() == [0, 1, N - 1]
    assert persons["reason"][1] == "not a respondent: Status is Spam"

    again = reading_of(tmp_path / "export.csv", parse_settings(settings.to_toml().encode()))
    assert (again.survey.digest, again.questions) == (reading.survey.digest, ())


@pytest.mark.parametrize(
    "name",
    [
        "{scale}{item}",
        "{scale}_{item}",
        "How do you feel about {scale}? [Row {letter}]",
        "{scale}[SQ00{item}]. A long question",
        "survey_{scale}_0{item}",
        "{scale}14{letter}",
    ],
)
def test_scales_are_found_by_their_names(name):
    names = [[name.format(scale=scale, item=n + 1, letter="ABCD"[n]) for n in range(4)] for scale in ("work", "home")]
    assert items_of(reading_of(pd.concat([block(own, seed) for seed, own in enumerate(names)], axis=1))) == names


def test_where_the_names_say_nothing_correlations_find_the_traits():
    answers = pf.simulate(600, scales=3, items=6, reverse=2, correlation=0.2).answers
    table = answers.iloc[:, np.arange(18).reshape(3, 6).T.ravel()].set_axis([f"Q{n}" for n in range(18)], axis=1)
    assert items_of(reading_of(table)) == [[f"Q{n}" for n in range(first, 18, 3)] for first in range(3)]


def test_points_on_a_scale_are_not_dropped_as_missing():
    assert only(reading_of(worded("Very unsure", "Unsure", "Sure", "Very sure"))).missing == ()
    assert only(reading_of(block("q", categories=6).map(lambda code: code - 3 - (code < 4)))).categories == (
        -3,
        -2,
        -1,
        1,
        2,
        3,
    )


def test_names_alone_exclude_nobody_and_hide_no_scale():
    table = block("age_").assign(
        Status=["test", "control"] * (N // 2), sleep_time=RNG.uniform(300, 600, N), duration=RNG.uniform(50, 90, N)
    )
    settings = pf.read(table).settings
    assert (list(settings.scales), settings.exclude, settings.times) == (["age"], {}, ("duration",))


def test_times_are_seconds_or_durations_and_anything_else_is_named():
    survey = pf.read(block("q").assign(took=["1:02:03", "12,5", "about 9", *["60"] * (N - 3)]), {"times": "took"})
    assert survey.seconds["took"].fillna(0)[:3].tolist() == [3723, 12.5, 0]
    assert "'about 9' in 'took', row 3" in survey.notes[0]


def test_two_formats_under_one_stem_are_two_scales():
    table = block([f"health{n}" for n in range(10)], categories=3).join(block([f"health{n}" for n in range(10, 14)], 1))
    assert [len(items) for items in items_of(reading_of(table))] == [10, 4]


@settings(max_examples=10)
@given(seed=st.integers(0, 1000))
def test_an_unchosen_end_cuts_no_scale_and_narrows_no_item(seed):
    table = pf.simulate(80, items=9, categories=4, shape="floor", difficulty_sd=0.7, seed=seed).answers
    assert items_of(reading_of(table)) == [list(table)]


def test_a_small_sample_keeps_its_five_point_items_beside_seven_point_ones():
    table = block([f"Q{n}" for n in range(6)]).join(block(["Q6", "Q7", "Q8"], 1, categories=7)).head(90)
    assert pf.read(table).n_categories.tolist() == [5] * 6 + [7] * 3


@pytest.mark.parametrize("stem", ["entrapment", "attn", "location", "DO_"])
def test_a_scale_is_not_lost_to_its_name(stem):
    assert items_of(reading_of(block(stem, shape="floor").join(block("q", 1))))[0] == list(block(stem))


def test_numbered_columns_that_were_passed_over_are_named():
    assert "'load1', 'load2'" in pf.read(block("q").join(block("load", categories=21))).notes[0]


def test_a_data_frames_index_reaches_the_person_table():
    table = block("q").iloc[100:]
    assert pf.screen(pf.read(table), "paper").persons.index.equals(table.index)


def test_codes_that_start_anywhere_are_one_format():
    table = block("q")
    assert np.array_equal(pf.read(table + [0, 5, 5, 10, 0, 15]).codes, table - 1)  # noqa: RUF005


GERMAN = ("Stimme gar nicht zu", "Stimme eher nicht zu", "Stimme eher zu", "Stimme voll zu")
UNUSUAL = ("Not at all useful", "Slightly useful", "Useful", "Fairly useful", "Very useful")


def zero_for_no_answer():
    return block("q", loading=0.8).mask(RNG.random((N, 6)) < 0.15, 0)


QUESTIONS = {
    "a last code for no answer": (lambda: zero_for_no_answer().replace(0, 6), "place of 6", "missing", (6,)),
    "words in an unusual order": (lambda: worded(*UNUSUAL, loading=0.8), "another order", "categories", UNUSUAL),
    "codes out of order": (
        lambda: block("q", loading=0.8).map({1: 1, 2: 6, 3: 2, 4: 3, 5: 4}.get),
        "order",
        "categories",
        (1, 6, 2, 3, 4),
    ),
    "zero": (zero_for_no_answer, "does not apply", "missing", (0,)),
    "never chosen": (lambda: block("q").clip(2), "no answer '1'", "categories", (1, 2, 3, 4, 5)),
    "two last codes": (
        lambda: block("q", categories=7).mask(RNG.random((N, 6)) < 0.08, RNG.integers(8, 10, (N, 6))),
        "all over the scale",
        "missing",
        (8, 9),
    ),
    "a worded last answer": (
        lambda: zero_for_no_answer().replace(0, 6).map(lambda code: f"{code} = {'abcdef'[code - 1]}"),
        "all over the scale",
        "missing",
        ("6 = f",),
    ),
    "a rare far code": (
        lambda: block("q", categories=4).mask(RNG.random((N, 6)) < 0.008, 7),
        "nobody",
        "missing",
        (7,),
    ),
    "minus one beside 0 and 1": (
        lambda: (block("q", categories=2, loading=0.85) - 1).mask(RNG.random((N, 6)) < 0.15, -1),
        "does not apply",
        "missing",
        (-1,),
    ),
    "no answer that shares a word": (
        lambda: worded(*GERMAN).mask(RNG.random((N, 6)) < 0.05, "Weiß nicht"),
        "middle",
        "missing",
        ("Weiß nicht",),
    ),
    "unknown words after a known one": (
        lambda: worded("Never", "At times", "A whole lot", "Constantly", loading=0.8),
        "not known",
        "categories",
        ("Never", "At times", "A whole lot", "Constantly"),
    ),
    "sliders": (lambda: block("q", categories=101) - 1, "sliders", "bins", 5),
    "don't know": (
        lambda: worded("Totally false", "False", "Don't know", "True", "Totally true"),
        "middle",
        "missing",
        (),
    ),
    "an end never chosen": (
        lambda: worded("Disagree", "Neutral", "Agree", "Strongly agree"),
        "Strongly disagree",
        "categories",
        ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"),
    ),
}


@pytest.mark.parametrize("case", QUESTIONS)
def test_what_the_file_cannot_settle_is_asked_with_its_best_answer(case):
    make, words, setting, best = QUESTIONS[case]
    table = make()
    reading = reading_of(table)
    (question,) = reading.questions
    assert words in question.text
    assert getattr(only(reading), setting) == best
    drops_a_category = setting == "missing" and best not in ((), ("Weiß nicht",))
    assert question.blocking == drops_a_category
    with pytest.raises(pf.InputError) if drops_a_category else pytest.warns(OpenQuestion, match="in the settings"):
        pf.read(table)
    assert pf.read(table, printed_settings(question)).digest == reading.survey.digest
    for choice in range(len(question.options)):
        assert not reading_of(table, question.answered(reading.survey.settings, choice)).questions


def test_unknown_words_are_ordered_by_the_answers_and_nominal_ones_are_no_scale():
    words = ("icy", "cold", "mild", "warm", "hot")
    reading = reading_of(worded(*words, loading=0.8))
    assert only(reading).categories in (words, words[::-1])
    assert "order is not known" in reading.questions[0].text
    with pytest.raises(pf.InputError, match="no order"):
        pf.read(pd.DataFrame(RNG.choice(["red", "green", "blue"], (N, 5))).add_prefix("colour"))


def test_items_reversed_already_can_be_turned_back():
    given = block("q", reverse=2)
    recoded = given.assign(q2=6 - given["q2"], q5=6 - given["q5"])
    reading = reading_of(recoded, {"scales": {"s": {"items": list(given), "reverse": ["q2", "q5"]}}})
    (question,) = reading.questions
    assert np.array_equal(pf.read(recoded, question.answered(reading.survey.settings, 1)).codes, given - 1)


@pytest.mark.parametrize("words", [{}, {1: "1 - Not at all", 5: "5 - Very much"}], ids=["codes", "worded ends"])
@pytest.mark.parametrize(
    "stray", ["abc", 55, 2.7, "about 3", "2 or 3", "She ticked 2 boxes and wrote beside them. " * 2]
)
def test_a_stray_answer_stops_the_reading_and_costs_no_item(stray, words):
    table = block("q").map(lambda code: words.get(code, code)).astype(object)
    table.iloc[6, 2] = stray
    with pytest.raises(pf.InputError, match=f"'{str(stray)[:20]}.*'q3', row 7.*missing"):
        pf.read(table)
    assert reading_of(table).survey.n_categories.tolist() == [5] * 6


@pytest.mark.parametrize("words", [{}, {1: "1 - Not at all", 5: "5 - Very much"}], ids=["codes", "worded ends"])
@pytest.mark.parametrize("item", ["q1", "q3"])
def test_an_item_on_which_nobody_chose_an_end_stays_in_its_scale(item, words):
    table = block("q")
    table[item] = table[item].clip(3, 4)
    assert items_of(reading_of(table.map(lambda code: words.get(code, code)))) == [list(table)]


def test_a_slip_in_capitals_or_an_empty_column_splits_no_scale():
    table = block(["Q1", "Q2", "q3", "Q4", "Q5", "Q6"])
    assert items_of(reading_of(table.assign(Q2=""))) == [["Q1", "q3", "Q4", "Q5", "Q6"]]


def test_a_common_mark_among_codes_is_taken_for_no_answer_and_asked_about():
    table = block("q").astype(object).mask(np.random.default_rng(0).random((N, 6)) < 0.2, "x")
    reading = reading_of(table)
    assert (only(reading).categories, only(reading).missing) == ((1, 2, 3, 4, 5), ("x",))
    assert "'x'" in reading.questions[0].text


@pytest.mark.parametrize("code", [0, 6])
def test_a_code_that_only_fills_whole_rows_marks_a_skipped_block(code):
    table = block("q")
    table.iloc[:40] = code
    reading = reading_of(table)
    assert (only(reading).categories, only(reading).missing) == ((1, 2, 3, 4, 5), (code,))
    assert "40 rows" in reading.questions[0].text
    table.iloc[:40] = 5
    assert not reading_of(table).questions
    table.iloc[40:] = table.iloc[40:].clip(upper=4)
    assert only(reading_of(table)).categories == (1, 2, 3, 4, 5)


@pytest.mark.parametrize(
    "answers",
    [
        (0, 1, 2, 3, "4 or more"),
        (1, 2, "Neutral", 4, 5),
        (1, 1.5, 2, 2.5, 3, 3.5, 4),
        ("Never", "Less than 30 minutes a day", "30-60 minutes a day", "1-2 hours a day", "More than 2 hours a day"),
    ],
    ids=str,
)
def test_unusual_answer_sets_are_kept_whole_and_in_order(answers):
    assert only(reading_of(worded(*answers).astype(object))).categories == answers


def test_a_rare_top_code_is_no_stray_where_the_middle_has_words():
    table = worded("1 Not at all", 2, "3 Somewhat", 4).astype(object)
    table.iloc[0, :3] = 5
    assert pf.read(table).n_categories.tolist() == [5] * 6


def test_a_few_half_points_are_asked_about():
    table = block("q").astype(float)
    table.iloc[:8] = np.repeat([1.5, 2.5, 3.5, 4.5], 2)[:, None]
    reading = reading_of(table)
    assert (items_of(reading), reading.questions[0].blocking) == ([list(table)], True)


@pytest.mark.parametrize("cells", [[f"remark {n}" for n in range(N)], range(N)], ids=["text", "ids"])
def test_an_open_column_named_as_an_item_is_refused(cells):
    table = block("q").assign(other=cells)
    with pytest.raises(pf.InputError, match="'other' has 300 different answers"):
        pf.read(table, {"scales": {"s": {"items": list(table)}}})


def test_rows_in_codes_and_rows_in_words_are_refused():
    with pytest.raises(pf.InputError, match="in codes in row 1, and in words in row 301"):
        pf.read(pd.concat([block("q", categories=3), worded("Never", "Sometimes", "Always")], ignore_index=True))


def test_imputed_answers_are_asked_about_or_named():
    table = block("mood").astype(float)
    table.iloc[:20] = np.linspace(2.01, 2.49, 120).reshape(20, 6)
    reading = reading_of(table)
    assert [question.blocking for question in reading.questions] == [True]
    assert reading.survey.answered.tolist() == [0] * 20 + [6] * (N - 20)
    table.iloc[20:100, 2] = 2.87
    assert "will not be screened: 'mood3'" in " ".join(reading_of(table).survey.notes)
    table.iloc[:100] = 2.87
    with pytest.raises(pf.InputError, match=r"'mood1'.*with fractions"):
        pf.read(table)


def test_a_codebook_gives_texts_and_labels(tmp_path):
    block("q").to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "book.csv").write_text('item,text,labels\nq1,"I read, often",1=never; 5=always\n')
    (tmp_path / "settings.toml").write_text('codebook = "book.csv"')
    (scale,) = pf.read(tmp_path / "data.csv", tmp_path / "settings.toml").scales.values()
    assert (scale.texts[0], scale.labels[0]) == ("I read, often", ("never", "2", "3", "4", "always"))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"wieght": "w"}, "Did you mean 'weight'"),
        ({"scales": {"s": {"itmes": ["q1"]}}}, "Did you mean 'items'"),
        ({"scales": {"s": {"items": ["q1", "Q2"]}}}, "Did you mean 'q2'"),
        ({"scales": {"s": {"items": ["q1", "q2"], "weight": "w"}}}, "belongs above"),
        ({"scales": {"a": {"items": ["q1", "q2"]}, "b": {"items": ["q2", "q3"]}}}, "'q2' is both"),
        ({"encoding": "utf9"}, "not an encoding"),
        ({"id": 3}, "must be text"),
    ],
)
def test_mistakes_in_the_settings_are_named(settings, words):
    with pytest.raises(pf.InputError, match=words):
        pf.read(block("q"), settings)
