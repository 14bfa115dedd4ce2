"""The fieldwork sample, screened once for all the tests that need it."""

from functools import cache
from pathlib import Path

import pandas as pd

import personfit as pf

FOLDER = Path(__file__).parents[1] / "sample_data" / "fieldwork"
DATA = FOLDER / "data.csv"
SETTINGS = FOLDER / "settings.toml"


@cache
def screened():
    return pf.screen(pf.read(DATA, SETTINGS))


def frame():
    return pd.read_csv(DATA)
