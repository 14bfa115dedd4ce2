"""Running the study in batches, so that it can be watched, cancelled and resumed."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import pandas as pd

from personfit.study.design import FACTORS, Condition, Design
from personfit.study.replication import Row, replicate
from personfit.workers import run_all

FIRST_BATCH = 2  # small, so that even a run that is soon cancelled has covered every condition
BATCH = 25


def remaining_batches(design: Design, replications: int, done: list[Row], workers: int = -1) -> Iterator[list[Row]]:
    """The rows that `done` lacks, a round of all conditions at a time."""
    have = {(*(row[factor] for factor in FACTORS), row["replication"]) for row in done}
    tasks = []
    for start, stop in pairwise([0, *range(FIRST_BATCH, replications, BATCH), replications]):
        for condition in design.conditions:
            if numbers := [number for number in range(start, stop) if (*condition, number) not in have]:
                tasks.append((condition, numbers))
    return run_all(partial(_batch, design), tasks, "processes", workers)


def in_order(rows: list[Row]) -> pd.DataFrame:
    """The rows as a table, sorted by condition and replication."""
    return pd.DataFrame(rows).sort_values([*FACTORS, "replication"], ignore_index=True)


def _batch(design: Design, task: tuple[Condition, list[int]]) -> list[Row]:
    condition, numbers = task
    return [replicate(design, condition, number) for number in numbers]
