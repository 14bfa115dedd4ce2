"""jamovi's files, and JASP's up to 0.17, from which jamovi took its layout: one column after another in `data.bin`."""

import operator
import re
from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import BaseModel, NonNegativeInt, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from personfit.errors import InputError
from personfit.survey.column import Answer, Column, Declaration, answer_of
from personfit.survey.files import archives
from personfit.survey.files.limits import check_size
from personfit.survey.settings import Settings
from personfit.survey.table import Table, table_of

BLANK = -(2**31)
MEASURES = {"Continuous": "scale", "Ordinal": "ordinal"}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
RULE = re.compile(rf"\s*({'|'.join(COMPARISONS)})\s*(['\"]?)(.*)\2\s*")  # as "== 99" or "== 'refused'"


class Field(BaseModel, alias_generator=to_camel):
    name: str
    measure_type: str = "Nominal"
    data_type: str = ""  # JASP has none
    description: str = ""
    missing_values: list[str] = []

    @property
    def stored_as(self) -> np.dtype:
        is_decimal = self.data_type == "Decimal" if self.data_type else self.measure_type == "Continuous"
        return np.dtype("<f8" if is_decimal else "<i4")

    @property
    def is_text(self) -> bool:
        return self.data_type == "Text" or self.measure_type == "NominalText"


class DataSet(BaseModel, alias_generator=to_camel):
    row_count: NonNegativeInt = 0
    fields: list[Field] = []


class Metadata(BaseModel, alias_generator=to_camel):
    data_set: DataSet = DataSet()


class Levels(BaseModel):
    labels: list[list[int | float | str | bool | None]] | None = None  # each starts with its code and its label

    def by_code(self) -> dict[Answer, str]:
        return {answer_of(level[0]): str(level[1]) for level in self.labels or () if len(level) > 1}


def read_jamovi(content: bytes, name: str, settings: Settings) -> Table:
    """Every row, whatever the file's filters hide."""
    with archives.opened(content, name) as archive:
        parts = {part: archive.read(part) for part in archive.namelist() if re.fullmatch(r"\w+\.(json|bin)", part)}
    damaged = f"'{name}' is damaged, or of a later version of jamovi or JASP. Export its data as CSV or SPSS."
    try:
        data_set = Metadata.model_validate_json(parts.get("metadata.json", b"")).data_set
        levels = TypeAdapter(dict[str, Levels] | None).validate_json(parts["xdata.json"]) or {}
    except ValidationError as error:
        raise InputError(damaged) from error
    check_size(name, rows=data_set.row_count, columns=len(data_set.fields))
    stored = parts.get("data.bin", b"")
    starts = np.cumsum([0, *(field.stored_as.itemsize * data_set.row_count for field in data_set.fields)])
    if starts[-1] != len(stored):
        raise InputError(damaged)

    labels = [levels.get(field.name, Levels()).by_code() for field in data_set.fields]
    cells = [
        _cells(
            np.frombuffer(stored, field.stored_as, data_set.row_count, start), field, by_code, parts.get("strings.bin")
        )
        for field, start, by_code in zip(data_set.fields, starts, labels)
    ]
    frame = pd.DataFrame(dict(enumerate(cells))).set_axis([field.name for field in data_set.fields], axis=1)
    table = table_of(frame, name)
    described = map(_described, table.columns.values(), data_set.fields, labels)
    return replace(table, columns=dict(zip(table.columns, described)))


def _cells(stored: np.ndarray, field: Field, labels: dict[Answer, str], strings: bytes | None) -> pd.Series:
    """Text is stored as the code of a level or, in an id, as a place in the table of strings."""
    if stored.dtype.kind == "f":
        return pd.Series(stored)
    codes = pd.Series(stored, dtype="Int64").mask(stored == BLANK)
    if not field.is_text:
        return codes
    texts = {code: labels.get(code, str(code)) for code in codes.dropna().unique().tolist()}
    if field.measure_type == "ID" and strings is not None:
        texts = {start: strings[start : strings.find(b"\0", start)].decode(errors="replace") for start in texts}
    return pd.Series(stored).map(texts).astype("str")


def _described(column: Column, field: Field, labels: dict[Answer, str]) -> Column:
    worded = {} if field.is_text else {code: label for code, label in labels.items() if answer_of(label) != code}
    # The levels of a nominal variable stand as they first occurred; only an ordinal one's order was chosen.
    is_ordered = field.is_text and field.measure_type == "Ordinal"
    answers = [*column.counts, *worded] if field.missing_values else []
    return replace(
        column,
        text=field.description,
        labels=worded,
        levels=tuple(map(answer_of, labels.values())) if is_ordered else (),
        missing=frozenset(
            answer for answer in answers for rule in field.missing_values if _meets(rule, answer, worded.get(answer))
        ),
        declaration=Declaration(measure=MEASURES.get(field.measure_type, "nominal")),
    )


def _meets(rule: str, answer: Answer, label: str | None) -> bool:
    """A rule in words may name an answer by its label."""
    parts = RULE.fullmatch(rule)
    if not parts:
        return False
    sign, _, written = parts.groups()
    bound = answer_of(written)
    if isinstance(bound, str):
        return sign in ("==", "!=") and COMPARISONS[sign](answer if label is None else label, bound)
    return not isinstance(answer, str) and COMPARISONS[sign](answer, bound)
