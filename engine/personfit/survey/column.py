"""A column as its distinct cells and an index into them, so that text is parsed once a value."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import takewhile
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from personfit.arrays import Bools, Floats, Ints
from personfit.caching import computed

Answer: TypeAlias = int | float | str
GROUPED_DIGITS = {",": re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?"), ".": re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?")}
PLAIN_NUMBERS = re.compile(r"[-.0-9\n]*")
MOST_EXACT = 2**53  # a float holds every whole number below it
HUNDREDS = re.compile(r"(?!999)[1-9]\d\d([.,]\d\d?)?")


@dataclass(frozen=True)
class Declaration:
    """What a statistics package says of a variable besides its labels, kept for the exports."""

    spss_format: str = ""  # as "F1.0" or "DATE11"
    measure: str = ""  # "nominal", "ordinal" or "scale"
    display_width: int = 0
    missing_ranges: tuple[tuple[Answer, Answer], ...] = ()  # the lowest and the highest of each


@dataclass(frozen=True)
class Column:
    name: str
    cells: np.ndarray  # the distinct cells, as the file has them
    index: Ints  # each row's cell; -1 for an empty one
    text: str = ""  # the question
    labels: Mapping[Answer, str] = field(default_factory=dict)
    missing: frozenset[Answer] = frozenset()  # declared by the file
    levels: tuple[Answer, ...] = ()  # the file's own order of the answers
    declaration: Declaration = Declaration()

    @classmethod
    def of(cls, name: object, values: pd.Series | np.ndarray, **details: Any) -> "Column":
        if isinstance(values, pd.Series) and isinstance(values.dtype, pd.CategoricalDtype):
            index = values.cat.codes.to_numpy()
            cells = values.cat.categories
            if values.cat.ordered or not cells.is_monotonic_increasing:
                details.setdefault("levels", tuple(answer_of(cell) for cell in cells))
        else:
            # A Series of plain numbers factorises quicker as an array.
            index, cells = pd.factorize(getattr(values, "values", values) if values.dtype == np.float64 else values)
        return cls(str(name), np.asarray(cells, dtype=object), index, **details)

    @computed
    def answers(self) -> list[Answer]:
        """The distinct cells as numbers or trimmed text; "" for a blank."""
        if (numbers := _plain_numbers(self.cells)) is not None:
            return ["" if math.isnan(n) else int(n) if n.is_integer() else n for n in numbers.tolist()]
        mark = _thousands_mark([cell for cell in self.cells if isinstance(cell, str)])
        return [answer_of(cell.replace(mark, "") if mark and isinstance(cell, str) else cell) for cell in self.cells]

    @computed
    def cell_counts(self) -> Ints:
        return np.bincount(self.index + np.intp(1), minlength=len(self.cells) + 1)[1:]

    @property
    def has_answers(self) -> bool:
        return any(count and answer_of(cell) != "" for cell, count in zip(self.cells, self.cell_counts))

    @computed
    def counts(self) -> dict[Answer, int]:
        """How many rows gave each answer that is not blank."""
        counts: dict[Answer, int] = {}
        for answer, count in zip(self.answers, self.cell_counts.tolist()):
            if count and answer != "":
                counts[answer] = counts.get(answer, 0) + count
        return counts

    def spread(self, by_cell: Any, empty: Any, dtype: Any = None) -> np.ndarray:
        """One value for each distinct cell becomes one for each row."""
        return np.array([*by_cell, empty], dtype)[self.index]

    def holds(self, answers: Collection[Answer]) -> Bools:
        """The rows with one of these answers, by code or by label. "" stands for a blank."""
        wanted = {plain(answer_of(answer)) for answer in answers}
        found = [plain(a) in wanted or plain(self.labels.get(a, a)) in wanted for a in self.answers]
        return self.spread(found, "" in wanted, bool)

    def without(self, missing: Collection[Answer] = ()) -> "Column":
        """With these answers blank, and those that the file declares missing."""
        absent = [*missing, *self.missing]
        return replace(self, index=np.where(self.holds(absent), -1, self.index)) if absent else self

    def converted(self, convert: Callable[[Answer], Answer]) -> "Column":
        cells = ["" if answer == "" else convert(answer) for answer in self.answers]
        return Column(self.name, np.array(cells, object), self.index, self.text)

    @computed
    def cell_numbers(self) -> Floats:
        """NaN where the cell is no number."""
        if (numbers := _plain_numbers(self.cells)) is not None:
            return numbers
        return np.array([np.nan if isinstance(answer, str) else answer for answer in self.answers], float)

    def numbers(self) -> Floats:
        return np.append(self.cell_numbers, np.nan)[self.index]

    @computed
    def cell_texts(self) -> list[str]:
        """With "007" left as it is, and the number 7.0 as "7"."""
        return [c.strip() if isinstance(c, str) else str(c if isinstance(c, int) else answer_of(c)) for c in self.cells]

    def strings(self) -> np.ndarray:
        return self.spread(self.cell_texts, "", object)

    def groups(self) -> Ints:
        """A number for each row's group. A blank is a group of its own row."""
        labels = self.strings()
        groups = pd.factorize(labels, sort=True)[0]
        groups[labels == ""] = len(labels) + np.arange(np.count_nonzero(labels == ""))
        return np.unique(groups, return_inverse=True)[1]

    def first_row(self, answer: Answer) -> int:
        """Counted from 1, as in messages."""
        return 1 + int(self.spread([a == answer for a in self.answers], False).argmax())


def answer_of(cell: object) -> Answer:
    """A number, or text with single spaces."""
    if isinstance(cell, str):
        return _answer_in(cell)
    if isinstance(cell, bool | np.bool_):
        return int(cell)
    if isinstance(cell, float) and math.isfinite(cell):
        return int(cell) if cell.is_integer() else float(cell)
    return _answer_in(str(cell))


@lru_cache(maxsize=1024)
def _answer_in(cell: str) -> Answer:
    text = " ".join(cell.split())
    try:
        number = float(unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-").replace("_", "x"))
    except ValueError:
        return text
    if not math.isfinite(number):
        return text
    if number >= MOST_EXACT and text.isdecimal():
        return int(text)  # or long ids that end differently would be one answer
    return int(number) if number.is_integer() else number


def _plain_numbers(cells: np.ndarray) -> Floats | None:
    """A quick way through a column of many numbers, with NaN for a blank; None if any cell needs a closer look."""
    kind = infer_dtype(cells, skipna=False) if len(cells) >= 100 else ""
    if kind == "floating":
        numbers = cells.astype(float)
        return numbers if np.isfinite(numbers).all() else None
    texts = cells.tolist()
    if kind != "string" or not PLAIN_NUMBERS.fullmatch("\n".join(texts)) or _thousands_mark(texts):
        return None
    try:
        numbers = np.where(cells == "", "nan", cells).astype(float)
    except ValueError:
        return None
    return None if (np.abs(numbers) >= MOST_EXACT).any() else numbers


def _thousands_mark(cells: list[str]) -> str:
    """The mark in "1,325" if it stands beside numbers such as 426 and never as a decimal one; otherwise ""."""
    for mark, grouped in GROUPED_DIGITS.items():
        marked = [cell for cell in cells if mark in cell]
        if marked and all(map(grouped.fullmatch, marked)) and any(map(HUNDREDS.fullmatch, cells)):
            return mark
    return ""


def plain(answer: Answer) -> Answer:
    """The form in which answers are compared: without case, of which Turkish has two for the letter i."""
    if not isinstance(answer, str):
        return answer
    return unicodedata.normalize("NFKC", answer).casefold().replace("’", "'").replace("ı", "i").replace("i\u0307", "i")


@lru_cache(maxsize=16_384)
def unaccented(text: str) -> str:
    """The form in which words are looked up: also without accents, or the vowel marks of Arabic."""
    letters = re.sub("[\u0300-\u036f\u064b-\u0655]", "", unicodedata.normalize("NFD", str(plain(text))))
    return unicodedata.normalize("NFC", letters)


@lru_cache(maxsize=16_384)
def words_of(name: str) -> str:
    """As names are matched: "T1_Page Submit" is "t1 page submit"."""
    return " ".join(re.findall(r"[^\W_]+", unaccented(name)))


def shared_start(texts: Iterable[str]) -> str:
    """The longest text with which all of these begin."""
    return "".join(same[0] for same in takewhile(lambda letters: len(set(letters)) == 1, zip(*texts)))


def is_typo(word: Answer, of: Answer) -> bool:
    """One letter wrong, dropped, added or swapped. Two would confuse "likely" with "unlikely"."""
    if not (isinstance(word, str) and isinstance(of, str)) or min(len(word), len(of)) < 5:
        return False
    same = next((at for at, (a, b) in enumerate(zip(word, of)) if a != b), min(len(word), len(of)))
    a = word[same:]
    b = of[same:]
    if a[:1].isdigit() or b[:1].isdigit() or word[same - 1 : same] + a[1:2] in (" ", "  "):
        return False
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
