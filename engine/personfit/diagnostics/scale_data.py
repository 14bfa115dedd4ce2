"""One scale's answers, with everything else that a fit of it needs."""

from dataclasses import dataclass

import pandas as pd

from personfit.arrays import Floats, Ints
from personfit.caching import computed
from personfit.diagnostics.scale_notes import identification_problem
from personfit.model.sample import Sample, person_weights, sample_of
from personfit.survey.scale import Scale


@dataclass(frozen=True)
class ScaleData:
    scale: Scale
    index: pd.Index  # of the DataFrame that was read
    weights: Floats | None = None
    clusters: Ints | None = None

    @computed
    def sample(self) -> Sample:
        """The distinct answer patterns, with their summed weights."""
        return sample_of([(self.scale.codes, self.scale.n_categories)], self.weights)

    @computed
    def scaled_weights(self) -> Floats:
        """Each person's weight, averaging 1 over those with any answer."""
        return person_weights(self.scale.answered > 0, self.weights)

    @property
    def is_simple_sample(self) -> bool:
        return self.weights is None and self.clusters is None

    @computed
    def identification_problem(self) -> str | None:
        """A sentence on why these answers cannot determine the mixture; None if they can."""
        return identification_problem(self.scale)
