"""The one error that users are meant to see, and helpers to word it."""

from collections.abc import Iterable
from difflib import get_close_matches

from personfit.wording import joined


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the cure."""


def did_you_mean(name: object, known: Iterable[object]) -> str:
    """A sentence to append that suggests the closest known name; empty if none is close."""
    spellings = {str(candidate).casefold(): candidate for candidate in known}
    close = get_close_matches(str(name).casefold(), spellings, n=1)
    return f" Did you mean '{spellings[close[0]]}'?" if close else ""


def listed(names: Iterable[object], most: int = 5) -> str:
    """'a', 'b' and 3 more."""
    quoted = [f"'{name}'" for name in names]
    if len(quoted) > most:
        quoted = [*quoted[:most], f"{len(quoted) - most} more"]
    return joined(quoted)
