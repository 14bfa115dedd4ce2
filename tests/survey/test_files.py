"""Each way of saving a table gives the same survey."""

import io
import zipfile

import numpy as np
import pandas as pd
import pyreadr
import pyreadstat
import pytest

import personfit as pf
from personfit.survey.files import limits

SIMULATED = pf.simulate(60, items=5, missing=0.05)
TABLE = SIMULATED.table.assign(id=[f"{n:03}é" for n in range(60)])
CSV = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = CSV.splitlines()
WORDS = dict(enumerate(["Never", "Rarely", "Sometimes", "Often", "Always"], 1))


@pytest.fixture
def read(tmp_path):
    def reading(content, name="export.csv", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pf.read(tmp_path / name, settings)

    return reading


def assert_right(survey, ids=True):
    assert np.array_equal(survey.codes, SIMULATED.survey.codes)
    assert not ids or survey.ids.tolist() == TABLE["id"].tolist()


def lines(*rows):
    return "\n".join(rows) + "\n"


TEXT_VARIANTS = {
    **{encoding: CSV.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    **{f"separated by {sep!r}": CSV.replace(",", sep) for sep in (";", "\t", "|", ", ")},
    "windows lines": CSV.replace("\n", "\r\n"),
    "old mac lines": CSV.replace("\n", "\r"),
    "no last line break": CSV.rstrip(),
    "blank lines": lines(HEADER, "", *ROWS[:9], "", *ROWS[9:], "", ""),
    "padding rows": lines(HEADER, *ROWS, ",,,,,", ",,,,,"),
    "trailing separators": CSV.replace("\n", ",\n"),
    "a row of dashes for units": lines(HEADER, ",-,-,-,-,-", *ROWS),
    "a code fence": lines("```csv", HEADER, *ROWS, "```"),
    "two files pasted together": lines(HEADER, *ROWS[:30], HEADER, *ROWS[30:]),
    "the same, with question texts": lines(
        *(row for part in (ROWS[:30], ROWS[30:]) for row in (HEADER, "Who,I like,I love,I want,I need,I hope", *part))
    ),
    "a summary row": lines(HEADER, *ROWS, "Mean,3.1,2.9,3.0,3.2,2.8"),
    "two summary rows": lines(HEADER, *ROWS, "Mean,3.1,2.9,3.0,3.2,2.8", "Std Dev,1.1,1.2,1.1,1.3,1.2"),
    "a row of SDs": lines(HEADER, *ROWS, "SD,1.1,1.2,1.1,1.3,1.2"),
    "a summary row without a name": lines(HEADER, *ROWS, ",3.1,2.9,3.3,3.2,2.8"),
    "titles of two cells": lines("Survey:,Staff", "Date:,1 March", HEADER, *ROWS),
    "a padded title of three": lines("Staff survey,Wave 2,March,,,", ",,,,,", HEADER, *ROWS),
    "numbers for names": lines("id,1,2,3,4,5", *ROWS),
    "surveymonkey's single questions": lines(HEADER, ",Response,Response,Response,Response,Response", *ROWS),
    "title rows": lines("Staff survey", "", HEADER, *ROWS),
    "excel's separator hint": "sep=;\n" + CSV.replace(",", ";"),
    "decimal commas": TABLE.astype(dict.fromkeys(SIMULATED.answers, float)).to_csv(index=False, sep=";", decimal=","),
    "NA for blank": TABLE.to_csv(index=False, na_rep="NA"),
    "-99 for blank": TABLE.to_csv(index=False, na_rep="-99"),
    "9 for blank": TABLE.to_csv(index=False, na_rep="9"),
    "qualtrics, two rows": lines(HEADER, "Response ID,I like,I love,I want,I need,I hope", *ROWS),
    "qualtrics, three rows": lines(
        HEADER, 'Response ID,"I like\nit",B,C,D,E', ",".join(['"{""ImportId"":""QID1""}"'] * 6), *ROWS
    ),
}


@pytest.mark.parametrize("variant", TEXT_VARIANTS)
def test_text_files(read, variant):
    assert_right(read(TEXT_VARIANTS[variant]))


def test_no_respondent_is_taken_for_a_summary_or_a_header(read):
    worded = SIMULATED.answers.map(dict(enumerate(["Very poor", "Poor", "Average", "Good", "Excellent"], 1)).get)
    assert len(read(pd.concat([worded, worded[worded["i01"] == "Average"].head(2)]).to_csv(index=False))) == 62
    assert len(read(lines(HEADER, *ROWS, "Maxime,1,2,3,4,5", "Max,1,2,3,4,5"))) == 62
    aged = [f"{18 + at % 50},{row.split(',', 1)[1]}" for at, row in enumerate(ROWS)]
    assert len(read(lines("age,a,b,c,d,e", "-,-,-,-,-,-", *aged))) == 61
    wide = TABLE.join(SIMULATED.answers.add_prefix("more_")).assign(gender=["m", "f"] * 30, country="UK")
    dropped_out = pd.DataFrame({"id": ["x"], "gender": "diverse", "country": "Ireland"})
    assert len(read(pd.concat([dropped_out, wide])[list(wide)].to_csv(index=False))) == 61


def test_a_stated_encoding_must_hold(read):
    assert_right(read(CSV.encode("utf-16-le"), encoding="UTF-16LE"))
    assert_right(read(CSV.encode("utf-8-sig"), encoding="utf8"))
    with pytest.raises(pf.InputError, match="not in utf-8"):
        read(CSV.encode("cp1252"), encoding="utf-8")


def test_only_a_path_or_a_data_frame_is_read():
    with pytest.raises(pf.InputError, match="not from ndarray"):
        pf.read(SIMULATED.answers.to_numpy())


def test_a_long_file_sums_its_times_and_names_what_it_leaves_out(read):
    long = TABLE.melt("id").rename(columns={"id": "ResponseId", "variable": "name"}).assign(rt=1.5, note=range(300))
    long.loc[::7, "rt"] = 2.0
    survey = read(pd.concat([long, long.head(1).assign(value=None, rt=None)]).to_csv(index=False), times="rt")
    assert_right(survey)
    assert survey.seconds["rt"].tolist() == long.groupby("ResponseId")["rt"].sum().tolist()
    assert "leaves out 'note'" in survey.notes[0]


def test_question_texts_are_kept(read):
    (scale,) = read(TEXT_VARIANTS["qualtrics, three rows"]).scales.values()
    assert scale.title(0, whole=True) == "i01: I like it"


def test_surveymonkey_names_a_grid_from_its_second_row(read):
    (scale,) = read(lines("RespondentID,How often do you,,,,", ",run,swim,walk,ride,row", *ROWS)).scales.values()
    assert (scale.name, scale.items, scale.texts[1]) == (
        "How often do you",
        ("run", "swim", "walk", "ride", "row"),
        "How often do you - swim",
    )


@pytest.mark.parametrize("separator", ["\t", "   "])
def test_headerless_files(read, separator):
    body = TABLE.drop(columns="id").to_csv(index=False, header=False, na_rep=".").replace(",", separator)
    assert_right(read(body, "data.dat"), ids=False)


def test_long_format_with_items_in_natural_order(read):
    renamed = TABLE.rename(columns={"i01": "x2", "i02": "x3", "i03": "x9", "i04": "x10", "i05": "x11"})
    long = renamed.melt("id", var_name="item", value_name="resp").sort_values(["id", "item"]).dropna()
    assert_right(read(long.to_csv(index=False)))
    with pytest.raises(pf.InputError, match="two different answers"):
        read(pd.concat([long, long.head(1).assign(resp=lambda t: t["resp"] % 5 + 1)]).to_csv(index=False))


def test_ids_keep_their_zeros_and_a_wide_file_stays_wide(read):
    table = TABLE.assign(id=[f"{n // 2:03}" for n in range(60)], item=range(60), score=1)
    assert read(table.to_csv(index=False)).ids.tolist() == table["id"].tolist()


def test_workbooks_take_the_largest_sheet_or_the_named_one(read):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="xlsxwriter") as book:
        TABLE.head(30).to_excel(book, sheet_name="pilot", index=False)
        TABLE.to_excel(book, sheet_name="main", index=False, startrow=2, startcol=1)
    assert_right(read(file.getvalue(), "book.xlsx"))
    assert len(read(file.getvalue(), "book.xlsx", sheet="pilot")) == 30
    with pytest.raises(pf.InputError, match="Did you mean 'pilot'"):
        read(file.getvalue(), "book.xlsx", sheet="pilots")


def test_opendocument(read):
    def row(cells):
        own = (
            f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
            for cell in cells.split(",")
        )
        return f"<table:table-row>{''.join(own)}</table:table-row>"

    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="data">{"".join(map(row, [HEADER, *ROWS]))}</table:table>'
        archive.writestr(
            "content.xml",
            f"<office:document-content><office:spreadsheet>{sheet}</office:spreadsheet></office:document-content>",
        )
    assert_right(read(file.getvalue(), "book.ods"))


@pytest.mark.parametrize("suffix", ["sav", "zsav", "dta"])
def test_labelled_formats_with_declared_missing_values(tmp_path, suffix):
    path, items = tmp_path / f"data.{suffix}", list(SIMULATED.answers)
    labels = {"variable_value_labels": dict.fromkeys(items, WORDS), "column_labels": {"i01": "I read"}}
    if suffix == "dta":
        answers = SIMULATED.answers.astype(object).fillna("b")
        pyreadstat.write_dta(
            answers.assign(id=TABLE["id"]), path, missing_user_values={item: ["b"] for item in items}, **labels
        )
    else:
        answers = SIMULATED.answers.fillna(6).assign(id=TABLE["id"])
        pyreadstat.write_sav(
            answers, path, missing_ranges={item: [6] for item in items}, compress=suffix == "zsav", **labels
        )
    survey = pf.read(path)
    assert_right(survey)
    (scale,) = survey.scales.values()
    assert (scale.texts[0], scale.labels[0]) == ("I read", tuple(WORDS.values()))


def test_parquet_keeps_the_order_of_its_categories(read):
    levels = dict(enumerate(["zero", "one", "two", "three", "four"], 1))
    table = TABLE.assign(
        **{item: pd.Categorical(TABLE[item].map(levels), levels.values(), ordered=True) for item in SIMULATED.answers}
    )
    assert_right(read(table.to_parquet(), "data.parquet"))


def test_r_data(tmp_path):
    pyreadr.write_rdata(str(tmp_path / "data.rda"), SIMULATED.answers)
    assert_right(pf.read(tmp_path / "data.rda"), ids=False)


def test_empty_rows_and_odd_ids_are_reported_and_kept_in_place(read):
    survey = read(lines(HEADER, ROWS[0], ",,,,,", ROWS[0], *ROWS[1:]))
    assert survey.ids[:4].tolist() == ["000é", "", "000é", "001é"]
    assert all(words in " ".join(survey.notes) for words in ("no id", "no answers", "more than once: '000é'"))


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        (b"", "a.csv", "is empty"),
        (HEADER + "\n", "a.csv", "no rows"),
        (CSV[:-6], "a.csv", "cut off"),
        (CSV + '999,"1', "a.csv", "cut off"),
        (lines(HEADER, *ROWS[:3], "Smith, J.,1,2,3,4,5", *ROWS[3:]), "a.csv", "Row 5.*quotation marks"),
        (lines(HEADER, "a,1,2,3,4,", "b,1,2,4,5", *ROWS), "a.csv", "Row 3.*wrong columns"),
        (lines(HEADER, '"a,1,2,3,4,5', *ROWS, 'b" c,1,2,3,4,5'), "a.csv", "stray quotation"),
        (b"%PDF-1.7 ...", "a.csv", "not a table"),
        (bytes(range(256)) * 9, "a.csv", "not a table"),
        (b"PK\x03\x04 cut", "a.xlsx", "damaged"),
        (
            b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "EncryptedPackage".encode("utf-16-le"),
            "a.xlsx",
            "password",
        ),
        (b"$FL2 cut", "a.sav", "damaged"),
        (b"nonsense", "a.dta", "damaged"),
        (b"nonsense", "a.rda", "damaged"),
        (TABLE.to_parquet()[:200], "a.parquet", "damaged"),
        ("name,age\nann,31\nbo,45\n", "a.csv", "No rating scale"),
        (",".join(f"c{n}" for n in range(5001)) + "\n" + "1," * 5000 + "1\n", "a.csv", "5,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_cannot_be_read_gets_a_sentence(read, content, name, words):
    with pytest.raises(pf.InputError, match=words):
        read(content, name)


@pytest.mark.parametrize(
    ("limit", "value", "words"), [("MOST_RESPONDENTS", 59, "59 respondents"), ("MOST_BYTES", 100, "GB unpacked")]
)
def test_input_past_a_limit_is_refused(read, monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(pf.InputError, match=words):
        read(CSV)


def test_somebodys_initials_mark_no_summary(read):
    assert read(lines(HEADER, *ROWS, "SD,3,2,4,3,3")).ids[-1] == "SD"
