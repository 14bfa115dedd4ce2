"""Crowds with one and the same record, which would bend the items until the typical class fits them."""

from dataclasses import replace

import numpy as np

from personfit.arrays import Floats, evenly
from personfit.model.posterior import rescore
from personfit.model.sample import Sample, sample_from
from personfit.model.starts import Keys, mechanical_log_odds, typical_start, unmechanical_weights

SMALLEST_CROWD = 3
SLACK = 1000.0  # a record counts up to so many times as often as a rough typical class expects it
ENOUGH_CASES = 1000


def counted_parts(sample: Sample, keys: Keys) -> Floats | None:
    """For each person, the part of their weight that counts in the fit; None if all of everybody's does.

    Mechanical answers count in full, since their own classes take them.
    """
    assert sample.responses is not None
    sizes = np.bincount(sample.case_of)
    crowds = np.flatnonzero(sizes >= SMALLEST_CROWD)
    if not len(crowds):
        return None
    once_each = replace(sample.responses, weights=None)
    some = sample_from(once_each[evenly(sample.by_commonness(), ENOUGH_CASES)])
    rough = typical_start(some, keys, unmechanical_weights(some))
    expected = len(sample.case_of) * np.exp(rescore(rough, once_each[crowds].by_scale).if_typical)
    is_mechanical = mechanical_log_odds(some, once_each[crowds]) > 0
    parts = np.ones(len(sample))
    parts[crowds] = np.where(is_mechanical, 1, np.minimum((1 + SLACK * expected) / sizes[crowds], 1))
    return parts[sample.case_of] if parts.min() < 1 else None
