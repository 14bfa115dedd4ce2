"""A cell leaves as it came, in every format."""

import datetime as dt
import io
import re
import zipfile
from dataclasses import replace
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import personfit as pf
from personfit.exports import FORMATS, Sheet, rows, to_csv
from personfit.survey.column import Column, Declaration
from personfit.survey.files.formats import load_table
from personfit.survey.settings import Settings
from round_trip import changes, read_back

ANY_TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufffe\uffff"), max_size=12)
TRICKY = st.sampled_from(
    ["007", "1.10", "3.0", "-0", "12e3", "1,5", "NA", "", "=1+1", "-1 no", "_x000D_", "a\r\nb", "<&>"]
)
DIGITS = st.from_regex(r"-?[0-9]{1,20}(\.[0-9]{1,3})?", fullmatch=True)
WHOLE_SECONDS = st.datetimes(dt.datetime(1700, 1, 1), dt.datetime(2200, 1, 1)).map(lambda at: at.replace(microsecond=0))
KINDS = [
    (ANY_TEXT | TRICKY, "category"),
    (DIGITS | st.just("NA"), "category"),
    (st.floats(allow_nan=False).map(repr), "category"),
    (ANY_TEXT | TRICKY | DIGITS, "str"),
    (st.integers(-(2**63) + 1, 2**63 - 1), "Int64"),
    (st.floats(), float),
    (st.booleans(), "boolean"),
    (st.decimals(-(10**18), 10**18, places=2), object),
    (WHOLE_SECONDS, "datetime64[us]"),
    (WHOLE_SECONDS.map(dt.datetime.date), object),
    (WHOLE_SECONDS.map(dt.datetime.time), object),
    (st.integers(2, 99) | TRICKY | WHOLE_SECONDS, object),
]


@st.composite
def frames(draw):
    n_rows = draw(st.integers(1, 5))
    names = draw(st.lists(ANY_TEXT | TRICKY, min_size=1, max_size=4, unique=True))
    columns = {}
    for name in names:
        cell, dtype = draw(st.sampled_from(KINDS))
        columns[name] = pd.Series(draw(st.lists(cell | st.none(), min_size=n_rows, max_size=n_rows)), dtype=dtype)
    return pd.DataFrame({**columns, "the row's number": range(n_rows)})


@pytest.mark.parametrize("suffix", FORMATS)
@given(frame=frames())
def test_every_cell_comes_back(suffix, frame):
    assert changes(Sheet(frame), suffix) == []


def test_a_changed_cell_would_be_noticed(monkeypatch):
    sheet = Sheet(pd.DataFrame({"id": ["007", "12"], "n": [1.5, 2.0]}))
    monkeypatch.setitem(FORMATS, "parquet", lambda sheet: pd.DataFrame({"id": [7, 12], "n": [1.5, 2.5]}).to_parquet())
    assert changes(sheet, "parquet") == [("id", "007", 7), ("n", 2.0, 2.5)]


def back(cells, suffix, **details):
    sheet = Sheet(pd.DataFrame({"x": cells, "row": range(len(cells))}), **details)
    return read_back(FORMATS[suffix](sheet), suffix)[1][0]


@pytest.mark.parametrize("suffix", ["xlsx", "sav", "parquet"])
def test_text_becomes_a_number_only_where_it_reads_the_same(suffix):
    for codes in (
        ["296.20", "311"],
        ["1.10", "1.20"],
        ["3", "3.0"],
        ["01", "2"],
        ["1", "1234567890123456"],
        ["NA", "NL"],
    ):
        assert back(pd.Categorical(codes), suffix) == codes
    assert back(pd.Categorical(["23.0", "-1.5", "1e-04", "7"]), suffix) == [23, -1.5, 0.0001, 7]
    assert back(pd.Categorical(["1,50", "02"]), suffix, numeric={"x"}) == [1.5, 2]


def test_a_measure_stays_a_number_and_keeps_its_decimals():
    texts = [f"{value:.2f}" for value in np.arange(18, 24, 0.25)]
    sheet = Sheet(pd.DataFrame({"bmi": pd.Categorical(texts)}))
    assert list(map(str, read_back(FORMATS["parquet"](sheet), "parquet")[1][0])) == texts
    frame, meta = pyreadstat.read_sav(io.BytesIO(FORMATS["sav"](sheet)))
    assert (frame["bmi"][1], meta.original_variable_types["bmi"]) == (18.25, "F8.2")
    workbook = zipfile.ZipFile(io.BytesIO(FORMATS["xlsx"](sheet)))
    style = int(re.search(rb'<c r="A2" s="(\d+)"><v>18.00<', workbook.read("xl/worksheets/sheet1.xml"))[1])
    styles = ElementTree.fromstring(workbook.read("xl/styles.xml"))
    number = styles.find("{*}cellXfs")[style].get("numFmtId")
    assert styles.find(f"{{*}}numFmts/*[@numFmtId='{number}']").get("formatCode") == "0.00"


def test_na_is_a_blank_unless_the_column_has_another():
    assert back(pd.Categorical(["1", "NA"]), "xlsx") == [1, ""]
    cells = pd.Series(pd.Categorical(["1", "N/A", ""]))
    assert back(cells, "xlsx") == [1, "N/A", ""]
    assert back(pd.Categorical(["1.0", "N/A", ""]), "parquet") == ["1.0", "N/A", ""]
    assert back(cells, "sav", columns={"x": Column.of("x", cells)})[:2] == [1, "N/A"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_durations_stamps_and_rows_beyond_one_part(suffix, monkeypatch):
    monkeypatch.setattr(rows, "CELLS_AT_A_TIME", 10)
    frame = pd.DataFrame(
        {
            "took": pd.to_timedelta(np.arange(20) * 4000, unit="s"),
            "zoned": pd.date_range("2026-03-01 12:30", periods=20, tz="Europe/Zurich"),
            "midnight": [dt.date(2026, 1, 1), dt.datetime(2026, 1, 1, 9, 30)] * 10,
            "exact": [Decimal("0.10"), None] * 10,
        }
    )
    assert changes(Sheet(frame), suffix) == []
    assert read_back(FORMATS[suffix](Sheet(frame[:0])), suffix)[0] == [list(frame)]


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-1+A1", "@SUM(1)", "-2+3+cmd|' /C calc'!A0", "-1 - SUM(A:A)", "+31-6", "\t=1", "-1 a|b!c"]
)
def test_csv_disarms_formulas(text):
    assert back([text], "csv") == [f"'{text}"]


@pytest.mark.parametrize(
    "text",
    ["-1 rather not", "+2 = agree (fully)", "-3: très peu", "-2 (disagree)", "+1 そう思う", "-5", "-1,5", "++", " a"],
)
def test_csv_leaves_answers_alone(text):
    assert back([text], "csv") == [text]


def test_csv_quotes_only_what_needs_it_and_marks_only_what_is_not_ascii():
    assert to_csv(Sheet(pd.DataFrame({"a": ["x,y", "1"], "b": [2.0, None]}))) == b'a,b\n"x,y",2\n1,\n'
    assert to_csv(Sheet(pd.DataFrame({"a": ["é"]}))) == "a\né\n".encode("utf-8-sig")


@given(frame=frames())
def test_a_workbook_is_well_formed_and_holds_no_formula(frame):
    workbook = zipfile.ZipFile(io.BytesIO(FORMATS["xlsx"](Sheet(frame))))
    for part in workbook.namelist():
        assert ElementTree.fromstring(workbook.read(part)).find(".//{*}f") is None


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_removed_row_leaves_no_trace(suffix):
    frame = pd.DataFrame({"mail": pd.Categorical(["kept@example.org", "gone@example.org"]), "n": [1, 2]})
    content = FORMATS[suffix](Sheet(frame[:1]))
    if suffix == "xlsx":
        content = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"kept@" in content
    assert b"gone" not in content


def test_spss_keeps_valid_names_and_labels_the_rest():
    names = ["a b", "a_b", "A_B", "1st", "to", "Q1#1_", "उत्तर", "é" * 40, "é" * 41]
    _, meta = pyreadstat.read_sav(io.BytesIO(FORMATS["sav"](Sheet(pd.DataFrame([range(9)], columns=names)))))
    assert meta.column_names == ["a_b.2", "a_b", "A_B.1", "v1st", "vto", "Q1#1_", "उत्तर", "é" * 32, "é" * 31 + ".1"]
    assert [label or name for name, label in meta.column_names_to_labels.items()] == names


@pytest.mark.parametrize(
    ("declared", "read_as_missing", "ranges"),
    [
        ([(90, 99)], [], [(90, 99)]),
        ([(90, 99)], [0], [(90, 99), (0, 0)]),
        ([(90, 99)], [0, 88], [(88, 99), (0, 0)]),
        ([(-np.inf, -1)], [88], [(-np.inf, -1), (88, 88)]),
        ([(90, 99), (-9, -9)], [3], [(90, 99), (-9, -9)]),
        ([(8, 8)], [0], [(0, 0), (8, 8)]),
        ([], [0, 7, 8, 88], [(7, 88), (0, 0)]),
    ],
)
def test_spss_adds_missing_codes_to_those_declared_and_never_covers_an_answer(declared, read_as_missing, ranges):
    cells = pd.Series([1.0, 5.0, *read_as_missing])
    column = Column.of("x", cells, missing=frozenset(read_as_missing), declaration=Declaration(missing_ranges=declared))
    content = FORMATS["sav"](Sheet(cells.to_frame("x"), {"x": column}))
    _, meta = pyreadstat.read_sav(io.BytesIO(content), user_missing=True)
    assert [(span["lo"], span["hi"]) for span in meta.missing_ranges["x"]] == ranges


def test_spss_keeps_a_blanked_text_variable_text_and_two_letters_apart():
    frame = pd.DataFrame({"remark": pd.Series([None] * 3, dtype="str"), "x": pd.Categorical(["1", "x", "X"])})
    columns = {
        "remark": Column.of("remark", frame["remark"], declaration=Declaration("A20")),
        "x": Column.of("x", frame["x"], missing=frozenset("xX")),
    }
    sheet = Sheet(frame, columns, numeric={"x"})
    assert read_back(FORMATS["sav"](sheet), "sav")[1] == [["", "", ""], [1, "x", "X"]]


@pytest.mark.parametrize("suffix", ["sav", "parquet"])
def test_questions_labels_and_missing_codes_are_read_again(suffix):
    frame = pd.DataFrame({"x": [1.0, 9.0], "y": ["a", "zz"]})
    columns = {
        "x": Column.of("x", frame["x"], text="Wie oft?", labels={1: "nie", 9: "weiß nicht"}, missing=frozenset({9})),
        "y": Column.of("y", frame["y"], labels={"a": "all"}, missing=frozenset({"zz"})),
    }
    table = load_table(FORMATS[suffix](Sheet(frame, columns)), f"data.{suffix}", Settings())
    for name, column in columns.items():
        again = table.columns[name]
        assert (again.text, again.labels, again.missing) == (column.text, column.labels, column.missing)


def test_parquet_keeps_the_order_of_categories():
    levels = pd.Categorical(["2", "1"], ["3", "2", "1"], ordered=True)
    again = pd.read_parquet(io.BytesIO(FORMATS["parquet"](Sheet(pd.DataFrame({"x": levels})))))
    assert (list(again["x"]), list(again["x"].cat.categories)) == (["2", "1"], ["3", "2", "1"])


@pytest.mark.parametrize(("suffix", "text"), [("xlsx", "a" * 32_768), ("sav", "é" * 16_384)], ids=["xlsx", "sav"])
def test_text_too_long_for_a_format_is_refused_not_cut(suffix, text):
    frame = pd.DataFrame({"essay": [text], "n": 1})
    table = load_table(frame.to_parquet(), "data.parquet", Settings())
    assert "at most 32,767" in FORMATS[suffix].obstacle(table)
    with pytest.raises(pf.InputError, match="at most 32,767"):
        FORMATS[suffix](Sheet(frame))
    assert changes(replace(Sheet(frame), frame=frame.assign(essay=text[1:])), suffix) == []
