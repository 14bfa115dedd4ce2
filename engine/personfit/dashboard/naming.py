"""How respondents are named on the screen: by id and row, or in presentation mode by a code that tells neither."""

import math
import secrets
from functools import lru_cache

import numpy as np
import pandas as pd

from personfit.arrays import Ints
from personfit.dashboard.workspace import Workspace
from personfit.results.decisions import BLANK, KEEP, REMOVE, Entry
from personfit.wording import counted

LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so no words
DONE = {KEEP: "kept", REMOVE: "removed", BLANK: "scales blanked"}
VERBS = {KEEP: "Kept", REMOVE: "Removed", BLANK: "Blanked scales of"}
_SHUFFLE = secrets.randbits(128)


def name_of(workspace: Workspace, row: int) -> str:
    """What the page calls this row's person: a code while presenting, otherwise their id or row."""
    assert workspace.data
    survey = workspace.data.survey
    if workspace.presenting:
        return f"Person {_codes(np.array([row]), len(workspace.data.table))[0]}"
    return f"Respondent {survey.ids[row]}" if survey and survey.ids[row] else f"Row {row + 1}"


def act_in_words(workspace: Workspace, entry: Entry) -> str:
    """Such as "Removed '670'", which must be taken neither for a count nor for the name on the card below it."""
    if len(entry.rows) > 1:
        return f"{VERBS[entry.action]} {counted(len(entry.rows), 'respondent')}"
    who = name_of(workspace, entry.rows[0]).removeprefix("Respondent ").removeprefix("Person ")
    return f"{VERBS[entry.action]} '{who}'"


def named(workspace: Workspace, table: pd.DataFrame) -> pd.DataFrame:
    """A table indexed by position, under row numbers and ids; in presentation mode, under codes and without notes."""
    assert workspace.data and workspace.data.survey
    rows = table.index.to_numpy(int)
    rest = table.drop(columns="id", errors="ignore")
    if workspace.presenting:
        codes = pd.Index(_codes(rows, len(workspace.data.table)), name="person")
        return rest.drop(columns=["note", "group"], errors="ignore").set_axis(codes)
    shown = rest.set_axis(pd.Index(rows + 1, name="row"))
    shown.insert(0, "id", workspace.data.survey.ids[rows])
    return shown


def _codes(rows: Ints, n_rows: int) -> list[str]:
    width = max(3, math.ceil(math.log(max(n_rows, 1), len(LETTERS))) + 1)
    digits = _numbers(n_rows, width)[rows, None] // len(LETTERS) ** np.arange(width) % len(LETTERS)
    return ["".join(letters) for letters in np.array(list(LETTERS))[digits]]


@lru_cache(1)
def _numbers(n_rows: int, width: int) -> Ints:
    return np.random.default_rng(_SHUFFLE).choice(len(LETTERS) ** width, n_rows, replace=False)
