"""The unconstrained coordinates in which the optimiser moves each bounded parameter.

Shares are squared sines or squared coordinates on a sphere. Unlike a logit, these put a share of zero at
an ordinary point, so the optimiser reaches a prevalence of 0 as quickly as any other.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from personfit.arrays import Floats

LARGEST_LOADING = 0.95  # beyond it the trait's prior would be narrower than the grid's spacing
EDGE = 1e-12


class Coordinates(NamedTuple):
    of: Callable[[Any], Floats]
    value: Callable[[Floats], Any]
    chain: Callable[[Floats, Any], Any]  # (coordinates, derivative in the value) -> derivative in them


_SHARE = Coordinates(
    of=lambda share: np.arcsin(np.sqrt([share])),
    value=lambda angle: min(max(math.sin(angle[0]) ** 2, EDGE), 1 - EDGE),
    chain=lambda angle, derivative: derivative * math.sin(2 * angle[0]),
)


def _on_sphere(point: Floats) -> Floats:
    return (point**2 + EDGE) / (point**2 + EDGE).sum()


COORDINATES = {
    "prevalence": _SHARE,
    "style": _SHARE,
    "composition": Coordinates(
        of=np.sqrt,
        value=_on_sphere,
        chain=lambda point, derivative: 2 * point * (derivative - derivative @ _on_sphere(point)) / (point @ point),
    ),
    "loadings": Coordinates(
        of=lambda loadings: np.arcsin(loadings / LARGEST_LOADING),
        value=lambda angles: LARGEST_LOADING * np.sin(angles),
        chain=lambda angles, derivative: derivative * LARGEST_LOADING * np.cos(angles),
    ),
    "speed": Coordinates(np.asarray, np.array, lambda _, derivative: derivative),
}
