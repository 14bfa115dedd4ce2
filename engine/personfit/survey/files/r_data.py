"""R's data files."""

import tempfile
from dataclasses import replace
from pathlib import Path

from personfit.errors import InputError, did_you_mean, listed
from personfit.survey.files.limits import check_size
from personfit.survey.settings import Settings
from personfit.survey.table import Table, table_of


def read_r(content: bytes, name: str, settings: Settings) -> Table:
    """The data frame that `sheet` names, or else the largest."""
    try:
        import pyreadr
    except ImportError as error:
        raise InputError(
            "Reading R data needs the `r` extra: install personfit[r], or save the data as CSV."
        ) from error
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data")
        path.write_bytes(content)
        try:
            frames = {key or "data": frame for key, frame in pyreadr.read_r(path).items()}
        except (pyreadr.PyreadrError, pyreadr.LibrdataError, UnicodeError) as error:
            raise InputError(
                f"'{name}' is damaged, or holds more than plain data frames. Save the answers from R as CSV."
            ) from error
    chosen = settings.sheet or max(frames, key=lambda key: frames[key].size, default="")
    if chosen not in frames:
        raise InputError(
            f"'{name}' has no data frame '{chosen}'; it has {listed(frames) or 'none'}.{did_you_mean(chosen, frames)}"
        )
    check_size(name, columns=frames[chosen].shape[1])
    return replace(table_of(frames[chosen], name), sheets=(chosen, *(key for key in frames if key != chosen)))
