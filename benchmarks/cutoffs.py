"""Which traditional cut-off gives the mixture paper's figures? Each reading, on the paper's 3,600 replications."""

from itertools import product

import numpy as np
import pandas as pd

from personfit.diagnostics.likelihood_ratio import QUANTILE
from personfit.study.design import PAPER, Condition, draw
from personfit.study.replication import classification, traditional_ratios
from personfit.study.summaries import CELL

REPLICATIONS = 100
READINGS = {
    "95% of the clean replications together": lambda clean: np.quantile(clean, QUANTILE),
    "94% of them": lambda clean: np.quantile(clean, 0.94),
    "the lowest of their 95% quantiles": lambda clean: np.quantile(clean, QUANTILE, axis=1).min(),
}


def replications(condition):
    samples = (draw(PAPER, condition, number) for number in range(REPLICATIONS))
    return [(traditional_ratios(sample.items, sample.codes), sample.is_random) for sample in samples]


def classified():
    for factors in product(PAPER.n, PAPER.loading, PAPER.shape):
        by_prevalence = {share: replications(Condition(share, *factors)) for share in PAPER.prevalence}
        for reading, cutoff_of in READINGS.items():
            cutoff = cutoff_of([ratios for ratios, _ in by_prevalence[0.0]])
            for share, samples in by_prevalence.items():
                stated = {"reading": reading, **Condition(share, *factors)._asdict()}
                yield from (stated | classification(ratios > cutoff, is_random) for ratios, is_random in samples)


def figures(rows):
    alarms = rows.query("prevalence == 0")["flagged"]
    mixed = rows.query("prevalence > 0")
    return {
        "false alarms": alarms.mean(),
        "fewest": alarms.min(),
        "most": alarms.max(),
        "PPV": mixed["ppv"].mean(),
        "PPV at 10%": mixed.query("prevalence == 0.1")["ppv"].mean(),
        "NPV": mixed["npv"].mean(),
        "lowest NPV": mixed.groupby(CELL)["npv"].mean().min(),
    }


if __name__ == "__main__":
    by_reading = pd.DataFrame(classified()).groupby("reading", sort=False)
    print(pd.DataFrame({reading: figures(rows) for reading, rows in by_reading}).T.round(3).to_string())
