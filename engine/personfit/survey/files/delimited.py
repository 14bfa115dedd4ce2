"""CSV, TSV and space-separated text."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from personfit.arrays import Ints
from personfit.errors import InputError
from personfit.survey.files.cells import HEAD
from personfit.survey.files.header import layout_of, table_under
from personfit.survey.files.limits import check_size
from personfit.survey.files.long import long_columns
from personfit.survey.files.text import WESTERN, decoded
from personfit.survey.settings import Settings
from personfit.survey.table import Table

SEPARATORS = ("\t", ";", ",", "|", " ")
CELL = pa.dictionary(pa.int32(), pa.string())  # text, so that ids and "NA" labels stay as they are
BYTES_AT_A_TIME = 2**22
CELLS_AT_A_TIME = 200_000
SAMPLED_BYTES = 2_000_000
IN_APOSTROPHES = re.compile(rb"""'[^'"\r\n]*'(?:[,;\t](?:'[^'"\r\n]*')?)+[\r\n]""")  # LimeSurvey's first row for R
WHOLE_ENDINGS = (b"\n", b"\r", b"END OF FILE")  # the last is Gorilla's
NO_ANSWERS = "'{}' has no rows with several answers. It needs a row for each respondent and a column for each item."
csv.field_size_limit(2**24)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str
    is_standard: bool = False  # quotes enclose whole cells only, and the separators are not padded with spaces

    def records(self, content: bytes, strict: bool = True) -> Any:
        """Strictly, because a stray quotation mark would otherwise swallow the rows up to the next one."""
        is_padded = not self.is_standard and self.separator != "\t"
        return csv.reader(
            _lines(content), delimiter=self.separator, quotechar=self.quote, skipinitialspace=is_padded, strict=strict
        )


@dataclass(frozen=True)
class Part:
    """Some rows of the file."""

    columns: list[pa.DictionaryArray]
    widths: Ints  # how many cells each row has in the file


def read_delimited(content: bytes, name: str, settings: Settings) -> Table:
    """The table in a CSV file, or in text with another separator."""
    content, encoding = _in_utf8(content, name, settings.encoding)
    dialect = _dialect_of(content)
    if dialect.separator == " ":
        content = b"\n".join(line.strip() for line in content.splitlines())
    records = dialect.records(content)
    with _strictly(records, name):
        head = list(islice(records, HEAD))
    check_size(name, columns=max(map(len, head), default=0))
    layout = layout_of(head, settings.header_rows)
    is_long = bool(layout.header and long_columns(list(layout.header[0]), settings))
    check = partial(_within_limits, name=name, is_long=is_long)

    records = dialect.records(content)
    width = next((len(record) for record in head[layout.first_data_row :] if record), 0)
    with _strictly(records, name):
        deque(islice(records, layout.first_data_row), maxlen=0)
        start = sum(len(line.encode()) for line in islice(_lines(content), records.line_num))
        parts = _rectangular(pa.py_buffer(content)[start:], dialect, width, check) or check(_ragged(records, width))
    widths = np.concatenate([part.widths for part in parts]) if parts else np.empty(0, int)
    if widths.max(initial=0) < 2:
        raise InputError(NO_ANSWERS.format(name))
    named = len(head[layout.titles]) if layout.header else int(np.median(widths[widths > 0]))
    body = _checked(_frame(parts), widths, named, layout.first_data_row, name, content.endswith(WHOLE_ENDINGS))
    table = table_under(layout, body, name)
    if not table.columns:
        raise InputError(NO_ANSWERS.format(name))
    if encoding in WESTERN and not settings.encoding:
        note = "The file is not in Unicode and was read as Western European. If letters look wrong, set `encoding`."
        return replace(table, notes=(*table.notes, note))
    return table


def _in_utf8(content: bytes, name: str, stated_encoding: str | None) -> tuple[bytes, str]:
    """With the encoding that it came in."""
    text, encoding = decoded(content, name, stated_encoding)
    _check_is_text(text[:10_000], name)
    return text.rstrip("\x1a").encode(), encoding


@contextmanager
def _strictly(records: Any, name: str) -> Iterator[None]:
    try:
        yield
    except csv.Error as error:
        raise InputError(
            f"'{name}' is cut off or has a stray quotation mark, on line {records.line_num:,} or before. "
            "Remove it, or export the file again."
        ) from error


def _check_is_text(start: str, name: str) -> None:
    if "\0" not in start:
        return
    # In UTF-16, every digit and separator has a zero byte on the same side.
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if high_bytes.count("\0") > 0.95 * start.count("\0") and re.search(r"\0[\n\r,;\t]\0", start):
            raise InputError(f"'{name}' seems to be UTF-16 text without its mark. Set `encoding = \"{encoding}\"`.")
    raise InputError(
        f"'{name}' is a binary file of an unknown kind, not a table of answers. Export the answers as CSV."
    )


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _dialect_of(content: bytes) -> Dialect:
    sample = content[:SAMPLED_BYTES].decode(errors="ignore").encode()
    quote = "'" if IN_APOSTROPHES.match(sample) else '"'
    dialect = max((Dialect(separator, quote) for separator in SEPARATORS), key=partial(_regularity, sample))
    standard = replace(dialect, is_standard=True)
    head = islice(standard.records(sample, strict=False), HEAD)
    cells = [cell for record in head for cell in record[1:] if cell.strip()]
    is_padded = dialect.separator == " " or 2 * sum(cell.startswith(" ") for cell in cells) > len(cells)
    return standard if not is_padded and _is_well_quoted(content, dialect) else dialect


def _regularity(sample: bytes, dialect: Dialect) -> float:
    """How many of the first rows a separator cuts into the same number of cells, if that is more than one."""
    widths = Counter(len(record) for record in islice(dialect.records(sample, strict=False), HEAD) if len(record) > 1)
    if not widths:
        return 0.0
    width, rows = widths.most_common(1)[0]
    return (rows + widths.total()) * np.log(width) * (0.01 if dialect.separator == " " else 1)


def _is_well_quoted(content: bytes, dialect: Dialect) -> bool:
    quote = dialect.quote
    unquoted = f"[^{quote}]*+"
    in_a_cell = f"[^{re.escape(dialect.separator)}{quote}\r\n]"
    pattern = f"(?:{unquoted}(?<!{in_a_cell}){quote}{unquoted}{quote}(?!{in_a_cell}))*+{unquoted}"
    return quote.encode() not in content or bool(re.fullmatch(pattern.encode(), content))


def _rectangular(
    content: pa.Buffer, dialect: Dialect, width: int, check: Callable[[Iterable[Part]], list[Part]]
) -> list[Part]:
    """The rows by Arrow, which is far quicker; none unless the dialect is standard and all are equally wide."""
    if width < 2 or not dialect.is_standard:
        return []
    names = list(map(str, range(width)))
    try:
        batches = arrow_csv.open_csv(
            content,
            arrow_csv.ReadOptions(column_names=names, block_size=BYTES_AT_A_TIME, use_threads=False),
            arrow_csv.ParseOptions(delimiter=dialect.separator, quote_char=dialect.quote, newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, CELL), check_utf8=False),
        )
        return check(Part(batch.columns, np.full(len(batch), width)) for batch in batches)
    except pa.ArrowInvalid:
        return []


def _ragged(records: Iterator[list[str]], usual_width: int) -> Iterator[Part]:
    while rows := list(islice(records, CELLS_AT_A_TIME // max(usual_width, 100) + 1)):
        columns = [pa.array(cells, pa.string()).dictionary_encode() for cells in zip_longest(*rows, fillvalue="")]
        yield Part(columns, np.array(list(map(len, rows))))


def _within_limits(parts: Iterable[Part], name: str, is_long: bool) -> list[Part]:
    """The rows of a long file are answers, which have no limit of their own."""
    read = []
    rows = 0
    for part in parts:
        rows += int(np.count_nonzero(part.widths > 1))
        check_size(name, rows=0 if is_long else rows, columns=len(part.columns))
        read.append(part)
    return read


def _frame(parts: list[Part]) -> pd.DataFrame:
    """A row that is too short ends in empty cells."""
    padding = [pa.repeat("", len(part.widths)).dictionary_encode() for part in parts]
    pieces = zip_longest(*(part.columns for part in parts))
    columns = [[blank if piece is None else piece for piece, blank in zip(column, padding)] for column in pieces]
    return pd.DataFrame(dict(enumerate(map(_categorical, columns))))


def _categorical(pieces: list[pa.DictionaryArray]) -> pd.Categorical:
    """Sorted, so that the order in which the cells first occur is not taken for the order of the answers."""
    cells = pa.chunked_array(pieces).unify_dictionaries().combine_chunks()
    order = pc.sort_indices(cells.dictionary).to_numpy()
    places = np.argsort(order).astype(np.min_scalar_type(-len(order)))
    categories = pd.Index(cells.dictionary.take(order), dtype="str")
    return pd.Categorical.from_codes(places[cells.indices.to_numpy()], categories, validate=False)


def _checked(
    body: pd.DataFrame, widths: np.ndarray, named: int, above: int, name: str, ends_whole: bool
) -> pd.DataFrame:
    """Refuse rows whose cells may have slid into the wrong columns. Blank lines are no rows."""

    def refuse(rows: np.ndarray, problem: str) -> None:
        if rows.any():
            row = int(rows.argmax())
            raise InputError(
                f"Row {above + row + 1} of '{name}' has {widths[row]} cells where the others have {named}. {problem}"
            )

    is_row = widths > 1
    is_row[~is_row] = body[0][~is_row].astype(str).str.strip() != ""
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
    refuse(short & is_last & (not ends_whole), "The file seems to be cut off: export it again.")
    if short.any() and body.shape[1] >= named and ((widths >= named) & (body[named - 1] == "").to_numpy()).any():
        refuse(short & (widths > 1), "Its answers may have slid into the wrong columns: add the missing separators.")
    return body.iloc[is_row, :named] if not is_row.all() else body.iloc[:, :named]
