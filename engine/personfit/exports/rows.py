"""Columns joined into rows of text, a part at a time, so that memory does not grow with the file."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from personfit.numerics.runtime import in_threads, slices, thread_count

TEXT = pa.large_string()
CELLS_AT_A_TIME = 500_000


def rendered(render: Callable[[slice], pa.Array], n_rows: int, n_columns: int) -> Iterator[pa.Buffer]:
    """The bytes of all rows in order, where `render` gives a text for each row of a part."""
    parts = slices(n_rows, CELLS_AT_A_TIME // n_columns) if n_rows and n_columns else ()
    for wave in slices(len(parts), thread_count()):
        for texts in in_threads(render, parts[wave]):
            _, offsets, characters = texts.buffers()
            yield characters[: np.frombuffer(offsets, np.int64)[len(texts)]]


def joined(*parts: pa.Array | str, separator: str = "", blank: str | None = None) -> pa.Array:
    """Each row's parts as one text. A null part is written as `blank`; without one, it makes the row null."""
    texts = [pa.scalar(part, TEXT) if isinstance(part, str) else _as_text(part) for part in (*parts, separator)]
    if blank is None:
        return pc.binary_join_element_wise(*texts)
    return pc.binary_join_element_wise(*texts, null_handling="replace", null_replacement=blank)


def _as_text(values: pa.Array) -> pa.Array:
    # Arrow writes a whole float of ten digits with an exponent, and integers sooner than floats.
    if pa.types.is_floating(values.type) and pc.all(pc.equal(pc.trunc(values), values)).as_py():
        values = values.cast(pa.int64())
    return values.cast(TEXT)
