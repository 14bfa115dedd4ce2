"""Archives, the files of statistics packages, and what is no table at all."""

import bz2
import datetime as dt
import gzip
import io
import json
import lzma
import sqlite3
import struct
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadr
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import personfit as pf
from personfit.survey.files import delimited, formats, limits
from personfit.survey.settings import Settings

CASES = Path(__file__).parent / "containers"
FRAME = pd.DataFrame({"id": ["a", "b", "c"], "q1": [1.0, 2.0, 3.0], "q2": [2.0, 2.0, 1.0]})
CSV = FRAME.to_csv(index=False, float_format="%g").encode()
BLANK = -(2**31)


def table(content, name="data", **settings):
    return formats.load_table(content, name, Settings(**settings))


def cells(found):
    return {name: column.strings().tolist() for name, column in found.columns.items()}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def written(write, tmp_path, frame=FRAME, **options):
    write(frame, str(tmp_path / "file"), **options)
    return (tmp_path / "file").read_bytes()


@pytest.mark.parametrize("case", ["zipped_csv.zip", "jamovi_jasp.omv", "sas_xpt.xpt", "xlsx_hidden_larger_sheet.xlsx"])
def test_the_survey_inside_is_found(case):
    survey = pf.read(CASES / case)
    assert (len(survey), [len(scale.items) for scale in survey.scales.values()]) == (140, [8, 8])


def test_a_hidden_sheet_is_read_only_by_name():
    content = (CASES / "xlsx_hidden_larger_sheet.xlsx").read_bytes()
    visible, hidden = table(content).sheets
    assert visible == "Answers"
    assert len(table(content, sheet=hidden)) > 140


def test_a_bad_byte_asks_for_an_encoding_under_any_of_its_names():
    content = (CASES / "sav_bad_byte.sav").read_bytes()
    with pytest.raises(pf.InputError, match='encoding = "latin-1"'):
        table(content)
    for encoding in ("latin-1", "latin1", "windows-1252", "ISO_8859_1"):
        assert table(content, encoding=encoding).frame["city"][0] == "Köln"


def test_old_stata_files_may_hold_utf8_or_western_text():
    assert table((CASES / "stata_117_utf8.dta").read_bytes()).frame["remark"][0] == "Zürich – schön"
    file = io.BytesIO()
    FRAME.assign(id=["café", "b", "c"]).to_stata(file, version=117, write_index=False)
    assert table(file.getvalue()).frame["id"][0] == "café"


def test_sas_and_portable_files_by_their_content(tmp_path):
    texts = ["Who", "I read", "I write"]
    files = [written(write, tmp_path, column_labels=texts) for write in (pyreadstat.write_xport, pyreadstat.write_por)]
    for found in map(table, [*files, (CASES / "three_rows.sas7bdat.gz").read_bytes()]):
        assert list(cells(found).values()) == list(cells(table(CSV)).values())
        assert [column.text for column in found.columns.values()] == texts


def test_a_duration_past_a_day_is_no_time_of_day(tmp_path):
    frame = FRAME.assign(took=[60.0, 26 * 3600.0, None], woke=[0.0, 3600.0, None])
    found = table(written(pyreadstat.write_sav, tmp_path, frame, variable_format={"took": "TIME8", "woke": "TIME8"}))
    assert (found.frame["took"][1], found.frame["woke"][1]) == (dt.timedelta(hours=26), dt.time(1))


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CSV),
        bz2.compress(CSV),
        lzma.compress(CSV),
        zipped({"export/": "", "export/wave 1.csv": CSV, "__MACOSX/export/._wave 1.csv": "x" * 999}),
        zipped({"answers": CSV, ".DS_Store": "x"}),
        zipped({"manual.pdf": "%PDF" * 999, "data.csv.gz": gzip.compress(CSV)}),
        zipped({"data.parquet": FRAME.to_parquet()}),
        FRAME.to_json(orient="records", indent=1).encode(),
    ],
    ids=["gzip", "bzip2", "xz", "from a Mac", "no extension", "packed twice", "Parquet", "JSON"],
)
def test_a_packed_file_gives_the_same_table(content):
    found = table(content, "download.bin")
    assert (cells(found), found.name, found.notes) == (cells(table(CSV)), "download.bin", ())


def test_json_keeps_what_is_nested_as_text():
    trials = [{"id": 2**60 + 1, "response": {"q1": "sehr"}}, {"id": None, "rt": 1.5}]
    found = cells(table(json.dumps(trials).encode()))
    assert found == {"id": [str(2**60 + 1), ""], "response": ['{"q1": "sehr"}', ""], "rt": ["", "1.5"]}


def test_of_several_files_the_largest_is_read_or_the_named_one():
    content = zipped({"pilot.csv": CSV, "main.csv": CSV + b"d,1,1\n"})
    found = table(content)
    assert (len(found), found.sheets) == (4, ("main.csv", "pilot.csv"))
    assert "'main.csv'" in found.notes[0]
    assert len(table(content, sheet="pilot.csv")) == 3
    with pytest.raises(pf.InputError, match=r"Did you mean 'pilot\.csv'"):
        table(content, sheet="pilots.csv")


def test_a_sheet_is_found_inside_an_archive():
    content = zipped({"book.xlsx": (CASES / "xlsx_hidden_larger_sheet.xlsx").read_bytes()})
    assert len(table(content, sheet="Answers")) == 140


def test_r_data_by_their_content(tmp_path):
    for write in (pyreadr.write_rds, pyreadr.write_rdata):
        write(str(tmp_path / "file"), FRAME, compress="gzip")
        assert cells(table((tmp_path / "file").read_bytes())).items() >= cells(table(CSV)).items()


def test_only_what_is_installed_is_offered(monkeypatch):
    assert all(kind in formats.readable_kinds() for kind in ("CSV", "SAS", "jamovi", "JASP", "R data", "zip"))
    monkeypatch.setattr(formats, "find_spec", lambda library: None)
    assert "R data" not in formats.readable_kinds()


def test_jamovi_with_text_labels_and_missing_rules():
    fields = [
        {"name": "who", "dataType": "Text", "measureType": "ID"},
        {"name": "q1", "dataType": "Integer", "description": "I read", "missingValues": [">= 98", "== 'unsure'"]},
        {"name": "q2", "dataType": "Text", "measureType": "Ordinal"},
        {"name": "took", "dataType": "Decimal", "measureType": "Continuous"},
    ]
    levels = {"q1": {"labels": [[1, "never"], [7, "unsure"], [99, "99"]]}, "q2": {"labels": [[1, "low"], [0, "high"]]}}
    files = {
        "metadata.json": json.dumps({"dataSet": {"rowCount": 3, "fields": fields}}),
        "xdata.json": json.dumps(levels),
        "data.bin": struct.pack("<9i3d", 0, BLANK, 5, 1, 7, 99, 0, 1, BLANK, 1.5, np.nan, 3),
        "strings.bin": "Zoë\0Bo\0",
    }
    found = table(zipped(files))
    assert cells(found) == {
        "who": ["Zoë", "", "Bo"],
        "q1": ["1", "7", "99"],
        "q2": ["high", "low", ""],
        "took": ["1.5", "", "3"],
    }
    rating = found.columns["q1"]
    assert (rating.text, rating.labels, rating.missing) == ("I read", {1: "never", 7: "unsure"}, {7, 99})
    assert found.columns["q2"].levels == ("low", "high")
    with pytest.raises(pf.InputError, match="later version of jamovi"):
        table(zipped(files | {"data.bin": files["data.bin"][:-4]}))


JASP_TABLES = """
    CREATE TABLE DataSets (id, emptyValuesJson);
    INSERT INTO DataSets VALUES (1, '{"strings": ["99"], "custom": true}');
    CREATE TABLE Columns (id, dataSet, name, title, description, columnType, colIdx);
    INSERT INTO Columns VALUES (2, 1, 'q1', 'q1', 'I read', 'ordinal', 1), (5, 1, 'took', '', '', 'scale', 0);
    CREATE TABLE Labels (columnId, value, ordering, label, originalValueJson);
    INSERT INTO Labels VALUES (2, 0, 0, 'never', '1'), (2, 1, 1, '', '99');
"""
JASP_LAYOUTS = {
    "0.19": """
        CREATE TABLE DataSet_1 (rowNumber, Column_2_INT, Column_2_DBL, Column_5_INT, Column_5_DBL);
        INSERT INTO DataSet_1 VALUES (2, 1, 99, -2147483648, 'nan'), (1, 0, 1, -1, 1.5), (3, -2147483648, 'nan', -1, 3);
    """,
    "0.97": """
        ALTER TABLE Columns ADD hasLabels;
        UPDATE Columns SET hasLabels = (id = 2);
        CREATE TABLE DataSet_1 (rowNumber, Column_2, Column_5);
        INSERT INTO DataSet_1 VALUES (2, 1, 'nan'), (1, 0, 1.5), (3, -2147483648, 3);
    """,
}


def jasp_file(script, tmp_path):
    with closing(sqlite3.connect(tmp_path / "internal")) as database:
        database.executescript(JASP_TABLES + script)
    return zipped({"internal.sqlite": (tmp_path / "internal").read_bytes(), "manifest.json": "{}"})


@pytest.mark.parametrize("version", JASP_LAYOUTS)
def test_jasp_in_each_layout(version, tmp_path):
    found = table(jasp_file(JASP_LAYOUTS[version], tmp_path))
    assert cells(found) == {"took": ["1.5", "", "3"], "q1": ["1", "99", ""]}
    rating = found.columns["q1"]
    assert (rating.text, rating.labels, rating.missing) == ("I read", {1: "never"}, {99})


def test_an_unknown_layout_of_jasp_is_named(tmp_path):
    with pytest.raises(pf.InputError, match="later version of JASP"):
        table(jasp_file("CREATE TABLE DataSet_1 (rowNumber)", tmp_path))


def with_password(content):
    flags = content.index(b"PK\x01\x02") + 8
    return content[:flags] + b"\x01" + content[flags + 1 :]


REFUSALS = {
    "is a picture": [
        b"\x89PNG\r\n\x1a\n" + bytes(99),
        b"GIF89a" + bytes(99),
        b"II*\0" + bytes(99),
        b"BM\x36\1" + bytes(99),
    ],
    "is a recording": [b"\0\0\0\x20ftypisom" + bytes(99)],
    "is a text document": [zipped({"word/document.xml": "<w/>"}), b"{\\rtf1 a,b"],
    "is a web page": [b"\n<!doctype html><title>Log in</title>"],
    "no list of rows": [b'{\n "a": 1}', b"[[1, 2]]"],
    "no valid JSON": [b'[{"a": 1}, {"a"'],
    "7-Zip": [b"7z\xbc\xaf\x27\x1c" + bytes(99)],
    "tar archive": [gzip.compress(bytes(257) + b"ustar\0")],
    "encrypted SPSS": [b"\x1c" + bytes(7) + b"ENCRYPTEDSAV"],
    "SAS CPORT": [b"**COMPRESSED** **COMPRESSED**"],
    "binary file of an unknown kind": [np.random.default_rng(0).bytes(9999), bytes(999), bytes(range(256)) * 9],
    "utf-16-le": [CSV.decode().encode("utf-16-le")],
    "utf-16-be": [CSV.decode().encode("utf-16-be")],
    "password": [with_password(zipped({"a.csv": CSV}))],
    "damaged or cut off": [gzip.compress(CSV)[:-9], zipped({"a.csv": CSV})[:-30], b"HEADER RECORD*******LIBRARY"],
    "holds no table": [zipped({"a.png": "", "b.png": ""}), zipped({})],
    "within several others": [gzip.compress(gzip.compress(gzip.compress(gzip.compress(CSV))))],
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_the_true_cause(cause):
    for content in REFUSALS[cause]:
        with pytest.raises(pf.InputError, match=cause):
            table(content, "export.csv")


@pytest.mark.parametrize("first", ["PAR1", "BMI", "ID3", "RDX2", "BZh", "[id]", "X"])
def test_a_column_name_is_no_signature(first):
    assert len(table(CSV.replace(b"id", first.encode()))) == 3


def test_the_limit_holds_for_the_unpacked_size(monkeypatch, tmp_path):
    frame = pd.DataFrame({"id": range(300), "essay": "word " * 200})
    text = frame.to_csv().encode()
    packed = [
        gzip.compress(text),
        lzma.compress(text),
        zipped({"a.csv": text}),
        zipped({"xdata.json": "{}", "data.bin": text}),
        frame.to_parquet(),
        written(pyreadstat.write_sav, tmp_path, frame, compress=True),
    ]
    monkeypatch.setattr(limits, "MOST_BYTES", 100_000)
    for content in packed:
        assert len(content) < limits.MOST_BYTES
        with pytest.raises(pf.InputError, match="GB unpacked"):
            table(content)


@given(case=st.sampled_from(sorted(CASES.iterdir())), kept=st.floats(0.01, 0.95))
def test_a_file_that_was_cut_off_is_refused(case, kept):
    content = case.read_bytes()
    with pytest.raises(pf.InputError, match=r"cut off|encoding"):
        table(content[: int(kept * len(content)) | 1], case.name)


@given(
    rows=st.lists(st.tuples(*[st.text('ab1 ,;"\r\né', max_size=4)] * 2), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t"),
)
def test_the_quick_and_the_general_parser_give_the_cells_that_were_written(rows, separator):
    frame = pd.DataFrame([(f"r{at}", "1", "2", *row) for at, row in enumerate(rows)], columns=list("vwxyz"))
    content = frame.to_csv(index=False, sep=separator, lineterminator="\r\n").encode()
    assert table(content, header_rows=1).frame.to_numpy().tolist() == frame.to_numpy().tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_rectangular", lambda *arguments: [])
        assert table(content, header_rows=1).frame.to_numpy().tolist() == frame.to_numpy().tolist()
