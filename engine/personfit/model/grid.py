"""Equally spaced trait nodes, as fine as the items demand."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from personfit.arrays import Floats
from personfit.model.items import Items

REACH = 6.0
FEWEST_NODES, MOST_NODES = 24, 1024
NODES_AT_A_TIME = 8  # whole vector registers


@dataclass(frozen=True)
class Grid:
    theta: Floats
    weights: Floats  # the standard normal, summing to 1

    def __len__(self) -> int:
        return len(self.theta)


@cache
def grid_of(n_nodes: int, reach: float = REACH) -> Grid:
    theta = np.linspace(-reach, reach, n_nodes)
    density = np.exp(-(theta**2) / 2)
    return Grid(theta, density / density.sum())


def nodes_needed(items: Items, coarseness: float = 1.0) -> int:
    """Nodes about one posterior SD apart, and close enough to follow the steepest item.

    The trapezoid rule's relative error on a bell of SD s at spacing h is 2 exp(-2 pi^2 s^2 / h^2), and on
    a logistic of slope a it is of order exp(-2 pi^2 / (a h)). Both stay near 1e-6 here.
    """
    peak_information = items.information(grid_of(FEWEST_NODES).theta / 2).sum(axis=0).max()
    sharpness = max(np.sqrt(1 + peak_information) / 1.1, np.abs(items.slopes).max() / 1.3)
    batches = np.ceil((2 * REACH * sharpness / coarseness + 1) / NODES_AT_A_TIME)
    return int(min(max(batches * NODES_AT_A_TIME, FEWEST_NODES), MOST_NODES))


def grid_for(items: Items) -> Grid:
    return grid_of(nodes_needed(items))
