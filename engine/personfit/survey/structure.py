"""What the items' correlations say about a scale: repeated items, and a second trait."""

import numpy as np

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints

NEAR_DUPLICATE, DUPLICATE_MARGIN = 0.88, 0.15
SECOND_TRAIT = 0.07  # the typical residual correlation that a second factor would explain


def correlations(codes: Codes, weights: Floats | None = None) -> Floats:
    """Pearson correlations over the persons who answered both items; 0 where there is none."""
    answered = (codes != MISSING).astype(float)
    values = codes * answered
    weighted = answered if weights is None else answered * weights[:, None]
    pairs = np.maximum(weighted.T @ answered, 1e-12)
    means, squares = (values * weighted).T @ answered / pairs, (values**2 * weighted).T @ answered / pairs
    spreads = np.sqrt(np.maximum(squares - means**2, 0))
    covariances = (values * weighted).T @ values / pairs - means * means.T
    return np.divide(covariances, spreads * spreads.T, out=np.zeros(pairs.shape), where=spreads * spreads.T > 1e-6)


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


def factor_loadings(matrix: Floats, n_factors: int) -> Floats:
    """(items, factors) by principal axes."""
    reduced = matrix.copy()
    np.fill_diagonal(reduced, np.abs(matrix - np.diag(np.diag(matrix))).max(axis=1))
    for _ in range(8 if len(matrix) < 100 else 1):
        values, vectors = np.linalg.eigh(reduced)
        loadings = (vectors[:, -n_factors:] * np.sqrt(np.maximum(values[-n_factors:], 0)))[:, ::-1]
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
