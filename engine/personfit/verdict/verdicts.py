"""From log odds to verdicts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from personfit.arrays import Floats, Ints
from personfit.errors import InputError

VERDICTS = ("typical", "undecided", "aberrant", "not assessed")
TYPICAL, UNDECIDED, ABERRANT, NOT_ASSESSED = range(4)
DEFAULT_ZONE = (0.2, 0.8)


@dataclass(frozen=True)
class GrayZone:
    """Posteriors above `high` are aberrant, those up to `low` typical, and those between undecided."""

    low: float = DEFAULT_ZONE[0]
    high: float = DEFAULT_ZONE[1]

    def __post_init__(self) -> None:
        if not 0 < self.low <= self.high < 1:
            raise InputError("The gray zone needs two probabilities between 0 and 1, the lower one first.")

    @classmethod
    def from_costs(cls, wrong_removal: float, review: float) -> "GrayZone":
        """The zone with the least expected cost, where keeping a careless respondent costs 1."""
        low = review
        high = 1 - review / wrong_removal
        cut = wrong_removal / (1 + wrong_removal)
        return cls(low, high) if 0 < low < high else cls(cut, cut)

    def verdicts(self, log_odds: Floats) -> Ints:
        """Positions in `VERDICTS`."""
        rules = [np.isnan(log_odds), log_odds > logit(self.high), log_odds > logit(self.low)]
        return np.select(rules, [NOT_ASSESSED, ABERRANT, UNDECIDED], TYPICAL).astype(np.int8)


PRESETS = {
    "Balanced": GrayZone(),
    "The paper's rule": GrayZone(0.5, 0.5),
    "Remove only the surest": GrayZone(0.5, 0.99),
    "Review widely": GrayZone(0.05, 0.95),
}


def expected_errors(log_odds: Floats, verdicts: Ints) -> tuple[float, float]:
    """Wrong flags among the aberrant and misses among the typical, if the model holds."""
    return float(expit(-log_odds[verdicts == ABERRANT]).sum()), float(expit(log_odds[verdicts == TYPICAL]).sum())
