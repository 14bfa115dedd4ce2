"""Numbers as they are written in sentences."""

import math
from collections.abc import Sequence

BLANK = "–"


def percent(share: float, decimals: int = 0) -> str:
    """Never rounded to a certainty that it is not."""
    if math.isnan(share):
        return BLANK
    step = 10.0 ** -(decimals + 2)
    if 0 < share < step / 2:
        return f"<{step:.{decimals}%}"
    return f">{1 - step:.{decimals}%}" if 1 - step / 2 <= share < 1 else f"{share:z.{decimals}%}"


def number(value: float, decimals: int = 2, signed: bool = False) -> str:
    """With thousands separated; a dash if undefined, and no minus before a zero."""
    if not math.isfinite(value):
        return BLANK
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z,.{decimals}f}"


def change(share: float, decimals: int = 0) -> str:
    """A relative change, as a signed percentage."""
    return number(100 * share, decimals, signed=True) + "%" if math.isfinite(share) else BLANK


def probability(posterior: float) -> str:
    """A posterior can round to 0 or 1 in floating point without being either."""
    return percent(min(max(posterior, 1e-9), 1 - 1e-9))


def p_value(p: float) -> str:
    """As "p = .012" or "p < .001"."""
    if math.isnan(p):
        return "no p value"
    return "p < .001" if p < 0.001 else f"p = {p:.3f}".replace("0.", ".", 1)


def joined(parts: Sequence[str], conjunction: str = "and") -> str:
    """a, b and c."""
    return f" {conjunction} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(n: int, noun: str) -> str:
    """As "1 item" or "1,200 items"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
