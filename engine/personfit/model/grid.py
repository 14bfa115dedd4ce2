"""Equally spaced trait nodes, as fine as the items demand."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated

import numpy as np
from pydantic import Field

from personfit.arrays import Floats
from personfit.model.items import Items
from personfit.model.stored import Positive

REACH = 6.0
MOST_NODES = 1024
PROBES = np.linspace(-3, 3, 24)  # where a scale's information may peak
NODES_AT_A_TIME = 8  # whole vector registers


@dataclass(frozen=True)
class Grid:
    theta: Floats
    weights: Floats  # the standard normal, summing to 1

    def __len__(self) -> int:
        return len(self.theta)


@dataclass(frozen=True)
class Quadrature:
    """The nodes on which the traits, the general factor and response style are integrated."""

    reach: Annotated[float, Field(ge=3, le=10)] = REACH
    coarseness: Positive = 1.0
    fewest_nodes: Annotated[int, Field(ge=8, le=MOST_NODES)] = 24
    general_nodes: Annotated[int, Field(ge=2, le=64)] = 12
    general_reach: Annotated[float, Field(ge=1, le=6)] = 3.3
    styles_each_way: Annotated[int, Field(ge=1, le=10)] = 3
    style_step: Annotated[float, Field(gt=0, le=1)] = 0.35

    @property
    def general(self) -> Grid:
        return grid_of(self.general_nodes, self.general_reach)

    @property
    def styles(self) -> Floats:
        """The logs of the factors by which a person's thresholds may spread."""
        return self.style_step * np.arange(-self.styles_each_way, self.styles_each_way + 1)


@cache
def grid_of(n_nodes: int, reach: float = REACH) -> Grid:
    """Equally spaced nodes from -reach to reach, with standard normal weights that sum to 1."""
    theta = np.linspace(-reach, reach, n_nodes)
    density = np.exp(-(theta**2) / 2)
    return Grid(theta, density / density.sum())


def nodes_needed(items: Items, quadrature: Quadrature) -> int:
    """Nodes about one posterior SD apart, and close enough to follow the steepest item.

    The trapezoid rule's relative error on a bell of SD s at spacing h is 2 exp(-2 pi^2 s^2 / h^2), and on
    a logistic of slope a it is of order exp(-2 pi^2 / (a h)). Both stay near 1e-6 here.
    """
    peak_information = items.information(PROBES).sum(axis=0).max()
    sharpness = max(np.sqrt(1 + peak_information) / 1.1, np.abs(items.slopes).max() / 1.3)
    batches = np.ceil((2 * REACH * sharpness / quadrature.coarseness + 1) / NODES_AT_A_TIME)
    return int(min(max(batches * NODES_AT_A_TIME, quadrature.fewest_nodes), MOST_NODES))


def grid_for(items: Items) -> Grid:
    """A grid as fine as these items need."""
    return grid_of(nodes_needed(items, Quadrature()))
