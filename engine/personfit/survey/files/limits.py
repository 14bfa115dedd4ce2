"""The largest input that is read."""

from personfit.errors import InputError

MOST_RESPONDENTS = 2_000_000
MOST_COLUMNS = 5_000
MOST_BYTES = 2**30
MOST_CELLS = 500_000_000


def check_size(name: str, *, rows: int = 0, columns: int = 0, n_bytes: int = 0) -> None:
    limits = {
        f"{MOST_RESPONDENTS:,} respondents": rows > MOST_RESPONDENTS,
        f"{MOST_COLUMNS:,} columns": columns > MOST_COLUMNS,
        f"{MOST_BYTES // 2**30} GB unpacked": n_bytes > MOST_BYTES,
        f"{MOST_CELLS:,} cells": rows * columns > MOST_CELLS,
    }
    for limit, is_past in limits.items():
        if is_past:
            raise InputError(
                f"'{name}' is past the limit of {limit}. Split it, or keep only the columns that you need."
            )
