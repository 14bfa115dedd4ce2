"""Which platform wrote a file, and what `platforms.toml` knows of it."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files

from personfit.survey.column import Answer, words_of

OCCASION = (
    r"(day|wave|occasion|session|visit|week|beep|time ?point|time|round|measurement|assessment|date)"
    r"( ?(nr|no|number|id))?|redcap (event name|repeat instance)"
)


@dataclass(frozen=True)
class Platform:
    """An entry of `platforms.toml`, which explains the fields."""

    name: str
    signature: Sequence[str] = ()
    last_header: Sequence[str] = ()
    header_rows: int = 0
    footer: str = ""
    id: str = ""
    marks: Mapping[str, Mapping[str, Sequence[Answer]]] = field(default_factory=dict)
    missing: Sequence[int] = ()
    skipped: int | None = None
    total: str = ""
    pages: str = ""
    unit: str = ""
    beside_page: bool = False
    stamps: Sequence[str] = ()
    item_times: Sequence[Sequence[str]] = ()
    item_positions: Sequence[Sequence[str]] = ()
    trials: Mapping[str, Sequence[str]] = field(default_factory=dict)
    expanded: bool = False
    bookkeeping: str = ""


@cache
def all_platforms() -> list[Platform]:
    """The entries of `platforms.toml`."""
    entries = tomllib.loads(files(__package__).joinpath("platforms.toml").read_text("utf-8"))
    return [Platform(name, **entry) for name, entry in entries.items()]


def platforms_of(names: Iterable[str]) -> list[Platform]:
    """Those whose signature is among the column names. The last is the entry that holds for every file."""
    return _platforms_of(tuple(names))


@lru_cache(maxsize=8)
def _platforms_of(names: tuple[str, ...]) -> list[Platform]:
    return [entry for entry in all_platforms() if all(any(named(names, pattern)) for pattern in entry.signature)]


def is_named(name: str, pattern: str) -> bool:
    """Whether the pattern matches the name's words."""
    return bool(pattern) and re.fullmatch(pattern, words_of(name)) is not None


def named(names: Iterable[str], pattern: str) -> Iterator[str]:
    """Those of the names that match the pattern."""
    return (name for name in names if is_named(name, pattern))
