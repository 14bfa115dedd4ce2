"""Batches of one survey, and the days on which their rows came."""

import numpy as np
import pandas as pd
import pytest

from personfit.errors import InputError
from personfit.survey.column import Column
from personfit.survey.dates import days_in
from personfit.survey.files.batches import Batch, batches_in, bundled
from personfit.survey.files.formats import load_table
from personfit.survey.settings import Settings

FIRST = "id,a,b\n007,1,2\n008,3,\n"


def stack(*texts):
    batches = [Batch(f"wave {number}.csv", text.encode()) for number, text in enumerate(texts)]
    assert batches_in(bundled(batches), "wave 0.csv") == batches
    table = load_table(bundled(batches), "wave 0.csv", Settings(id="id"))
    return {name: column.strings().tolist() for name, column in table.columns.items()}


def test_columns_are_matched_by_name_and_cells_stay_as_they_came():
    expected = {"id": ["007", "008", "009"], "a": ["1", "3", "4"], "b": ["2", "", "5"], "new": ["", "", "x"]}
    assert stack(FIRST, "b,new,id,a\n5,x,009,4\n") == expected


def test_rows_that_a_later_export_repeats_count_once():
    assert stack(FIRST, "id,a,b\n009,1,2\n007,1,2\n")["id"] == ["007", "008", "009"]
    assert stack("a,b\n1,2\n1,2\n", "a,b\n1,2\n1,2\n1,2\n")["a"] == ["1"] * 3


def test_equal_rows_without_an_id_are_different_people():
    assert stack("a,b\n1,2\n3,4\n", "a,b\n3,4\n5,5\n")["a"] == ["1", "3", "3", "5"]


@pytest.mark.parametrize(("later", "message"), [(FIRST, "there already"), ("x,y\n1,2\n", "no batch of the same")])
def test_a_file_that_adds_nothing_is_refused(later, message):
    with pytest.raises(InputError, match=message):
        stack(FIRST, later)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-04 23:59:01", "2024-03-05T00:00:00Z", ""],
        ["04/03/2024 10:00", "05/03/2024 9:00", ""],
        ["3/4/2024 1:00 PM", "3/5/2024 1:00 PM", "unknown"],
        ["04.03.24", "05.03.24", ""],
        pd.to_datetime(["2024-03-04 12:00", "2024-03-05 12:00", None]),
    ],
)
def test_days_are_read_in_the_order_that_keeps_them_together(cells):
    days = days_in(Column.of("started", pd.Series(cells)))
    assert np.datetime_as_string(days).tolist() == ["2024-03-04", "2024-03-05", "NaT"]
