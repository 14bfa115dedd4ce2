"""The whole-survey model a scale at a time, in the forms in which the GRM and the mixture are compared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from personfit.arrays import Codes
from personfit.caching import computed
from personfit.diagnostics.fitted_model import ScaleItems
from personfit.diagnostics.pairs import DrawnPairs
from personfit.survey.survey import Survey

WHOLE_SURVEY = "Whole survey"  # its name beside "GRM" and "Mixture"
DRAWN_ANSWERS = 6_000_000
FEWEST_DRAWN = 20_000
MOST_DRAWN = 200_000


@dataclass(frozen=True)
class DecidingModel:
    survey: Survey
    items: Mapping[str, ScaleItems]  # by scale: the typical class's, for a person of average style
    group: str  # whose items those are; "" where one model serves everybody
    draw: Callable[[int, np.random.Generator], Codes]  # persons of all classes and groups

    def pairs(self, scale: str) -> DrawnPairs:
        """What all the classes together expect of the scale's pairs of items."""
        survey = self.survey
        items = survey.item_slices[list(survey.scales).index(scale)]
        return DrawnPairs(np.ascontiguousarray(self.drawn[:, items]), survey.n_categories[items])

    @computed
    def drawn(self) -> Codes:
        """Persons simulated from the model, since its classes together give no closed form for a pair."""
        n = min(max(DRAWN_ANSWERS // len(self.survey.items), FEWEST_DRAWN), MOST_DRAWN)
        return self.draw(n, np.random.default_rng(0))
