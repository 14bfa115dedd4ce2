"""The parameters of every model here. A part that is None is a part that the model lacks."""

from dataclasses import dataclass

from personfit.arrays import Floats
from personfit.model.items import Items


@dataclass(frozen=True)
class Parameters:
    """The GRM has items alone, the paper's mixture adds prevalence, the whole-survey model the rest."""

    items: Items  # of all scales, one after another
    prevalence: float = 0.0
    composition: Floats | None = None  # the careless classes' shares: random, then the content-blind ones
    style: float | None = None  # from 0 (nobody has a style) to 1 (all styles equally common)
    loadings: Floats | None = None  # of each scale's trait on the general factor
    speed: Floats | None = None  # see `speed.py`
    guessing: Floats | None = None  # never estimated: a scored item's chance of a right guess, else 0
