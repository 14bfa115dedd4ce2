"""Sampling covariance of one scale's estimates, from the exact observed information (Louis, 1982).

Parameters are ordered as the items' offered coefficients, row by row, then prevalence if it is not 0.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.special import softmax

from personfit.arrays import Floats, Ints
from personfit.model.grid import Grid
from personfit.model.items import Items
from personfit.model.objective import STEEPEST_SLOPE
from personfit.model.parameters import Parameters
from personfit.model.posterior import posterior_of
from personfit.model.sample import Sample
from personfit.numerics.runtime import slices
from personfit.progress import checkpoint

NEGLIGIBLE_POSTERIOR = 1e-9
FEWEST_ANSWERS = 0.05  # expected typical answers in a category, below which its thresholds sit at a boundary
CHUNK = 500_000


@dataclass(frozen=True)
class Covariance:
    """Variances only. NaN where the data do not determine the parameter."""

    model_based: Floats
    sandwich: Floats | None


def covariance_of(parameters: Parameters, sample: Sample, weights: Floats | None, clusters: Ints | None) -> Covariance:
    """`weights` and `clusters` are by person; either asks for the sandwich estimate."""
    information, scores, counts = _observed_information(parameters, sample)
    # Parameters at a boundary move together or not at all, and get no standard error.
    moves, interior = _free_moves(parameters, counts)
    reduced = moves.T @ (moves.T @ information).T
    scale = np.sqrt(np.abs(np.diag(reduced))) + 1e-150
    try:
        inverse = linalg.cho_solve(linalg.cho_factor(reduced / np.outer(scale, scale)), np.eye(len(scale)))
    except linalg.LinAlgError:
        inverse = np.full(reduced.shape, np.nan)
    if not np.diag(inverse).max(initial=0) < 1e6:
        inverse[:] = np.nan
    inverse /= np.outer(scale, scale)

    def spread(variances: Floats) -> Floats:
        return np.where(interior, moves @ variances, np.nan)

    if weights is None and clusters is None:
        return Covariance(spread(np.diag(inverse)), None)
    weights = np.ones(len(sample.case_of)) if weights is None else weights
    if clusters is None:
        totals = scores * np.sqrt(np.bincount(sample.case_of, weights**2))[:, None]
    else:
        totals = sparse.csr_array((weights, (clusters, sample.case_of))) @ scores
    sandwich = ((totals @ moves @ inverse) ** 2).sum(axis=0)
    return Covariance(spread(np.diag(inverse)), spread(sandwich))


def _observed_information(parameters: Parameters, sample: Sample) -> tuple[Floats, Floats, Floats]:
    """The negative Hessian, each case's score, and the typical class's expected count of each category."""
    items, prevalence, codes = parameters.items, parameters.prevalence, sample.scales[0].codes
    posterior = posterior_of(parameters, sample)
    grid, typical = posterior.typical.scales[0].grid, 1 - posterior.probability
    n_items, width = items.coefficients.shape
    probabilities, first, second = _category_derivatives(items, grid)
    log_table = np.log(np.maximum(probabilities, 1e-300)).reshape(n_items * width, -1)
    # The last row, all zeros, stands for a missing answer.
    by_node = np.pad(first.reshape(len(grid), -1, width), [(0, 0), (0, 1), (0, 0)])

    hessian, counts = np.zeros((n_items * width,) * 2), np.zeros(log_table.shape)
    means = np.zeros((len(codes), n_items * width))
    for chunk in slices(len(codes), max(500, CHUNK // (n_items * width))):
        rows = np.where(codes[chunk] < 0, n_items * width, codes[chunk] + width * np.arange(n_items))
        starts = np.arange(0, rows.size + 1, n_items)
        chosen = sparse.csr_array((np.ones(rows.size), rows.ravel(), starts), (len(rows), n_items * width + 1))[:, :-1]
        nodes = softmax(chosen @ log_table + np.log(grid.weights), axis=1)
        mass = nodes * (sample.weights * typical)[chunk, None]
        counts += chosen.T @ mass
        for q in range(len(grid)):
            checkpoint()
            near = np.flatnonzero(nodes[:, q] > NEGLIGIBLE_POSTERIOR)
            if len(near):
                at_node = by_node[q].take(rows[near], axis=0).reshape(len(near), -1)
                means[chunk.start + near] += at_node * nodes[near, q, None]
                at_node *= np.sqrt(mass[near, q, None])
                hessian += at_node.T @ at_node

    by_item = counts.reshape(n_items, width, -1)
    own = np.arange(n_items)
    hessian.reshape(n_items, width, n_items, width)[own, :, own, :] = _own_blocks(by_item, probabilities, second, grid)
    offered = items.offered.ravel()
    hessian, scores = hessian[np.ix_(offered, offered)], means[:, offered] * typical[:, None]
    if prevalence > 0:
        hessian = np.pad(hessian, (0, 1))
        hessian[-1, :-1] = hessian[:-1, -1] = -(sample.weights @ scores) / (1 - prevalence)
        scores = np.column_stack([scores, posterior.probability / prevalence - typical / (1 - prevalence)])
    weighted = scores * np.sqrt(sample.weights)[:, None]
    return weighted.T @ weighted - hessian, scores, by_item.sum(axis=2)


def _category_derivatives(items: Items, grid: Grid) -> tuple[Floats, Floats, Floats]:
    """P, d log P as (nodes, items, categories, coefficients), and the logistic's second derivative."""
    probabilities, below = items.curves(grid.theta)
    n_items, width = items.coefficients.shape
    squeeze = np.nan_to_num(1 / np.expm1(np.diff(items.thresholds, prepend=np.nan, append=np.nan)))[..., None]
    first, k = np.zeros((n_items, width, width, len(grid))), np.arange(1, width)
    first[:, :, 0] = grid.theta * (below[:, 1:] + below[:, :-1] - 1)
    first[:, k - 1, k] = (1 - below[:, 1:] + squeeze)[:, :-1]
    first[:, k, k] = (-below[:, :-1] - squeeze)[:, 1:]
    at_most = below[:, 1:-1]
    return probabilities, first.transpose(3, 0, 1, 2), at_most * (1 - at_most) * (1 - 2 * at_most)


def _own_blocks(counts: Floats, probabilities: Floats, second: Floats, grid: Grid) -> Floats:
    """Sum of counts * P'' / P: an item's answer occurs once in a likelihood, so it has no score product."""
    ratio = counts / np.maximum(probabilities, 1e-300)
    bend = (ratio[:, :-1] - ratio[:, 1:]) * second
    blocks, k = np.zeros((*counts.shape[:2], counts.shape[1])), np.arange(1, counts.shape[1])
    blocks[:, 0, 0] = bend.sum(axis=1) @ grid.theta**2
    blocks[:, 0, k] = blocks[:, k, 0] = -bend @ grid.theta
    blocks[:, k, k] = bend.sum(axis=2)
    return blocks


def _free_moves(parameters: Parameters, counts: Floats) -> tuple[sparse.csr_array, np.ndarray]:
    """A 0/1 matrix from free directions to parameters, and which parameters have such a direction."""
    items = parameters.items
    direction: list[int] = []
    n_directions = 0
    for slope, n_categories, count in zip(items.slopes, items.n_categories, counts):
        used = count[:n_categories] > FEWEST_ANSWERS
        n_used, used_below = used.sum(), used.cumsum()[:-1]
        sloped = int(n_used > 1 and abs(slope) < STEEPEST_SLOPE)
        direction.append(n_directions if sloped else -1)
        direction += np.where(
            (used_below > 0) & (used_below < n_used), n_directions + sloped + used_below - 1, -1
        ).tolist()
        n_directions += sloped + max(n_used - 1, 0)
    if parameters.prevalence > 0:
        direction.append(n_directions)
        n_directions += 1
    interior = np.array(direction) >= 0
    places = np.flatnonzero(interior), np.array(direction)[interior]
    return sparse.csr_array((np.ones(interior.sum()), places), (len(direction), n_directions)), interior
