"""Which reader a file needs. Its first bytes decide, since exports often carry the wrong extension."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from personfit.errors import InputError
from personfit.survey.files.limits import check_size
from personfit.survey.files.long import widened
from personfit.survey.settings import Settings
from personfit.survey.table import Table

EXTENSIONS = (
    "csv",
    "tsv",
    "txt",
    "dat",
    "xlsx",
    "xlsm",
    "xls",
    "ods",
    "sav",
    "zsav",
    "dta",
    "parquet",
    "rda",
    "rdata",
    "rds",
)
BY_SIGNATURE = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "workbook.read_workbook",
    (b"$FL2", b"$FL3"): "typed.read_spss",
    (b"PAR1",): "typed.read_parquet",
    (b"<stata_dta>",): "typed.read_stata",
}
BY_EXTENSION = {".dta": "typed.read_stata", **dict.fromkeys([".rda", ".rdata", ".rds"], "typed.read_r")}
OTHER_KINDS = (
    b"%PDF",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"\x1f\x8b",
    b"<!DOCTYPE",
    b"<html",
    b"<?xml",
    b"{\\rtf",
    b'{"',
    b"[{",
    b"{\n",
    b"[\n",
)


def load_table(content: bytes, name: str, settings: Settings) -> Table:
    check_size(name, n_bytes=len(content))
    if not content.strip():
        raise InputError(f"'{name}' is empty. Export the answers again.")
    table = widened(_reader(content, name)(content, name, settings), settings)
    check_size(name, rows=len(table))
    if not len(table):
        raise InputError(f"'{name}' has no rows of answers. It needs a row for each respondent.")
    return table


def _reader(content: bytes, name: str) -> Callable[[bytes, str, Settings], Table]:
    signed = next((reader for starts, reader in BY_SIGNATURE.items() if content.startswith(starts)), None)
    reader = signed or BY_EXTENSION.get(Path(name).suffix.lower())
    if Path(name).suffix.lower() == ".toml" or b'"personfit calibration"' in content[:60]:
        raise InputError(
            f"'{name}' holds settings or a calibration, not answers. Open the data file first, then load this one "
            "under Settings; on the command line, pass it with --settings or --calibration."
        )
    if reader is None and content.startswith(OTHER_KINDS):
        raise InputError(
            f"'{name}' is not a table of answers. Use one of these kinds of file: {', '.join(EXTENSIONS)}."
        )
    # Imported on demand: each format's library takes a while to load.
    module, function = (reader or "delimited.read_delimited").split(".")
    return getattr(import_module(f"{__package__}.{module}"), function)
