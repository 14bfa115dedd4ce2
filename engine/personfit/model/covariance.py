"""Sampling variances of one scale's estimates, from the exact observed information (Louis, 1982).

Parameters are ordered as the items' offered coefficients, row by row, then prevalence if it is not 0. An item has as
many coefficients as categories, so one numbering of "cells" serves both.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints
from personfit.model.grid import NODES_AT_A_TIME, Grid, grid_for
from personfit.model.items import Items
from personfit.model.objective import STEEPEST_SLOPE
from personfit.model.sample import Sample
from personfit.numerics.runtime import in_threads, kernel, slices
from personfit.progress import checkpoint

NEGLIGIBLE_LOG_POSTERIOR = -20.0  # relative to a case's likeliest node
FEWEST_ANSWERS = 0.05  # expected typical answers in a category, below which its thresholds sit at a boundary
LARGEST_INFLATION = 1e6  # of a variance by the other parameters, beyond which the information counts as singular
CASES_AT_A_TIME = 8000


@dataclass(frozen=True)
class Variances:
    """One for each parameter; NaN where the data do not determine it."""

    model_based: Floats
    sandwich: Floats | None


class _Information(NamedTuple):
    matrix: Floats  # the negative Hessian
    scores: Floats  # (cases, parameters)
    counts: Floats  # (cells,): the typical class's expected answers


class _Tables(NamedTuple):
    """An answer's probability depends on three coefficients: the slope, and the thresholds below and above it."""

    first_cell: Ints  # of each item, and the number of cells
    log_probabilities: Floats  # (cells, nodes)
    derivatives: Floats  # (cells, 3, nodes): of the log probability; 0 for a threshold that an end category lacks
    coefficients: Ints  # (cells, 3): the parameters that those derivatives are in


def variances_of(
    items: Items, prevalence: float, sample: Sample, random: Floats, weights: Floats | None, clusters: Ints | None
) -> Variances:
    """The variances of the estimates, with the sandwich ones if there are `weights` or `clusters`.

    `random` is each case's posterior probability of random answering; `weights` and `clusters` are by person.
    """
    information = _observed_information(items, prevalence, sample, random)
    # Parameters at a boundary move together or not at all, and get no standard error.
    moves, interior = _free_moves(items, prevalence, information.counts)
    inverse = _inverse(moves.T @ (moves.T @ information.matrix).T)

    def by_parameter(variances: Floats) -> Floats:
        return np.where(interior, moves @ variances, np.nan)

    model_based = by_parameter(np.diag(inverse))
    if weights is None and clusters is None:
        return Variances(model_based, None)
    weights = np.ones(len(sample.case_of)) if weights is None else weights
    if clusters is None:
        meat = _cross_products(information.scores, np.bincount(sample.case_of, weights**2).astype(float))
    else:
        totals = sparse.csr_array((weights, (clusters, sample.case_of))) @ information.scores
        meat = totals.T @ totals
    bread = moves @ inverse
    return Variances(model_based, by_parameter(np.einsum("pd,pd->d", meat @ bread, bread)))


def _inverse(information: Floats) -> Floats:
    """NaN throughout if the matrix is singular, or nearly so."""
    roots = np.sqrt(np.abs(np.diag(information))) + 1e-150
    scale = np.outer(roots, roots)
    try:
        inverse = linalg.cho_solve(linalg.cho_factor(information / scale), np.eye(len(roots)))
    except linalg.LinAlgError:
        return np.full(information.shape, np.nan)
    is_regular = np.diag(inverse).max(initial=0) < LARGEST_INFLATION
    return inverse / scale if is_regular else np.full(information.shape, np.nan)


def _cross_products(scores: Floats, weights: Floats) -> Floats:
    parts = (scores[cases] * np.sqrt(weights[cases, None]) for cases in slices(len(scores), CASES_AT_A_TIME))
    return np.asarray(sum(part.T @ part for part in parts))


def _observed_information(items: Items, prevalence: float, sample: Sample, random: Floats) -> _Information:
    grid = grid_for(items)
    probabilities, below = items.curves(grid.theta)
    tables = _tables(items, grid, probabilities, below)
    n_cells = tables.first_cell[-1]
    n_parameters = n_cells + (prevalence > 0)
    codes = sample.scales[0].codes
    typical = 1 - random

    scores = np.zeros((len(codes), n_parameters))
    hessian = np.zeros((n_parameters, n_parameters))
    counts = np.zeros(tables.log_probabilities.shape)
    for cases in slices(len(codes), CASES_AT_A_TIME):
        checkpoint()
        answers = np.require(codes[cases], requirements=["C", "W"])
        nodes, windows = _score_cases(answers, typical[cases], np.log(grid.weights), *tables, scores[cases])
        nodes *= sample.weights[cases, None]
        add_item = partial(_add_item_pairs, answers, nodes, windows, *tables, counts, hessian)
        in_threads(add_item, range(len(items)))  # each item writes only its own rows

    if prevalence > 0:
        hessian[-1] = -(sample.weights @ scores) / (1 - prevalence)
        scores[:, -1] = random / prevalence - typical / (1 - prevalence)
    hessian += hessian.T
    counts_by_item = np.zeros(probabilities.shape)
    counts_by_item[items.offered] = counts
    blocks = _within_items(counts_by_item, probabilities, below, grid)
    for block, first, n_categories in zip(blocks, tables.first_cell, items.n_categories):
        cells = slice(first, first + n_categories)
        hessian[cells, cells] = block[:n_categories, :n_categories]
    return _Information(_cross_products(scores, sample.weights) - hessian, scores, counts.sum(axis=1))


def _tables(items: Items, grid: Grid, probabilities: Floats, below: Floats) -> _Tables:
    lower = below[:, :-1]
    upper = below[:, 1:]
    gaps = np.diff(items.thresholds, prepend=np.nan, append=np.nan)
    squeeze = np.nan_to_num(1 / np.expm1(gaps))[..., None]
    derivatives = np.stack([grid.theta * (upper + lower - 1), -lower - squeeze, 1 - upper + squeeze], axis=2)

    first_cell = np.r_[0, items.n_categories.cumsum()]
    item, category = items.offered.nonzero()
    places = np.column_stack([0 * category, category, np.minimum(category + 1, items.n_categories[item] - 1)])
    log_probabilities = np.log(np.maximum(probabilities[items.offered], 1e-300))
    derivatives = np.ascontiguousarray(derivatives[items.offered])
    return _Tables(first_cell, log_probabilities, derivatives, first_cell[item, None] + places)


@kernel
def _score_cases(
    codes: Codes,
    typical: Floats,
    log_prior: Floats,
    first_cell: Ints,
    log_probabilities: Floats,
    derivatives: Floats,
    coefficients: Ints,
    scores: Floats,
) -> tuple[Floats, Ints]:
    """Fill `scores`. Returns each case's probability of being typical at each node, and the nodes where it is not 0."""
    n_nodes = len(log_prior)
    nodes = np.zeros((len(codes), n_nodes))
    windows = np.empty((len(codes), 2), np.uint64)  # unsigned, so that the loops over them vectorise
    logs = np.empty(n_nodes)
    for case in range(len(codes)):
        for q in range(n_nodes):
            logs[q] = log_prior[q]
        for item in range(codes.shape[1]):
            if codes[case, item] != MISSING:
                cell = first_cell[item] + codes[case, item]
                for q in range(n_nodes):
                    logs[q] += log_probabilities[cell, q]
        peak = logs[0]
        for q in range(n_nodes):
            peak = max(peak, logs[q])

        low = n_nodes
        high = 0
        total = 0.0
        for q in range(n_nodes):
            if logs[q] - peak > NEGLIGIBLE_LOG_POSTERIOR:
                nodes[case, q] = np.exp(logs[q] - peak)
                total += nodes[case, q]
                low = min(low, q)
                high = q + 1
        windows[case, 0] = low - low % NODES_AT_A_TIME
        windows[case, 1] = min(high + -high % NODES_AT_A_TIME, n_nodes)
        for q in range(n_nodes):
            nodes[case, q] *= typical[case] / total

        for item in range(codes.shape[1]):
            if codes[case, item] != MISSING:
                cell = first_cell[item] + codes[case, item]
                for kind in range(3):
                    score = 0.0
                    for node in range(windows[case, 0], windows[case, 1]):
                        score += nodes[case, node] * derivatives[cell, kind, node]
                    scores[case, coefficients[cell, kind]] += score
    return nodes, windows


@kernel
def _add_item_pairs(
    codes: Codes,
    nodes: Floats,
    windows: Ints,
    first_cell: Ints,
    log_probabilities: Floats,
    derivatives: Floats,
    coefficients: Ints,
    counts: Floats,
    hessian: Floats,
    item: int,
) -> None:
    """Add one item's expected counts, and the products of its scores with those of the items before it.

    At a node a product depends on the two answers alone. So the pairs of answers are counted first, and no
    person's scores are ever multiplied.
    """
    first = first_cell[item]
    n_nodes = nodes.shape[1]
    pairs = np.zeros((first_cell[item + 1] - first, first_cell[item + 1], n_nodes))
    for case in range(len(codes)):
        answer = codes[case, item]
        if answer == MISSING:
            continue
        for other in range(item + 1):
            if codes[case, other] != MISSING:
                other_cell = first_cell[other] + codes[case, other]
                for node in range(windows[case, 0], windows[case, 1]):
                    pairs[answer, other_cell, node] += nodes[case, node]

    for category in range(len(pairs)):
        cell = first + category
        for q in range(n_nodes):
            counts[cell, q] += pairs[category, cell, q]
        for other_cell in range(first):
            for kind in range(3):
                for other_kind in range(3):
                    product = 0.0
                    for q in range(n_nodes):
                        product += (
                            pairs[category, other_cell, q]
                            * derivatives[cell, kind, q]
                            * derivatives[other_cell, other_kind, q]
                        )
                    hessian[coefficients[cell, kind], coefficients[other_cell, other_kind]] += product


def _within_items(counts: Floats, probabilities: Floats, below: Floats, grid: Grid) -> Floats:
    """Sum of counts * P'' / P: an item's answer occurs once in a likelihood, so it has no score product."""
    at_most = below[:, 1:-1]
    per_probability = counts / np.maximum(probabilities, 1e-300)
    bend = -np.diff(per_probability, axis=1) * at_most * (1 - at_most) * (1 - 2 * at_most)
    n_items, width, _ = counts.shape
    steps = np.arange(1, width)
    blocks = np.zeros((n_items, width, width))
    blocks[:, 0, 0] = bend.sum(axis=1) @ grid.theta**2
    blocks[:, 0, steps] = blocks[:, steps, 0] = -bend @ grid.theta
    blocks[:, steps, steps] = bend.sum(axis=2)
    return blocks


def _free_moves(items: Items, prevalence: float, counts: Floats) -> tuple[sparse.csr_array, Bools]:
    """A 0/1 matrix from free directions to parameters, and which parameters have such a direction."""
    direction: list[int] = []
    n_directions = 0
    for slope, item_counts in zip(items.slopes, np.split(counts, items.n_categories.cumsum()[:-1])):
        used = item_counts > FEWEST_ANSWERS
        n_used = used.sum()
        used_below = used.cumsum()[:-1]
        has_free_slope = int(n_used > 1 and abs(slope) < STEEPEST_SLOPE)
        direction.append(n_directions if has_free_slope else -1)
        is_inner = (used_below > 0) & (used_below < n_used)
        direction += np.where(is_inner, n_directions + has_free_slope + used_below - 1, -1).tolist()
        n_directions += has_free_slope + max(n_used - 1, 0)
    if prevalence > 0:
        direction.append(n_directions)
        n_directions += 1
    interior = np.array(direction) >= 0
    places = np.flatnonzero(interior), np.array(direction)[interior]
    return sparse.csr_array((np.ones(interior.sum()), places), (len(direction), n_directions)), interior
