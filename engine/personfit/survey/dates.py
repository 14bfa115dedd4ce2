"""The day on which each row was collected."""

import re

import numpy as np
import pandas as pd

from personfit.errors import InputError
from personfit.survey.column import Column

DATE = r"^\s*(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?:[T ,].*)?$"
ORDERS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d")
CELLS_TRIED = 20


def holds_dates(column: Column) -> bool:
    """Whether most of a column's first cells begin as dates."""
    cells = [str(cell) for cell in column.cells[:CELLS_TRIED] if str(cell).strip()]
    return 2 * sum(re.match(DATE, cell) is not None for cell in cells) > len(cells)


def days_in(column: Column) -> np.ndarray:
    """Each row's day, or NaT. Where 03/04/2024 reads two ways, the one is right that keeps the days together."""
    parts = pd.Series(column.cells).astype(str).str.extract(DATE)
    day_of_cell, written = pd.factorize(parts[0] + "-" + parts[1] + "-" + parts[2])
    readings = [pd.to_datetime(written, format=order, errors="coerce") for order in ORDERS]
    most_read = max(reading.notna().sum() for reading in readings)
    if not most_read:
        raise InputError(f"The column '{column.name}' holds no dates. Write them as 2024-03-18, or choose another.")
    fullest = [reading for reading in readings if reading.notna().sum() == most_read]
    days = min(fullest, key=lambda reading: reading.max() - reading.min()).to_numpy("datetime64[D]")
    no_day = np.datetime64("NaT")
    return np.append(np.append(days, no_day)[day_of_cell], no_day)[column.index]
