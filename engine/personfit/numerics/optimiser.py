"""L-BFGS that starts each step from the objective's own guess at its curvature.

With the complete-data information as that guess, the first step is an EM step and the remembered
steps supply what EM lacks. SciPy's L-BFGS takes no preconditioner.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from personfit.arrays import Floats
from personfit.numerics.runtime import kernel
from personfit.progress import checkpoint

MEMORY = 30
MOST_STEPS = 1000
LONGEST_STEP = 3.0
SUFFICIENT_RISE = 1e-4
NEAR = 10.0  # in log-likelihood
SHORT_WAY = 0.4  # in any coordinate
PARABOLIC = 0.03  # as a share of the rise
SAME_HEIGHT = 0.01  # two log-likelihoods this close count as the same optimum


class Evaluation(NamedTuple):
    value: float
    gradient: Floats
    precondition: Callable[[Floats], Floats]  # multiplies by an approximate inverse of the negative Hessian
    detail: Any = None  # whatever the caller wants back from the last evaluation


Objective = Callable[[Floats], Evaluation | None]  # None outside the parameter space


@dataclass(frozen=True)
class Optimum:
    point: Floats
    value: float
    converged: bool
    detail: Any


def same_height(tolerance: float) -> float:
    """How close two climbs to this tolerance must end to count as the same."""
    return max(SAME_HEIGHT, 10 * tolerance)


def maximise(objective: Objective, point: Floats, tolerance: float, known: Optimum | None = None) -> Optimum:
    """Climb until the expected gain is below `tolerance`, or until the climb is bound for a `known` optimum."""
    here = objective(point)
    assert here is not None, "a start must lie in the parameter space"
    moves, changes = np.empty((2, MEMORY, len(point)))
    remembered = 0
    for _ in range(MOST_STEPS):
        checkpoint()
        if known and _is_bound_for(known, point, here):
            return known
        residual, amounts = _unwind(here.gradient, moves, changes, remembered)
        direction = here.precondition(residual)
        rise = _rewind(direction, amounts, moves, changes, remembered, here.gradient)
        is_level = known and abs(here.value - known.value) < same_height(tolerance)
        enough = same_height(tolerance) if is_level else tolerance
        if 0 <= rise < max(enough, 1e-13 * abs(here.value)):
            return Optimum(point, here.value, True, here.detail)
        found = _search(objective, point, here.value, direction, rise) if rise > 0 else None
        if found is None and not remembered:
            return Optimum(point, here.value, rise < SAME_HEIGHT, here.detail)
        if found is None:
            remembered = 0
            continue
        move, there = found
        change = here.gradient - there.gradient
        if move @ change > 0:
            moves[remembered % MEMORY] = move
            changes[remembered % MEMORY] = change
            remembered += 1
        else:
            remembered = 0
        point = point + move
        here = there
    return Optimum(point, here.value, False, here.detail)


def _is_bound_for(known: Optimum, point: Floats, here: Evaluation) -> bool:
    """Just below the optimum and on its own hill: on a parabola, the tangent promises twice the true rise."""
    rise = known.value - here.value
    if not (0 < rise < NEAR and len(point) == len(known.point)):
        return False
    way = known.point - point
    return np.abs(way).max() < SHORT_WAY and abs(_dot(here.gradient, way) / 2 - rise) < PARABOLIC * rise


def _search(
    objective: Objective, point: Floats, value: float, direction: Floats, rise: float
) -> tuple[Floats, Evaluation] | None:
    length = min(1.0, LONGEST_STEP / np.abs(direction).max())
    for _ in range(25):
        move = length * direction
        there = objective(point + move)
        if there is not None and there.value >= value + SUFFICIENT_RISE * length * rise:
            return move, there
        length *= 0.4
    return None


@kernel
def _unwind(gradient: Floats, moves: Floats, changes: Floats, remembered: int) -> tuple[Floats, Floats]:
    """The first half of the two-loop recursion."""
    residual = gradient.copy()
    amounts = np.zeros(MEMORY)
    for age in range(min(remembered, MEMORY)):
        slot = (remembered - 1 - age) % MEMORY
        amounts[slot] = _dot(moves[slot], residual) / _dot(moves[slot], changes[slot])
        for i in range(len(residual)):
            residual[i] -= amounts[slot] * changes[slot, i]
    return residual, amounts


@kernel
def _rewind(
    direction: Floats, amounts: Floats, moves: Floats, changes: Floats, remembered: int, gradient: Floats
) -> float:
    """The second half, in place. Returns the objective's slope along the direction."""
    for count in range(max(0, remembered - MEMORY), remembered):
        slot = count % MEMORY
        amount = amounts[slot] - _dot(changes[slot], direction) / _dot(moves[slot], changes[slot])
        for i in range(len(direction)):
            direction[i] += amount * moves[slot, i]
    return _dot(direction, gradient)


@kernel
def _dot(left: Floats, right: Floats) -> float:
    """BLAS would split a long sum by its thread count."""
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def solve_blocks(blocks: Floats, vectors: Floats) -> Floats:
    """Solve each positive semi-definite block for its vector. A direction without information gets zero."""
    solution = vectors.copy()
    width = vectors.shape[1]
    for b in range(len(blocks)):
        block = blocks[b].copy()
        x = solution[b]
        for pivot in range(width):
            if block[pivot, pivot] <= 1e-14 * blocks[b, pivot, pivot]:
                block[pivot, pivot] = np.inf
            for row in range(pivot + 1, width):
                ratio = block[row, pivot] / block[pivot, pivot]
                x[row] -= ratio * x[pivot]
                for column in range(pivot + 1, width):
                    block[row, column] -= ratio * block[pivot, column]
        for row in range(width - 1, -1, -1):
            for column in range(row + 1, width):
                x[row] -= block[row, column] * x[column]
            x[row] /= block[row, row]
    return solution
