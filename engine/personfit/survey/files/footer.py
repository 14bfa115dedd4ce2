"""Where a grid's data end: spreadsheets leave totals and empty rows below them."""

import re

import numpy as np
import pandas as pd

from personfit.survey.files.cells import HEAD, answers_among, filled, has_text, is_closed
from personfit.survey.platforms import all_platforms

LABEL = (
    r"((grand )?totals?|sum|mean|average|median|std\.? ?dev\w*|standard deviation|minimum|maximum|count|"
    r"gesamt|summe|mittelwert|totaal|gemiddelde|moyenne|promedio|média)[:.]?|```|-{3,}|={3,}"
)
SHORT_LABEL = r"(sd|n)[:.]?"  # or somebody's initials


def without_footer(body: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """With a note for each summary that was left out."""
    body = _without_padding(body)
    notes = []
    while len(body) > 1 and _is_summary(body.iloc[-1], body.iloc[: min(HEAD, len(body) - 1)]):
        notes.append(f"Row {len(body):,}, at the end, was taken for a summary or a closing line, and left out.")
        body = _without_padding(body.iloc[:-1])
    return body, notes


def _without_padding(body: pd.DataFrame) -> pd.DataFrame:
    """Empty last rows are no respondents if every other row has an id."""
    if body.empty or filled(body.iloc[-1]).any():
        return body
    cells = body.apply(filled).to_numpy()
    rows = np.flatnonzero(cells.any(axis=1))
    if not len(rows):
        return body.iloc[:0]
    has_id = any(body.iloc[rows, at].is_unique for at in np.flatnonzero(cells[rows].all(axis=0)))
    return body.iloc[: rows[-1] + 1] if has_id else body


def _is_summary(row: pd.Series, above: pd.DataFrame) -> bool:
    """A word such as "Mean" where the others have ids, or no id and numbers that are nobody's answers."""
    label = answers_among(row.iloc[:1])
    firsts = answers_among(above.iloc[:, 0])
    if label and label[0] in [platform.footer for platform in all_platforms()]:
        return True
    if label and re.fullmatch(LABEL, str(label[0]), re.I):
        could_be_an_answer = is_closed(firsts) and has_text(firsts)
        return not could_be_an_answer
    could_be_an_id = label and (has_text(firsts) or not has_text(label))
    if could_be_an_id and not re.fullmatch(SHORT_LABEL, str(label[0]), re.I):
        return False
    columns = [
        (answers_among(row.iloc[[at]]), answers_among(above.iloc[:, at])) for at in range(1, min(len(row), HEAD))
    ]
    novel = [last[0] not in others for last, others in columns if last and is_closed(others)]
    return sum(novel) > max(2, 0.8 * len(novel))
