"""CSV, TSV and space-separated text."""

import codecs
import csv
import io
from collections import Counter
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit
from pandas.api.types import union_categoricals

from personfit.errors import InputError
from personfit.survey.files.cells import HEAD
from personfit.survey.files.header import layout_of, table_under
from personfit.survey.files.limits import MOST_RESPONDENTS, check_size
from personfit.survey.files.long import long_columns
from personfit.survey.settings import Settings
from personfit.survey.table import Table

ROWS_AT_A_TIME = 50_000
SEPARATORS = ("\t", ";", ",", "|", " ")
csv.field_size_limit(2**24)


def read_delimited(content: bytes, name: str, settings: Settings) -> Table:
    decoded = UnicodeDammit(
        content, [settings.encoding] if settings.encoding else [], user_encodings=["utf-8", "cp1252", "latin-1"]
    )
    if settings.encoding and codecs.lookup(decoded.original_encoding or "ascii") != codecs.lookup(settings.encoding):
        raise InputError(f"'{name}' is not in {settings.encoding}. Correct `encoding`, or leave it out.")
    text = (decoded.unicode_markup or "").rstrip("\x1a")
    if "\0" in text[:10_000]:
        raise InputError(f"'{name}' holds NUL bytes, so it is not a table of text. If it is UTF-16, set `encoding`.")
    separator = max(SEPARATORS, key=lambda candidate: _regularity(text[:2_000_000], candidate))
    if separator == " ":
        text = "\n".join(line.strip() for line in text.splitlines())
    content = text.encode()
    records = _records(_lines(content), separator)
    try:
        head = list(islice(records, HEAD))
        check_size(name, columns=max(map(len, head), default=0))
        layout = layout_of(head, settings.header_rows)
        is_long = layout.header and long_columns(list(layout.header[0]), settings)
        most_rows = None if is_long else 2 * MOST_RESPONDENTS + HEAD
        widths = np.fromiter(map(len, islice(chain(head, records), layout.first_data_row, most_rows)), np.int32)
        check_size(name, rows=0 if is_long else int(np.count_nonzero(widths > 1)), columns=widths.max(initial=0))
        if widths.max(initial=0) < 2:
            raise InputError(
                f"'{name}' has no rows with several answers. It needs a row for each "
                "respondent and a column for each item."
            )
        body = _body(content, separator, layout.first_data_row, widths.max())
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(
            f"'{name}' is cut off or has a stray quotation mark, on line {records.line_num:,} or before. "
            "Remove it, or export the file again."
        ) from error
    named = len(head[layout.titles]) if layout.header else int(np.median(widths[widths > 0]))
    body = _checked(body, widths, named, layout.first_data_row, name, text.endswith(("\n", "\r")))
    table = table_under(layout, body, name)
    if decoded.original_encoding in ("cp1252", "latin-1") and not settings.encoding:
        note = "The file is not in Unicode and was read as Western European. If letters look wrong, set `encoding`."
        return replace(table, notes=(*table.notes, note))
    return table


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _records(lines: io.TextIOWrapper, separator: str, strict: bool = True) -> Any:
    """Strictly, because a stray quotation mark would otherwise swallow the rows up to the next one."""
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t", strict=strict)


def _regularity(start: str, separator: str) -> float:
    """How many of the first rows a separator cuts into the same number of cells, if that is more than one."""
    widths = Counter(
        len(record)
        for record in islice(_records(_lines(start.encode()), separator, strict=False), HEAD)
        if len(record) > 1
    )
    if not widths:
        return 0.0
    width, rows = widths.most_common(1)[0]
    return (rows + widths.total()) * np.log(width) * (0.01 if separator == " " else 1)


def _body(content: bytes, separator: str, skipped: int, width: int) -> pd.DataFrame:
    """Every cell as text, so that ids and "NA" labels stay as they are."""
    lines = _lines(content)
    for _ in islice(_records(lines, separator), skipped):
        pass
    chunks = pd.read_csv(
        lines,
        sep=separator,
        header=None,
        names=range(width),
        index_col=False,
        dtype=object,  # "category" would turn 007 into 7
        chunksize=ROWS_AT_A_TIME,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=separator != "\t",
    )
    parts = [
        [pd.Categorical.from_codes(*pd.factorize(cells), validate=False) for _, cells in chunk.items()]
        for chunk in chunks
    ]
    # Sorted, so that the order in which the cells first occur is not taken for the order of the answers.
    return pd.DataFrame({at: union_categoricals(column, sort_categories=True) for at, column in enumerate(zip(*parts))})


def _checked(
    body: pd.DataFrame, widths: np.ndarray, named: int, above: int, name: str, ends_line: bool
) -> pd.DataFrame:
    """Refuse rows whose cells may have slid into the wrong columns. Blank lines are no rows."""

    def refuse(rows: np.ndarray, problem: str) -> None:
        if rows.any():
            row = int(rows.argmax())
            raise InputError(
                f"Row {above + row + 1} of '{name}' has {widths[row]} cells where the others have {named}. {problem}"
            )

    is_row = (widths > 1) | (body[0].astype(str).str.strip() != "").to_numpy()
    if body.shape[1] == named + 1 and (widths[is_row] > named).all() and (body[named] != "").any():
        raise InputError(
            f"The rows of '{name}' have one cell more than its header. Add a name for "
            "the first column, as R's row names need."
        )
    refuse(
        (body.iloc[:, named:] != "").any(axis=1).to_numpy(),
        "Put quotation marks around any text that holds the separator.",
    )
    short = is_row & (widths < named)
    is_last = np.arange(len(body)) == len(body) - 1
    refuse(short & is_last & (not ends_line), "The file seems to be cut off: export it again.")
    if short.any() and body.shape[1] >= named and ((widths >= named) & (body[named - 1] == "").to_numpy()).any():
        refuse(short & (widths > 1), "Its answers may have slid into the wrong columns: add the missing separators.")
    return body.iloc[is_row, :named] if not is_row.all() else body.iloc[:, :named]
