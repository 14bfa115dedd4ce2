"""People who start well and give up. A finding of its own, not validated against labels; it changes no verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from personfit.arrays import Floats
from personfit.verdict.judgement import Judgement

SHORTEST_TAIL = 10  # items


@dataclass(frozen=True)
class Lapses:
    first: str  # the questionnaire's first scale
    starts: list[str]  # the scales at which a lapse can start, in questionnaire order
    probability: Floats  # (persons, starts)

    def table(self) -> pd.DataFrame:
        """The persons who more probably lapsed than not, by position in the file."""
        total = self.probability.sum(axis=1)
        rows = np.flatnonzero(total > 0.5)
        return pd.DataFrame(
            {"probability": total[rows], "from": np.array(self.starts)[self.probability[rows].argmax(axis=1)]}, rows
        )


def find_lapses(judged: Judgement) -> Lapses | None:
    """Mix the typical class with ones that are typical up to a scale and careless from there on.

    None where the file's columns give no order of the scales, or no tail is long enough.
    """
    survey = judged.respondents.survey
    scales = [list(survey.scales.values())[s] for s in survey.scale_order]
    places = [[survey.table.position[item] for item in scale.items] for scale in scales]
    cuts = [
        cut
        for cut in range(1, len(scales))
        if max(map(max, places[:cut])) < min(places[cut]) and sum(map(len, places[cut:])) >= SHORTEST_TAIL
    ]
    if not cuts:
        return None
    logs = judged.by_scale.lapsing[:, [-1, *(cut - 1 for cut in cuts)]]
    likelihoods = np.exp(logs - logs.max(axis=1, keepdims=True))

    attending = expit(-judged.findings.log_odds)
    weights, shares = judged.respondents.weights * attending, np.r_[0.9, np.full(len(cuts), 0.1 / len(cuts))]
    for _ in range(100):
        shares, before = shares * ((weights / (likelihoods @ shares)) @ likelihoods) / weights.sum() + 1e-12, shares
        if np.abs(shares - before).max() < 1e-6:
            break
    probability = likelihoods * shares * (attending / (likelihoods @ shares))[:, None]
    return Lapses(scales[0].name, [scales[cut].name for cut in cuts], probability[:, 1:])
