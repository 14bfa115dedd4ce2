"""What the items' correlations say about a scale: repeated items, factors, and items recoded already."""

import numpy as np

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints

ROWS_AT_A_TIME = 20_000
NEAR_DUPLICATE = 0.88
DUPLICATE_MARGIN = 0.15
MANY_ITEMS = 400  # beyond these, finding every eigenvalue takes too long
SECOND_TRAIT = 0.07  # the typical residual correlation that a second factor would explain


def covariances(values: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Covariances and correlations over the persons who have both values; 0 where there are none."""
    sums = np.zeros((4, values.shape[1], values.shape[1]))
    for start in range(0, len(values), ROWS_AT_A_TIME):
        rows = slice(start, start + ROWS_AT_A_TIME)
        known = np.isfinite(values[rows])
        answered = known.astype(float)
        given = np.where(known, values[rows], 0.0).astype(float)
        weighted = answered if weights is None else answered * weights[rows, None]
        scaled = given if weights is None else given * weights[rows, None]
        sums += [weighted.T @ answered, scaled.T @ answered, (scaled * given).T @ answered, scaled.T @ given]
    means, squares, products = sums[1:] / np.maximum(sums[0], 1e-12)
    spreads = np.sqrt(np.maximum(squares - means**2, 0))
    matrix = products - means * means.T
    return matrix, np.divide(matrix, spreads * spreads.T, out=np.zeros(matrix.shape), where=spreads * spreads.T > 1e-6)


def correlations(codes: Codes) -> Floats:
    """(items, items), over the answers that are not missing."""
    return covariances(np.where(codes == MISSING, np.float32(np.nan), codes))[1]


def near_duplicates(matrix: Floats) -> list[tuple[int, int]]:
    """Pairs that agree almost perfectly, and far better than with the items that are no copy of them."""
    strength = np.abs(matrix) * (1 - np.eye(len(matrix)))
    rivals = np.where(strength < NEAR_DUPLICATE, strength, 0).max(axis=1)
    rivals[rivals == 0] = 1
    stands_out = (strength >= NEAR_DUPLICATE) & (strength >= np.maximum.outer(rivals, rivals) + DUPLICATE_MARGIN)
    return [(first, second) for first, second in np.argwhere(np.triu(stands_out)).tolist()]


def most_varied(codes: Codes, n_categories: Ints) -> Bools:
    """The quarter who vary their answers most, of those who do not nearly always give the same one."""
    places = np.where(codes == MISSING, np.nan, codes / (n_categories - 1).astype(np.float32))
    answered = np.maximum((codes != MISSING).sum(axis=1), 1)
    spread = np.nansum(places**2, axis=1) / answered - (np.nansum(places, axis=1) / answered) ** 2
    varied = np.max([(codes == k).sum(axis=1) for k in range(n_categories.max())], axis=0) < 0.85 * answered
    return varied & (spread >= np.quantile(spread[varied], 0.75) - 1e-6) if varied.any() else varied


def already_reversed(codes: Codes, reverse: Bools, varied: Bools) -> bool:
    """Whether items declared as reversed agree with the rest, even among people who vary their answers.

    Careless people make any items agree, but they are not among these. Choosing varied people brings
    about some disagreement by itself, so the limit lies below zero.
    """
    across = np.not_equal.outer(reverse, reverse)
    if not across.any() or varied.sum() < 10:
        return False
    return bool(correlations(codes)[across].mean() > 0.1 and correlations(codes[varied])[across].mean() > -0.15)


def leading_eigenpairs(matrix: Floats, n: int) -> tuple[Floats, Floats]:
    """The `n` largest eigenvalues of a symmetric matrix, falling, and their vectors as columns."""
    if len(matrix) <= MANY_ITEMS:
        values, vectors = np.linalg.eigh(matrix)
    else:
        from scipy.sparse.linalg import eigsh  # slow to load, and seldom needed

        values, vectors = eigsh(matrix, n, which="LA", v0=np.random.default_rng(0).random(len(matrix)), tol=1e-3)
    return values[::-1][:n], vectors[:, ::-1][:, :n]


def factor_loadings(matrix: Floats, n_factors: int) -> Floats:
    """(items, factors) by principal axes."""
    reduced = matrix.copy()
    np.fill_diagonal(reduced, np.abs(matrix - np.diag(np.diag(matrix))).max(axis=1))
    for _ in range(8 if len(matrix) < 100 else 1):
        values, vectors = leading_eigenpairs(reduced, n_factors)
        loadings = vectors * np.sqrt(np.maximum(values, 0))
        np.fill_diagonal(reduced, np.minimum((loadings**2).sum(axis=1), 1))
    return loadings


def second_trait(matrix: Floats, n: float, strength: float = SECOND_TRAIT) -> Bools | None:
    """The items of one side, where a second factor splits the scale by more than sampling would."""
    if len(matrix) < 5:
        return None
    first, second = factor_loadings(matrix, 2).T
    side = second * np.where(first < 0, -1, 1) > 0
    chance = 2.5 / np.sqrt(max(n, 1) * len(matrix))
    return side if np.mean(second**2) > strength + chance and 1 < side.sum() < len(side) - 1 else None


def varimax(loadings: Floats) -> Floats:
    """With Kaiser's normalisation."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True) + 1e-12
    unit = loadings / lengths
    rotation = np.eye(loadings.shape[1])
    for _ in range(500):
        rotated = unit @ rotation
        left, _, right = np.linalg.svd(unit.T @ (rotated**3 - rotated * np.mean(rotated**2, axis=0)))
        before = rotation
        rotation = left @ right
        if np.abs(rotation - before).max() < 1e-7:
            break
    return unit @ rotation * lengths
