"""Running the study in batches, so that it can be watched, cancelled and resumed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from personfit.study.design import FACTORS, Condition, Design, replicate
from personfit.workers import run_all

BATCH = 25
Row = dict[str, Any]


def remaining_batches(design: Design, replications: int, done: list[Row], workers: int = -1) -> Iterator[list[Row]]:
    """The rows that `done` lacks."""
    have = {(*(row[factor] for factor in FACTORS), row["replication"]) for row in done}
    tasks = []
    size = min(BATCH, -(-replications // 4))  # so that a cancelled run has covered every condition
    for start in range(0, replications, size):
        for condition in design.conditions:
            numbers = [r for r in range(start, min(start + size, replications)) if (*condition, r) not in have]
            tasks += [(condition, numbers)] if numbers else []
    return run_all(partial(_batch, design), tasks, "processes", workers)


def in_order(rows: list[Row]) -> pd.DataFrame:
    return pd.DataFrame(rows).sort_values([*FACTORS, "replication"], ignore_index=True)


def _batch(design: Design, task: tuple[Condition, list[int]]) -> list[Row]:
    return [replicate(design, task[0], number) for number in task[1]]
