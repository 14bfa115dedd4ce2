"""Stored JSON to typed records and back. Only a fault in the stored data is reported as damage."""

from typing import Any, TypeVar

from pydantic import ValidationError

from personfit.errors import InputError
from personfit.schemas import schema_of

T = TypeVar("T")


class Damaged(InputError):
    def __init__(self, name: str, kind: str, place: str = "") -> None:
        where = f" (at `{place}`)" if place else ""
        super().__init__(
            f"'{name}' is damaged{where}, or is not a personfit {kind}. Use another copy, or save it again."
        )


class TooNew(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"'{name}' was saved by a newer personfit. Upgrade to open it.")


def loaded(record: type[T], stored: str | bytes, name: str, kind: str) -> T:
    """The JSON as a `record`. `name` is the file's, and `kind` what it should be, as in "project"."""
    try:
        return schema_of(record).validate_json(stored)
    except ValidationError as error:
        raise Damaged(name, kind, ".".join(map(str, error.errors()[0]["loc"]))) from error


def dumped(record: Any, indent: int | None = None) -> str:
    """The record as JSON."""
    return schema_of(type(record)).dump_json(record, indent=indent, warnings=False).decode()
