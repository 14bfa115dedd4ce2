"""Where a grid's data begin, and what its header rows say about the columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from personfit.survey.column import Answer, answer_of
from personfit.survey.table import Table, table_of
from personfit.survey.vocabulary import means_no_answer

HEAD = 120  # rows that the layout is judged from
FOOTER = (
    r"((grand )?totals?|sum|mean|average|median|sd|std\.? ?dev\w*|standard deviation|minimum|maximum|count|n|"
    r"gesamt|summe|mittelwert|totaal|gemiddelde|moyenne|promedio|média)[:.]?|```|-{3,}|={3,}"
)
DASHES = r"[-–—]+"
NO_HEADER = (
    "The first row looks like answers, so the columns are called V1, V2 and so on. "
    "If it is a header, set `header_rows = 1`."
)
MOST_TITLE_CELLS = 3
FEWEST_IDS = 20  # fewer ages or ratings may all differ by chance
Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    titles: int  # rows above the header
    header: tuple[tuple[str, ...], ...]

    @property
    def first_data_row(self) -> int:
        return self.titles + len(self.header)


def layout_of(head: Sequence[Row], header_rows: int | None = None) -> Layout:
    width = max(map(len, head), default=0)
    rows = [(*row, *[""] * (width - len(row))) for row in head]
    most = max((sum(bool(cell.strip()) for cell in row) for row in rows), default=0)
    titles = 0
    while titles < len(rows) - 1 and _is_title(rows[titles], rows[titles + 1], most):
        titles += 1
    rows = rows[titles:]
    if header_rows is None:
        header_rows = 0 if not rows or _is_data(rows[0], rows[1:]) else 1
        while 0 < header_rows < min(3, len(rows)) and _is_further_header(rows[header_rows], rows[header_rows + 1 :]):
            header_rows += 1
    return Layout(titles, tuple(rows[:header_rows]))


def table_under(layout: Layout, body: pd.DataFrame, name: str) -> Table:
    header = [[*row, *[""] * body.shape[1]][: body.shape[1]] for row in layout.header]
    names, texts = _names_and_texts(header) if header else ([""] * body.shape[1],) * 2
    # Spreadsheets leave empty columns beside the data, and empty rows below it.
    used = [at for at, own in enumerate(names) if own.strip() or _filled(body.iloc[:, at]).any()]
    body = _without_padding(body.iloc[:, used].set_axis([names[at] for at in used], axis=1))
    notes = [] if header else [NO_HEADER]
    while len(body) > 1 and _is_summary(body.iloc[-1], body.iloc[: min(HEAD, len(body) - 1)]):
        notes.append(
            f"The last row, '{', '.join(map(str, body.iloc[-1, :3]))}…', was taken for a summary and left out."
        )
        body = _without_padding(body.iloc[:-1])
    table = table_of(body, name)
    columns = {
        key: replace(column, text=_readable(texts[at])) for at, (key, column) in zip(used, table.columns.items())
    }
    return replace(
        table, columns=columns, notes=tuple(notes), header_rows=tuple(tuple(row[at] for at in used) for row in header)
    )


def _filled(cells: pd.Series) -> pd.Series:
    return cells.notna() & (cells != "")


def _without_padding(body: pd.DataFrame) -> pd.DataFrame:
    """Empty last rows are no respondents if every other row has an id."""
    if body.empty or _filled(body.iloc[-1]).any():
        return body
    filled = body.apply(_filled).to_numpy()
    rows = filled.any(axis=1)
    has_id = any(body.iloc[rows, at].is_unique for at in filled[rows].all(axis=0).nonzero()[0])
    return body.iloc[: len(rows) - rows[::-1].argmax()] if has_id else body if rows.any() else body.iloc[:0]


def _is_summary(row: pd.Series, above: pd.DataFrame) -> bool:
    """A word such as "Mean" where the others have ids, or no id and numbers that are nobody's answers."""
    label, firsts = _answers_in(row.iloc[:1]), _answers_in(above.iloc[:, 0])
    if label and re.fullmatch(FOOTER, str(label[0]), re.I):
        return not _is_closed(firsts) or not any(isinstance(first, str) for first in firsts)
    if label and not (isinstance(label[0], str) and not any(isinstance(first, str) for first in firsts)):
        return False
    columns = [(_answers_in(row.iloc[[at]]), _answers_in(above.iloc[:, at])) for at in range(1, min(len(row), HEAD))]
    novel = [own[0] not in others for own, others in columns if own and _is_closed(others)]
    return sum(novel) > max(2, 0.8 * len(novel))


def _answers_in(cells: Iterable[object]) -> list[Answer]:
    answers = (answer_of(cell) for cell in cells if not pd.isna(cell))
    return [answer for answer in answers if answer != "" and not means_no_answer(answer)]


def _is_closed(answers: Sequence[Answer]) -> bool:
    """A question with a few answers to choose from."""
    return 0 < len(set(answers)) <= len(answers) / 2


def _is_title(row: Row, following: Row, most: int) -> bool:
    """A few words at the left of a wide table. SurveyMonkey's first row has a gap under its first cell."""
    filled = [at for at, cell in enumerate(row) if cell.strip()]
    if not filled or (row[0].startswith("# ") and len(filled) < most / 2):
        return True
    if len(filled) == 1 < most:
        return isinstance(answer_of(row[filled[0]]), str)
    if not "".join(following).strip():
        return len(filled) <= MOST_TITLE_CELLS and len(filled) < most - 1
    is_short = filled[-1] < min(MOST_TITLE_CELLS, most / 2 - 1)
    return (
        is_short
        and isinstance(answer_of(row[0]), str)
        and isinstance(answer_of(following[0]), str)
        and following[0] != ""
    )


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """A first row of answers looks like the rest: no word heads a column of numbers, and its cells recur."""
    answers = _answers_in(row)
    recurs = []
    for cell, column in zip(map(answer_of, row), zip(*below)):
        others = _answers_in(column)
        if cell in answers and others:
            is_word = isinstance(cell, str) and not re.search(r"\d", cell)
            if isinstance(cell, str) and all(
                re.search(r"\d", other) and is_word if isinstance(other, str) else True for other in others
            ):
                return False
            recurs += [cell in others] if _is_closed(others) else []
    if not recurs:
        return not any(isinstance(answer, str) for answer in answers)
    # Distinct cells may be the items' numbers.
    return sum(recurs) >= (1 if len(set(answers)) == len(answers) else 0.6) * len(recurs)


def _is_further_header(row: Row, below: Sequence[Row]) -> bool:
    """Question texts differ from column to column, and never occur as answers."""
    if any(cell.startswith(('{"ImportId"', "{'ImportId'")) for own in (row, *below[:1]) for cell in own):
        return True
    if _holds_units(row, below):
        return True
    heads, texts = [], []
    for own, column in zip(map(answer_of, row), zip(*below)):
        answers = [answer for answer in map(answer_of, column) if answer != "" and "ImportId" not in str(answer)]
        if _is_closed(answers) or (answers and not any(isinstance(answer, str) for answer in answers)):
            heads.append(own)
            if isinstance(own, str) and own and own not in answers and not means_no_answer(own):
                texts.append(own)
    # A drop-out's row is blank but for a few cells, which may well be unlike anybody else's.
    are_most = len(texts) > max(sum(own != "" for own in heads) / 2, len(heads) / 4)
    return are_most and (len(set(texts)) > 1 or texts[0] == "Response")


def _holds_units(row: Row, below: Sequence[Row]) -> bool:
    """As "(s)", or "-" for none. Without ids, a row of dashes alone may be somebody who answered nothing."""
    cells = [cell.strip() for cell in row if cell.strip()]
    units = [cell for cell in cells if not re.fullmatch(DASHES, cell)]
    has_ids = len(set(_answers_in(other[0] for other in below))) == len(below) > FEWEST_IDS
    return bool(units or (cells and has_ids)) and all(re.fullmatch(r"[(\[].*[)\]]", unit) for unit in units)


def _names_and_texts(header: list[list[str]]) -> tuple[list[str], list[str]]:
    first = header[0]
    if len(header) == 1 or any("ImportId" in cell for cell in header[1]):
        return first, [""] * len(first)
    if sum(not top.strip() and bool(under.strip()) for top, under in zip(first, header[1])) < 2:
        return first, header[1]
    # SurveyMonkey gives a grid's stem once, over its first column, and the rows' names underneath.
    names, texts, stem = [], [], ""
    for top, under, following in zip(first, header[1], [*first[1:], "end"]):
        stem = top.strip() or stem
        in_grid = under.strip() and not (top.strip() and following.strip())
        names.append(under if in_grid else top)
        texts.append(f"{stem} - {under}" if in_grid else "")
    return names, texts


def _readable(text: str) -> str:
    return " ".join(re.sub(r"</?(?:b|i|u|p|br|em|div|span|strong)\b[^>]*>", " ", text).split())
