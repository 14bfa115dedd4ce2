"""The original file with verdicts, and the cleaned file, in the formats that analysts use."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from personfit.errors import InputError
from personfit.exports import excel, spss
from personfit.exports.delimited import write_csv
from personfit.exports.parquet import write_parquet
from personfit.exports.sheet import Sheet, annotated, cleaned
from personfit.survey.table import Table

__all__ = ["FORMATS", "Format", "Sheet", "annotated", "cleaned", "to_csv"]


@dataclass(frozen=True)
class Format:
    name: str
    write: Callable[[Sheet, BinaryIO], None]
    obstacle: Callable[[Table], str] = lambda table: ""  # why the format cannot hold a table; "" if it can

    def __call__(self, sheet: Sheet) -> bytes:
        """The whole file, for a download."""
        file = io.BytesIO()
        try:
            self.write(sheet, file)
        except OSError as error:
            raise InputError(
                f"The {self.name} file could not be written: {error.strerror}. Free some space."
            ) from error
        return file.getvalue()


FORMATS = {
    "csv": Format("CSV", write_csv),
    "xlsx": Format("Excel", excel.write_excel, excel.obstacle),
    "sav": Format("SPSS", spss.write_spss, spss.obstacle),
    "parquet": Format("Parquet", write_parquet),
}
to_csv = FORMATS["csv"]
