"""A column's cells with their types, and text turned into numbers only where nothing is lost."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from personfit.arrays import Ints
from personfit.survey.column import Column, answer_of
from personfit.survey.vocabulary import is_blank

Number = int | float | Decimal
PLAIN_NUMBER = re.compile(r"(?!-0$)-?(0|[1-9][0-9]{0,14})(?P<fraction>\.[0-9]+)?(?P<exponent>[eE][+-][0-9]{2})?")
EXACT_DIGITS = 15  # what Excel and SPSS keep of a number
MOST_CODES = 20  # up to so many values such as 296.20 are codes; more, all with the same decimals, are a measure


@dataclass(frozen=True)
class Cells:
    """The values that occur, and each row's place among them, so that each is converted once."""

    values: Sequence[Any]
    index: Ints  # -1 for a blank

    @classmethod
    def of(cls, series: pd.Series) -> "Cells":
        if isinstance(series.dtype, pd.CategoricalDtype):
            cells = cls(series.cat.categories.tolist(), series.cat.codes.to_numpy())
            return cells._only(np.bincount(cells.index + np.intp(1), minlength=len(cells.values) + 1)[1:] > 0)
        index, values = pd.factorize(series)
        return cls(values.tolist(), index.astype(np.min_scalar_type(-len(values) - 1)))

    def in_arrow(self, by_value: pa.Array) -> pa.DictionaryArray:
        """One entry for each value becomes one for each row, and null for a blank."""
        return pa.DictionaryArray.from_arrays(pa.array(self.index, mask=self.index < 0), by_value, safe=False)

    def as_text(self) -> "Cells":
        return replace(self, values=[text_of(value) for value in self.values])

    def with_numbers(self, is_numeric: bool) -> "Cells":
        """Text as numbers if each reads the same as one, or if the column was read as numbers, however written.

        So "007", "1.10" and long ids stay text. A word such as "NA" becomes a blank if it is the column's only blank.
        """
        if not all(isinstance(value, str) for value in self.values):
            return self
        numbers = _as_read(self.values) if is_numeric else _as_written(self.values)
        if not numbers:
            return self
        blanks = [text for text in self.values if text not in numbers and _means_blank(text)]
        empty = blanks if len(blanks) == 1 else [text for text in blanks if not text.strip()]
        typed = replace(self, values=[numbers.get(text, text) for text in self.values])
        return typed._only(np.array([text not in empty for text in self.values]))

    def within_precision(self) -> "Cells":
        """All as text if Excel or SPSS would round one."""
        return self.as_text() if any(map(_is_too_long, self.values)) else self

    def _only(self, kept: np.ndarray) -> "Cells":
        """The rows with any other value become blank."""
        if kept.all():
            return self
        places = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(self.index.dtype)
        return Cells([value for value, is_kept in zip(self.values, kept.tolist()) if is_kept], places[self.index])


def numbers_in(series: pd.Series) -> pa.Array | None:
    """A column of a number type, without a pass through Python; None for any other, or if it needs `Cells`."""
    if series.dtype.kind not in "iuf" or (series.abs() >= 10**EXACT_DIGITS).any():
        return None
    return pa.array(series, from_pandas=True)


def is_number(value: object) -> bool:
    """Whether a cell holds a number. True and False are none."""
    return isinstance(value, Number) and not isinstance(value, bool)


def decimals_of(number: Number) -> int:
    """Those that it is to be shown with: only a Decimal has any."""
    return -int(number.as_tuple().exponent) if isinstance(number, Decimal) else 0


def text_of(value: object) -> str:
    """A cell as it is written where only text will do."""
    if isinstance(value, float):
        return str(answer_of(value)) if abs(value) < 2**63 else repr(value)
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, dt.timedelta):
        return _clock_time(value.total_seconds())
    return str(value)


def _clock_time(duration: float) -> str:
    """As h:mm:ss, with hours past 24."""
    minutes, seconds = divmod(abs(duration), 60)
    hours, minutes = divmod(int(minutes), 60)
    sign = "-" if duration < 0 else ""
    return f"{sign}{hours}:{minutes:02}:{seconds:09.6f}".rstrip("0").rstrip(".")


def _as_read(texts: Sequence[str]) -> dict[str, Number]:
    answers = Column("", np.array(texts, object), np.arange(len(texts))).answers
    return {text: answer for text, answer in zip(texts, answers) if not isinstance(answer, str)}


def _as_written(texts: Sequence[str]) -> dict[str, Number]:
    """Each text's number, or nothing at all if a text would not come back from its number."""
    numbers: dict[str, Number] = {}
    for text in texts:
        if written := PLAIN_NUMBER.fullmatch(text):
            numbers[text] = Decimal(text) if written["fraction"] or written["exponent"] else int(text)
        elif not _means_blank(text):
            return {}
    if len(set(numbers.values())) < len(numbers) or any(abs(n) >= 10**EXACT_DIGITS for n in numbers.values()):
        return {}
    floats = {text: float(number) for text, number in numbers.items() if isinstance(number, Decimal)}
    if all(_is_shortest(text, number) for text, number in floats.items()):
        numbers |= floats
    elif len(numbers) <= MOST_CODES or len({decimals_of(number) for number in numbers.values()}) > 1:
        return {}
    return {} if any(map(_is_too_long, numbers.values())) else numbers


def _is_shortest(text: str, number: float) -> bool:
    """Whether the text has no digit that the float lacks. Programs write a whole float as 3.0."""
    has_padding = text.endswith("0") and not text.endswith(".0") and "e" not in text.lower()
    return not has_padding and Decimal(text) == Decimal(repr(number))


def _is_too_long(value: object) -> bool:
    if isinstance(value, Decimal):
        return len(value.as_tuple().digits) > EXACT_DIGITS or decimals_of(value) > EXACT_DIGITS
    return isinstance(value, int) and abs(value) >= 10**EXACT_DIGITS


def _means_blank(text: str) -> bool:
    return not text.strip() or is_blank(text.strip())
