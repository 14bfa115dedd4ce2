"""Columns of IP and e-mail addresses. Their repeats are counted, and their cells never shown."""

import re
from collections.abc import Iterable
from ipaddress import ip_address

from personfit.survey.table import Table

NAME = re.compile(r"(.*[\W_])?(ip[\W_]?(addr(ess)?|adresse?|hash)?|e-?mail[\W_]?(addr(ess)?)?)|recipientemail", re.I)
PERSON_ID = re.compile(
    r"(subject|participant|respondent|response|worker|assignment|user|panel|prolific)[\W_]?p?id|pid", re.I
)
EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
CELLS_TRIED = 50
FEWEST_HASHES = 10  # different cells; a question "ip" or "contact by e-mail" has fewer answers


def address_columns(table: Table) -> list[str]:
    """The columns that hold addresses, or that are named so and hold many different cells, as hashes are."""
    return [
        name
        for name, column in table.columns.items()
        if _mostly_addresses(column.cells[:CELLS_TRIED])
        or (is_named_as_address(name) and len(column.cells) > min(FEWEST_HASHES, len(table) / 2))
    ]


def is_named_as_address(name: str) -> bool:
    """Whether this is a usual name for a column of IP or e-mail addresses."""
    return NAME.fullmatch(name) is not None


def is_named_as_personal(name: str) -> bool:
    """Whether this is a usual name for a column of addresses, or of a panel's or a platform's ids."""
    return is_named_as_address(name) or PERSON_ID.fullmatch(name) is not None


def is_address(cell: object) -> bool:
    """Whether a cell is an IP or e-mail address."""
    if not isinstance(cell, str):
        return False
    try:
        ip_address(cell.strip())
    except ValueError:
        return EMAIL.fullmatch(cell.strip()) is not None
    return True


def _mostly_addresses(cells: Iterable[object]) -> bool:
    filled = [cell for cell in cells if isinstance(cell, str) and cell.strip()]
    return 2 * sum(map(is_address, filled)) > len(filled)
