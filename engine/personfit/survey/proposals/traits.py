"""What the correlations of people who vary their answers say of a block: its traits, its keys, or that it is a test."""

from collections.abc import Sequence

import numpy as np

from personfit.arrays import MISSING, Bools, Codes, Floats, Ints, evenly
from personfit.survey.column import Answer, Column, plain
from personfit.survey.structure import correlations, factor_loadings, leading_eigenpairs, varimax

JUDGED_ROWS = 6000  # of the file
SAMPLED_ROWS = 1500  # of those among them who answered a block
FEWEST_IN_TRAIT = 4  # items
MOST_TRAITS = 30
SAME_TRAIT = 0.55  # the correlation above which two are one
ENOUGH_PAIRS = 30  # persons who answered both items
FEWEST_IN_TEST = 6


def judged_rows(columns: Sequence[Column], n_rows: int) -> Ints:
    """A sample of the rows, without the straight lines through all these columns."""
    rows = evenly(np.arange(n_rows), JUDGED_ROWS)
    numbers: dict[Answer, int] = {"": MISSING}
    given = []
    for column in (column for column in columns if len(column.cells) < JUDGED_ROWS):
        cells = [numbers.setdefault(plain(answer), len(numbers)) for answer in column.answers]
        given.append(np.array([*cells, MISSING], np.int32)[column.index[rows]])
    return rows[_not_in_lines(np.column_stack(given))] if given else rows


def varied_sample(codes: Codes) -> Codes:
    """Some of the rows that answered this block, without its surplus straight lines."""
    has_answers = (codes != MISSING).any(axis=1)
    sample = evenly(codes[has_answers], SAMPLED_ROWS) if has_answers.any() else codes
    return sample[_not_in_lines(sample)]


def _not_in_lines(codes: np.ndarray) -> Bools:
    """The rows that are no surplus straight lines.

    Honest people at the floor of a scale give one answer throughout too, but then many others nearly do. Leaving them
    all out would make the items disagree, so up to twice as many lines stay as there are rows one step from them.
    """
    answered = (codes != MISSING).sum(axis=1)
    common = np.argsort(np.bincount(codes[codes != MISSING], minlength=1))[-12:]
    times = np.stack([np.count_nonzero(codes == answer, axis=1) for answer in common], axis=1)
    steps = (answered - times.max(axis=1)) // np.maximum(answered / 10, 1)
    favourites = np.where(answered > 2, times.argmax(axis=1), MISSING)
    kept = np.ones(len(codes), bool)
    for favours_it in favourites == np.arange(len(common))[:, None]:
        kept[np.flatnonzero(favours_it & (steps == 0))[2 * np.count_nonzero(favours_it & (steps == 1)) :]] = False
    return kept if kept.sum() > 2 else np.ones(len(codes), bool)


def reversed_items(codes: Codes) -> Bools:
    """Those that load against most of the others. A weak item takes its side too, or its key would bound it wrongly."""
    matrix, n = _steady_correlations(codes)
    loadings = factor_loadings(matrix, 1)[:, 0]
    loadings *= np.sign(np.sign(loadings).sum() or loadings.sum())
    return (loadings < 0) & (loadings.min() < -max(0.2, 3 / np.sqrt(n)))


def trait_clusters(codes: Codes) -> list[Ints]:
    """The items of each distinct trait in a block; one list if it holds a single trait or the data cannot tell."""
    n_items = codes.shape[1]
    if n_items < 2 * FEWEST_IN_TRAIT + 2:
        return [np.arange(n_items)]
    matrix, n = _steady_correlations(codes)
    values = leading_eigenpairs(matrix, min(n_items // FEWEST_IN_TRAIT, MOST_TRAITS))[0]
    n_factors = np.count_nonzero(values > 0.05 + (1 + np.sqrt(n_items / n)) ** 2)  # the most that noise gives
    if n_factors < 2:
        return [np.arange(n_items)]
    loadings = varimax(factor_loadings(matrix, int(n_factors)))
    home = np.abs(loadings).argmax(axis=1)
    # Clusters x items: 1 for a member, -1 for a reversed one.
    keys = (home == np.unique(home)[:, None]) * np.sign(loadings[np.arange(n_items), home])
    np.fill_diagonal(matrix, 0)
    while len(keys) > 1:
        sizes = np.abs(keys).sum(axis=1)
        means = keys @ matrix @ keys.T / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
        within = np.sqrt(np.maximum(np.diag(means), 0.02))
        closeness = np.abs(means) / np.outer(within, within) - 9 * np.eye(len(keys))
        if sizes.min() >= FEWEST_IN_TRAIT and closeness.max() <= SAME_TRAIT:
            break
        first = sizes.argmin() if sizes.min() < FEWEST_IN_TRAIT else closeness.max(axis=1).argmax()
        second = closeness[first].argmax()
        keys[second] += keys[first] * (np.sign(means[first, second]) or 1)
        keys = np.delete(keys, first, axis=0)
    home = np.abs(keys).argmax(axis=0)
    return sorted((np.flatnonzero(home == cluster) for cluster in np.unique(home)), key=min)


def _steady_correlations(codes: Codes) -> tuple[Floats, float]:
    """With the number of persons that they are worth. A pair that few answered leans on what one trait would give."""
    codes = varied_sample(codes)
    matrix = correlations(codes)
    answered = (codes != MISSING).astype(np.float32)
    pairs = answered.T @ answered
    trust = np.minimum(pairs / min(ENOUGH_PAIRS, len(codes)), 1)
    steady = matrix
    if trust.min() < 1:
        loadings = np.full(len(matrix), 0.3)
        for _ in range(8):
            steady = trust * matrix + (1 - trust) * np.outer(loadings, loadings)
            loadings = factor_loadings(steady, 1)[:, 0]
        np.fill_diagonal(steady, 1)
    return steady, 1 / max(float(np.mean(trust**2 / np.maximum(pairs, 1))), 1 / len(codes))


def likely_key(codes: Codes, n_options: int) -> Ints | None:
    """Each item's right option, if the block is answered as a multiple-choice test and not as ratings.

    On a rating, those who stand highest favour an end of the scale. On a test they favour one option, wherever it is.
    """
    if codes.shape[1] < FEWEST_IN_TEST or n_options < 3:
        return None
    codes = varied_sample(codes)
    chosen = [codes == option for option in range(n_options)]
    answered = np.maximum((codes != MISSING).sum(axis=1), 1)
    key = np.argmax([option.sum(axis=0) for option in chosen], axis=0)
    for _ in range(3):
        right = codes == key
        others = (right.sum(axis=1, keepdims=True) - right) / answered[:, None]
        key = np.argmax([(option * (others - others.mean(axis=0))).sum(axis=0) for option in chosen], axis=0)
    shares = np.bincount(key, minlength=n_options) / len(key)
    if shares[1:-1].sum() < 0.15 or shares.max() > 0.6:
        return None

    def strength(scored: Codes) -> float:
        matrix, n = _steady_correlations(scored[:, : max(len(codes) // 4, FEWEST_IN_TEST)])  # or any key would fit
        return leading_eigenpairs(matrix, 1)[0][0] / (1 + np.sqrt(len(matrix) / n)) ** 2

    as_test = strength(np.where(codes == MISSING, MISSING, codes == key).astype(np.int8))
    return key if as_test > 1.2 * max(strength(codes), 1) else None
