"""Checks what users write against a dataclass or model, and words pydantic's complaints for them."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Annotated, Any, TypeVar, get_args

import numpy as np
from pandas.api.types import is_list_like
from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from personfit.errors import InputError, did_you_mean

T = TypeVar("T")
CLOSED = ConfigDict(extra="forbid")  # a misspelt key is an error
WANTED = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a number",
    "bool_type": "true or false",
    "tuple_type": "a list",
    "list_type": "a list",
    "dict_type": "a table",
    "mapping_type": "a table",
    "dataclass_type": "a table",
    "model_type": "a table",
    "literal_error": "{expected}",
    "greater_than": "more than {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than": "less than {lt}",
    "less_than_equal": "at most {le}",
    "value_error": "{error}",  # a validator raises ValueError with what the value must be
}

schema_of: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)  # a type's reader and writer, built once


def _as_list(value: Any) -> list[Any]:
    is_list = is_list_like(value, allow_sets=False) and not isinstance(value, Mapping)
    return [member.item() if isinstance(member, np.generic) else member for member in (value if is_list else [value])]


def _answer(value: Any) -> int | float | str:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise ValueError("numbers or text")
    return value


OneOrMore = Annotated[tuple[T, ...], BeforeValidator(_as_list)]  # a list, or its only member
StatedAnswer = Annotated[int | float | str, PlainValidator(_answer)]


def validated(kind: type[T], stated: Any, document: str) -> T:
    """`stated` as a `kind`, or an InputError on its first fault. `document` is what it is called: "the settings"."""
    try:
        return schema_of(kind).validate_python(stated)
    except ValidationError as error:
        raise InputError(_message(error.errors()[0], kind, stated, document)) from error


def _message(fault: ErrorDetails, kind: Any, stated: Any, document: str) -> str:
    if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
        return str(cause)
    *parents, key = fault["loc"] or [""]
    table = _place(parents, stated, document)
    if fault["type"] in ("unexpected_keyword_argument", "extra_forbidden"):
        if key in _keys(kind):
            return f"'{key}' is not a key of {table}. It belongs above the first heading in brackets."
        return f"'{key}' is not a key of {table}.{did_you_mean(key, _keys(_kind_at(kind, parents)))}"
    if fault["type"] == "missing":
        return f"`{key}` is missing from {table}."
    place = _place(list(fault["loc"]), stated, document)
    place = place[0].upper() + place[1:]
    if fault["type"] not in WANTED:
        return f"{place} cannot be used: {fault['msg']}."
    return f"{place} must be {WANTED[fault['type']].format_map(fault.get('ctx', {}))}, not {fault['input']!r:.80}."


def _place(steps: list[Any], stated: Any, document: str) -> str:
    """The dotted key that the steps lead to. Pydantic's other steps name a list's member or a union's."""
    keys = []
    for step in steps:
        if isinstance(stated, Mapping) and step in stated:
            keys.append(str(step))
            stated = stated[step]
    return f"`{'.'.join(keys)}` in {document}" if keys else document


def _keys(kind: Any) -> dict[str, Any]:
    """The keys of a dataclass or model with their types; none of any other type."""
    if is_dataclass(kind):
        return {key.name: key.type for key in fields(kind)}
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {name: key.annotation for name, key in kind.model_fields.items()}
    return {}


def _kind_at(kind: Any, steps: list[Any]) -> Any:
    """The innermost dataclass or model on the way of the steps."""
    for step in steps:
        kind = _record_in(_keys(kind).get(step)) or kind
    return kind


def _record_in(kind: Any) -> Any:
    return kind if _keys(kind) else next(filter(None, map(_record_in, get_args(kind))), None)
