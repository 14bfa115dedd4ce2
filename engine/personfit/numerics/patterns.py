"""A scale's distinct answer patterns, indexed for the product kernels."""

from dataclasses import dataclass
from math import log

import numpy as np

from personfit.arrays import MISSING, Codes, Floats, Ints
from personfit.numerics.runtime import kernel

# A block's table should stay in the processor's cache, and be reused by several patterns a row.
MOST_BLOCK_ROWS = 256
PATTERNS_PER_BLOCK_ROW = 6


@dataclass(frozen=True)
class Patterns:
    """Items are grouped into blocks, so that a pattern's likelihood is a product of few table rows."""

    codes: Codes  # (patterns, items)
    n_categories: Ints  # (items,)
    item_rows: Ints  # (block rows, block size): the rows of the item table that make up each block row
    block_rows: Ints  # (patterns, blocks): the block rows that make up each pattern

    def __len__(self) -> int:
        return len(self.codes)

    def summed(self, table: Floats) -> Floats:
        """For each pattern, the sum over its answers of an (items, categories) table."""
        return _sum_rows(_sum_rows(np.append(table, 0.0), self.item_rows), self.block_rows)

    def category_counts(self, weights: Floats) -> Floats:
        """(items, categories): the weight of the patterns that chose each."""
        by_block = _count_rows(weights, self.block_rows, len(self.item_rows))
        n_rows = len(self.n_categories) * self.n_categories.max() + 1
        return _count_rows(by_block, self.item_rows, n_rows)[:-1].reshape(len(self.n_categories), -1)

    def commonness(self, weights: Floats) -> Floats:
        """The sum over a pattern's answers of the log of how often each was given."""
        return self.summed(np.log1p(self.category_counts(weights)))


def collapse(codes: Codes, n_categories: Ints) -> tuple[Patterns, Ints]:
    """The distinct patterns in sorted order, whatever the order of the rows, and each row's pattern."""
    codes = np.require(codes, np.int8, ["C", "W"])
    width = int(n_categories.max())
    first, pattern_of = distinct_rows(_packed(codes, width.bit_length()))
    patterns = codes[first]
    affordable = min(MOST_BLOCK_ROWS, len(patterns) / PATTERNS_PER_BLOCK_ROW)
    size = max(1, int(log(max(affordable, 1), width) + 1e-9))
    n_blocks = -(-codes.shape[1] // size)
    item_rows, block_rows = _blocks(patterns, width, n_blocks)
    return Patterns(patterns, n_categories, item_rows, block_rows), pattern_of


def distinct_rows(keys: Ints) -> tuple[Ints, Ints]:
    """For (columns, rows) keys: one row for each distinct key, in sorted order, and each row's rank."""
    order = np.argsort(keys[0]) if len(keys) == 1 else np.lexsort(keys[::-1])
    ranked = keys[:, order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (ranked[:, 1:] != ranked[:, :-1]).any(axis=0)
    rank = np.empty(len(order), np.intp)
    rank[order] = np.cumsum(is_new) - 1
    return order[is_new], rank


@kernel
def _packed(codes: Codes, bits: int) -> Ints:
    """Each row as a few integers, which sort far faster than rows do."""
    n_rows, n_items = codes.shape
    per_word = 63 // bits
    words = np.empty((-(-n_items // per_word), n_rows), np.int64)
    for row in range(n_rows):
        for word in range(len(words)):
            key = 0
            for item in range(word * per_word, min((word + 1) * per_word, n_items)):
                key = (key << bits) | (int(codes[row, item]) - MISSING)
            words[word, row] = key
    return words


@kernel
def _blocks(patterns: Codes, width: int, n_blocks: int) -> tuple[Ints, Ints]:
    """Number the answer combinations that occur in each block. The item table's last row is all ones."""
    n_patterns, n_items = patterns.shape
    size = -(-n_items // n_blocks)
    combinations = (width + 1) ** size
    item_rows = np.full((n_blocks * min(n_patterns, combinations), size), n_items * width, np.uint32)
    block_rows = np.empty((n_patterns, n_blocks), np.uint32)
    row_of = np.full((n_blocks, combinations), -1, np.int32)
    n_rows = 0
    for pattern in range(n_patterns):
        for block in range(n_blocks):
            start = block * size
            stop = min((block + 1) * size, n_items)
            combination = 0
            for item in range(start, stop):
                combination = combination * (width + 1) + int(patterns[pattern, item]) - MISSING
            if row_of[block, combination] < 0:
                row_of[block, combination] = n_rows
                for item in range(start, stop):
                    if patterns[pattern, item] != MISSING:
                        item_rows[n_rows, item - start] = item * width + int(patterns[pattern, item])
                n_rows += 1
            block_rows[pattern, block] = row_of[block, combination]
    return item_rows[:n_rows], block_rows


@kernel
def _sum_rows(values: Floats, rows: Ints) -> Floats:
    sums = np.zeros(len(rows))
    for at in range(len(rows)):
        for row in rows[at]:
            sums[at] += values[row]
    return sums


@kernel
def _count_rows(weights: Floats, rows: Ints, n_rows: int) -> Floats:
    """The reverse of `_sum_rows`."""
    counts = np.zeros(n_rows)
    for at in range(len(rows)):
        for row in rows[at]:
            counts[row] += weights[at]
    return counts
