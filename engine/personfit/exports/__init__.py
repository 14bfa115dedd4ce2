"""The original file with verdicts, and the cleaned file, in the formats that analysts use."""

from collections.abc import Callable

from personfit.exports.delimited import to_csv
from personfit.exports.excel import fits_excel, to_excel
from personfit.exports.parquet import to_parquet
from personfit.exports.sheet import Sheet, annotated, cleaned
from personfit.exports.spss import to_spss

__all__ = ["FORMATS", "Sheet", "annotated", "cleaned", "fits_excel", "to_csv"]

FORMATS: dict[str, Callable[[Sheet], bytes]] = {"csv": to_csv, "xlsx": to_excel, "sav": to_spss, "parquet": to_parquet}
