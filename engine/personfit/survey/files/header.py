"""Where a grid's data begin, and what its header rows say about the columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import starmap, takewhile

import numpy as np
import pandas as pd

from personfit.survey.column import Answer, answer_of
from personfit.survey.files.cells import answers_among, filled, has_text, is_closed
from personfit.survey.files.footer import without_footer
from personfit.survey.platforms import all_platforms, platforms_of
from personfit.survey.table import Table, table_of
from personfit.survey.vocabulary import means_no_answer
from personfit.wording import counted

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
    breaks: int = 0  # rows that only carry on a header row

    @property
    def first_data_row(self) -> int:
        return self.titles + len(self.header) + self.breaks


def layout_of(head: Sequence[Row], header_rows: int | None = None) -> Layout:
    """How many of a file's first rows are titles, and which are its header."""
    width = max(map(len, head), default=0)
    rows = [(*row, *[""] * (width - len(row))) for row in head]
    most = max((sum(bool(cell.strip()) for cell in row) for row in rows), default=0)
    titles = 0
    while titles < len(rows) - 1 and _is_title(rows[titles], rows[titles + 1], most):
        titles += 1
    rows = rows[titles:]
    if header_rows is None and len(rows) > 1:
        marks = tuple(mark for platform in all_platforms() for mark in platform.last_header)
        if last := next((at for at, row in enumerate(rows) if at and any(c.startswith(marks) for c in row)), 0):
            texts = [_rejoined(rows[1:last], width)] if last > 1 else []
            return Layout(titles, (rows[0], *texts, rows[last]), max(last - 2, 0))
        header_rows = None if rows[1][0].strip() else platforms_of(rows[0])[0].header_rows or None
    if header_rows is None:
        if rows and len(set(rows[0])) == width and has_text(answers_among(rows[0])):
            rows = [rows[0], *takewhile(lambda row: row != rows[0], rows[1:])]  # up to where the header recurs
        header_rows = 0 if not rows or _is_data(rows[0], rows[1:]) else 1
        while 0 < header_rows < min(3, len(rows)) and _is_further_header(rows[header_rows], rows[header_rows + 1 :]):
            header_rows += 1
    return Layout(titles, tuple(rows[:header_rows]))


def _rejoined(pieces: Sequence[Row], width: int) -> tuple[str, ...]:
    """A row whose line breaks stood outside quotation marks: each piece carries on the last cell before it."""
    cells = list(pieces[0])
    for first, *rest in pieces[1:]:
        while len(cells) > 1 and not cells[-1]:
            cells.pop()
        cells[-1:] = [f"{cells[-1]} {first}", *rest]
    return (*cells, *[""] * width)[:width]


def table_under(layout: Layout, body: pd.DataFrame, name: str) -> Table:
    """The body as a table named by the header, without its footer and empty margins."""
    header = [[*row, *[""] * body.shape[1]][: body.shape[1]] for row in layout.header]
    names, texts = _names_and_texts(header) if header else ([""] * body.shape[1],) * 2
    # Spreadsheets leave empty columns beside the data.
    used = [at for at, title in enumerate(names) if title.strip() or filled(body.iloc[:, at]).any()]
    header_rows = tuple(tuple(row[at] for at in used) for row in header)
    body, notes = without_footer(body.iloc[:, used].set_axis([names[at] for at in used], axis=1))
    if repeats := _repeats_of(header_rows, body):
        notes.append(f"Left out {counted(len(repeats), 'row')} in which the header recurs among the answers.")
        body = body.iloc[np.setdiff1d(np.arange(len(body)), repeats)]
    table = table_of(body, name)
    columns = {
        key: replace(column, text=_readable(texts[at])) for at, (key, column) in zip(used, table.columns.items())
    }
    return replace(
        table, columns=columns, notes=tuple(notes if header else [NO_HEADER, *notes]), header_rows=header_rows
    )


def _repeats_of(header: Sequence[Row], body: pd.DataFrame) -> list[int]:
    """The whole header, where files were pasted end to end. One of numbers could be somebody's answers."""
    starts = np.arange(len(body) - len(header) + 1 if header and has_text(answers_among(header[0])) else 0)
    for down, row in enumerate(header):
        for at, cell in enumerate(row):
            if cell and len(starts):
                starts = starts[(body.iloc[starts + down, at] == cell).to_numpy(bool, na_value=False)]
    return [start + down for start in starts.tolist() for down in range(len(header))]


def _is_title(row: Row, following: Row, most: int) -> bool:
    """A few words at the left of a wide table. SurveyMonkey's first row has a gap under its first cell."""
    used = [at for at, cell in enumerate(row) if cell.strip()]
    if not used or (row[0].startswith("# ") and len(used) < most / 2):
        return True
    if len(used) == 1 < most:
        return _is_text(row[used[0]])
    if not "".join(following).strip():
        return len(used) <= MOST_TITLE_CELLS and len(used) < most - 1
    is_short = used[-1] < min(MOST_TITLE_CELLS, most / 2 - 1)
    return is_short and _is_text(row[0]) and _is_text(following[0]) and following[0] != ""


def _is_text(cell: str) -> bool:
    return isinstance(answer_of(cell), str)


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """A first row of answers looks like the rest: no name heads a column, and its cells recur."""
    answers = answers_among(row)
    pairs = zip(map(answer_of, row), map(answers_among, zip(*below)))
    columns = [(cell, others) for cell, others in pairs if cell in answers and others]
    if any(starmap(_is_name, columns)):
        return False
    recurs = [cell in others for cell, others in columns if is_closed(others)]
    if not recurs:
        return not has_text(answers)
    # Distinct cells may be the items' numbers.
    return sum(recurs) >= (1 if len(set(answers)) == len(answers) else 0.6) * len(recurs)


def _is_name(cell: Answer, below: Sequence[Answer]) -> bool:
    """Text over numbers, or a plain word over codes such as "R_12"."""
    if not isinstance(cell, str):
        return False
    are_codes = all(re.search(r"\d", other) for other in below if isinstance(other, str))
    return not has_text(below) or (are_codes and not re.search(r"\d", cell))


def _is_further_header(row: Row, below: Sequence[Row]) -> bool:
    """Question texts differ from column to column, and never occur as answers."""
    if _holds_units(row, below):
        return True
    heads = []
    texts = []
    for cell, column in zip(map(answer_of, row), zip(*below)):
        answers = [answer for answer in map(answer_of, column) if answer != ""]
        if is_closed(answers) or (answers and not has_text(answers)):
            heads.append(cell)
            if isinstance(cell, str) and cell and cell not in answers and not means_no_answer(cell):
                texts.append(cell)
    # A drop-out's row is blank but for a few cells, which may well be unlike anybody else's.
    are_most = len(texts) > max(sum(cell != "" for cell in heads) / 2, len(heads) / 4)
    return are_most and (len(set(texts)) > 1 or texts[0] == "Response")


def _holds_units(row: Row, below: Sequence[Row]) -> bool:
    """As "(s)", or "-" for none. Without ids, a row of dashes alone may be somebody who answered nothing."""
    cells = [cell.strip() for cell in row if cell.strip()]
    units = [cell for cell in cells if not re.fullmatch(DASHES, cell)]
    has_ids = len(set(answers_among(other[0] for other in below))) == len(below) > FEWEST_IDS
    return bool(units or (cells and has_ids)) and all(re.fullmatch(r"[(\[].*[)\]]", unit) for unit in units)


def _names_and_texts(header: list[list[str]]) -> tuple[list[str], list[str]]:
    first = header[0]
    if len(header) == 1 or any("ImportId" in cell for cell in header[1]):
        return first, [""] * len(first)
    if sum(not top.strip() and bool(under.strip()) for top, under in zip(first, header[1])) < 2:
        return first, header[1]
    # SurveyMonkey gives a grid's stem once, over its first column, and the rows' names underneath.
    names = []
    texts = []
    stem = ""
    for top, under, following in zip(first, header[1], [*first[1:], "end"]):
        stem = top.strip() or stem
        in_grid = under.strip() and not (top.strip() and following.strip())
        names.append(under if in_grid else top)
        texts.append(f"{stem} - {under}" if in_grid else "")
    return names, texts


def _readable(text: str) -> str:
    return " ".join(re.sub(r"</?(?:b|i|u|p|br|em|div|span|strong)\b[^>]*>", " ", text).split())
