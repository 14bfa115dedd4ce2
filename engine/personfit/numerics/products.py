"""The likelihood kernel and its reverse.

A table has one column for each (style, trait node). A pattern's likelihood at every column is the
product of a few table rows, so no exp or log runs in the loop over patterns. The reverse hands
posterior weight back to the same rows as expected counts.
"""

import numpy as np

from personfit.arrays import Floats, Ints
from personfit.numerics.runtime import kernel

TINY = 1e-100  # a product that falls below this is lifted by it, and the lifts are counted
LOG_TINY = float(np.log(TINY))
FLOOR = 1e-290
ROWS_BETWEEN_LIFTS = 12
TILE = 4096  # numbers worked on at a time: they fit the first-level cache, and BLAS keeps to one thread


@kernel
def multiply_rows(table: Floats, rows: Ints, products: Floats, lifts: Floats) -> None:
    """products[p] * TINY ** lifts[p] = the product of table[rows[p]]."""
    n_factors = rows.shape[1]
    n_columns = table.shape[1]
    column_lifts = np.zeros(n_columns)
    for p in range(len(rows)):
        first = rows[p, 0]
        second = rows[p, 1 % n_factors]
        if n_factors % 2:
            for c in range(n_columns):
                products[p, c] = table[first, c]
        else:
            for c in range(n_columns):
                products[p, c] = table[first, c] * table[second, c]
        for factor in range(2 - n_factors % 2, n_factors, 2):
            first = rows[p, factor]
            second = rows[p, factor + 1]
            for c in range(n_columns):
                products[p, c] *= table[first, c] * table[second, c]
            if n_factors > ROWS_BETWEEN_LIFTS and factor % ROWS_BETWEEN_LIFTS < 2:
                _lift(products[p], column_lifts)
        lifts[p] = _level(products[p], column_lifts) if n_factors > ROWS_BETWEEN_LIFTS else 0.0


@kernel
def _lift(product: Floats, lifts: Floats) -> None:
    """Column by column, because a node that trails by any margin can lead after later items."""
    for c in range(len(product)):
        low = product[c] < TINY
        product[c] *= 1 / TINY if low else 1.0
        lifts[c] += low


@kernel
def _level(product: Floats, lifts: Floats) -> float:
    """Bring all columns to one count of lifts, return it, and clear the counts."""
    _lift(product, lifts)
    fewest = np.inf
    for c in range(len(product)):
        if product[c] > 0 and lifts[c] < fewest:
            fewest = lifts[c]
    for c in range(len(product)):
        behind = lifts[c] - fewest
        product[c] *= 1.0 if behind <= 0 else TINY if behind == 1 else 0.0
        lifts[c] = 0.0
    return fewest if fewest < np.inf else 0.0


@kernel
def add_to_rows(amounts: Floats, weights: Floats, rows: Ints, counts: Floats) -> None:
    """The reverse of `multiply_rows`: counts[rows[p]] += weights[p] * amounts[p]."""
    for p in range(len(rows)):
        weight = weights[p]
        for factor in range(rows.shape[1]):
            row = rows[p, factor]
            for c in range(amounts.shape[1]):
                counts[row, c] += weight * amounts[p, c]


@kernel
def block_table(table: Floats, item_rows: Ints) -> Floats:
    """Allocated here, because numba aligns an array for vector loads and NumPy does not."""
    blocks = np.empty((len(item_rows), table.shape[1]))
    multiply_rows(table, item_rows, blocks, np.empty(len(item_rows)))
    return blocks


@kernel
def item_counts(block_counts: Floats, item_rows: Ints, n_rows: int) -> Floats:
    """The reverse of `block_table`."""
    counts = np.zeros((n_rows, block_counts.shape[1]))
    add_to_rows(block_counts, np.ones(len(item_rows)), item_rows, counts)
    return counts


@kernel
def integrate(table: Floats, rows: Ints, priors: Floats, integrals: Floats, lifts: Floats) -> None:
    """Each pattern's likelihood, summed over the trait under each prior.

    table (rows, styles * nodes), priors (priors, nodes) -> integrals (patterns, styles * priors).
    """
    n_priors, n_nodes = priors.shape
    tile = max(1, TILE // table.shape[1])
    products = np.empty((tile, table.shape[1]))
    for start in range(0, len(rows), tile):
        stop = min(start + tile, len(rows))
        multiply_rows(table, rows[start:stop], products, lifts[start:stop])
        by_node = products[: stop - start].reshape(-1, n_nodes)
        sums = integrals[start:stop].reshape(-1, n_priors)
        if n_priors > 1:
            np.dot(by_node, priors.T, sums)
            continue
        for p in range(len(sums)):
            total = 0.0
            for q in range(n_nodes):
                total += by_node[p, q] * priors[0, q]
            sums[p, 0] = total


@kernel
def distribute(table: Floats, rows: Ints, priors: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """The reverse of `integrate`, where `shares` is the posterior weight over the integral.

    Returns the expected count of each table cell, and the derivative in each of several priors' weights.
    """
    n_priors, n_nodes = priors.shape
    tile = max(1, TILE // table.shape[1])
    products = np.empty((tile, table.shape[1]))
    lifts = np.empty(tile)
    weights = np.zeros(tile)
    counts = np.zeros(table.shape)
    by_prior = np.zeros(priors.shape)
    # np.dot compiles much sooner when it is given its output.
    mixed_priors = np.empty((products.size // n_nodes, n_nodes))
    by_prior_here = np.empty(priors.shape)
    for start in range(0, len(rows), tile):
        stop = min(start + tile, len(rows))
        multiply_rows(table, rows[start:stop], products, lifts)
        by_node = products[: stop - start].reshape(-1, n_nodes)
        share = shares[start:stop].reshape(-1, n_priors)
        if n_priors > 1:
            np.dot(share.T, by_node, by_prior_here)
            for prior in range(n_priors):
                for q in range(n_nodes):
                    by_prior[prior, q] += by_prior_here[prior, q]
            np.dot(share, priors, mixed_priors[: len(share)])
            for p in range(len(share)):
                for q in range(n_nodes):
                    by_node[p, q] *= mixed_priors[p, q]
        elif shares.shape[1] > 1:
            for p in range(len(share)):
                weight = share[p, 0]
                for q in range(n_nodes):
                    by_node[p, q] *= weight
        for p in range(stop - start):
            weights[p] = share[p, 0] if shares.shape[1] == 1 else 1.0
        add_to_rows(products, weights, rows[start:stop], counts)
    if n_priors == 1:  # it is the same for everybody, so it can wait until now
        by_node = counts.reshape(-1, n_nodes)
        for row in range(len(by_node)):
            for q in range(n_nodes):
                by_node[row, q] *= priors[0, q]
    return counts, by_prior


@kernel
def join_scale(integrals: Floats, lifts: Floats, pattern_of: Ints, joint: Floats, depth: Floats) -> None:
    """Multiply one scale into each person's joint likelihood by cell, which is joint * TINY ** depth."""
    for person in range(len(joint)):
        pattern = pattern_of[person]
        total = 0.0
        for cell in range(joint.shape[1]):
            joint[person, cell] *= integrals[pattern, cell] + FLOOR
            total += joint[person, cell]
        depth[person] += lifts[pattern]
        while 0 < total < TINY**0.1:
            for cell in range(joint.shape[1]):
                joint[person, cell] /= TINY**0.1
            total /= TINY**0.1
            depth[person] += 0.1


@kernel
def normalise(joint: Floats, depth: Floats) -> None:
    """In place: `joint` becomes the posterior over cells, and `depth` the log-likelihood."""
    for person in range(len(joint)):
        total = 0.0
        for cell in range(joint.shape[1]):
            total += joint[person, cell]
        for cell in range(joint.shape[1]):
            joint[person, cell] /= total
        depth[person] = depth[person] * LOG_TINY + np.log(total)


@kernel
def split_scale(integrals: Floats, pattern_of: Ints, joint: Floats, weights: Floats) -> Floats:
    """The reverse of `join_scale`: each pattern's posterior weight by cell, over its integral."""
    shares = np.zeros(integrals.shape)
    for person in range(len(joint)):
        pattern = pattern_of[person]
        weight = weights[person]
        for cell in range(joint.shape[1]):
            shares[pattern, cell] += weight * joint[person, cell]
    for pattern in range(len(shares)):
        for cell in range(integrals.shape[1]):
            shares[pattern, cell] /= integrals[pattern, cell] + FLOOR
    return shares


@kernel
def add_pseudo_counts(table: Floats, node_weights: Floats, pseudo_count: float, counts: Floats) -> float:
    """Add imagined answers in every category, by persons of the middle style; return their log-likelihood."""
    first = (table.shape[1] - len(node_weights)) // 2
    log_likelihood = 0.0
    for row in range(len(table) - 1):
        for q in range(len(node_weights)):
            if table[row, first + q] > 0:
                counts[row, first + q] += pseudo_count * node_weights[q]
                log_likelihood += pseudo_count * node_weights[q] * np.log(table[row, first + q])
    return log_likelihood


@kernel
def mix(typical: Floats, careless: Floats, log_prior_odds: float, weights: Floats) -> tuple[float, Floats]:
    """The weighted sum of log(typical likelihood + odds * careless likelihood), and each case's posterior."""
    total = 0.0
    posterior = np.empty(len(weights))
    for case in range(len(weights)):
        log_odds = log_prior_odds + careless[case] - typical[case]
        lesser = np.exp(-abs(log_odds))
        posterior[case] = (1.0 if log_odds > 0 else lesser) / (1 + lesser)
        total += weights[case] * (typical[case] + max(log_odds, 0.0) + np.log(1 + lesser))
    return total, posterior
