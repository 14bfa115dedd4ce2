"""Which reader a file needs. Its content decides, since exports often carry the wrong extension."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import PurePath

import pyarrow as pa

from personfit.errors import InputError
from personfit.survey.files import archives
from personfit.survey.files.batches import Batch, batches_in, stacked
from personfit.survey.files.limits import check_size
from personfit.survey.files.long import widened
from personfit.survey.settings import Settings
from personfit.survey.table import Table

SIGNED_BYTES = 1024
MOST_WRAPPINGS = 3  # as a zipped, compressed R file has


@dataclass(frozen=True)
class Kind:
    """A kind of file, known by a pattern at its start or, in a zip archive, by a pattern for a member's name."""

    name: str
    start: bytes = b""
    member: str = ""
    reader: str = ""  # as module.function, imported on demand: each format's library takes a while to load
    library: str = ""  # where that is not always installed
    extensions: tuple[str, ...] = ()
    advice: str = ""  # for a kind that has no reader


TEXT = Kind("CSV", reader="delimited.read_delimited", extensions=(".csv", ".tsv", ".tab", ".txt", ".dat"))
OLD_STATA = Kind("Stata", reader="labelled.read_stata", extensions=(".dta",))
R_DATA = Kind(
    "R data",
    rb"RD[XAB][23]\n|X\n\0\0\0",
    reader="r_data.read_r",
    library="pyreadr",
    extensions=(".rda", ".rdata", ".rds"),
)
READABLE = (
    TEXT,
    Kind(
        "Excel",
        rb"\xd0\xcf\x11\xe0",
        r"xl/workbook\.(xml|bin)",
        "workbook.read_workbook",
        extensions=(".xlsx", ".xlsm", ".xlsb", ".xls"),
    ),
    Kind("ODS", member=r"content\.xml", reader="workbook.read_workbook", extensions=(".ods",)),
    Kind("SPSS", rb"\$FL[23]", reader="labelled.read_spss", extensions=(".sav", ".zsav")),
    Kind("SPSS", rb".{40}ASCII SPSS PORT FILE", reader="labelled.read_portable", extensions=(".por",)),
    Kind("Stata", rb"<stata_dta>", reader="labelled.read_stata"),
    OLD_STATA,
    Kind("SAS", rb"\0{12}\xc2\xea\x81\x60", reader="labelled.read_sas", extensions=(".sas7bdat",)),
    Kind("SAS", rb"HEADER RECORD\*{7}LIB", reader="labelled.read_sas_transport", extensions=(".xpt",)),
    Kind("jamovi", member=r"xdata\.json", reader="jamovi.read_jamovi", extensions=(".omv",)),
    Kind("JASP", member=r"internal\.sqlite", reader="jasp.read_jasp", extensions=(".jasp",)),
    Kind("Parquet", rb"PAR1\x15", reader="parquet.read_parquet", extensions=(".parquet",)),
    Kind("JSON", rb"(\xef\xbb\xbf)?\s*\[\s*\{", reader="records.read_json", extensions=(".json",)),
    R_DATA,
)
AS_CSV = "Export the answers from the program that wrote it, as CSV."
UNPACK = "Unpack it, or pack the data as zip."
ELSEWHERE = (
    "Open the data file first, then load this one under Settings; on the command line, pass it with --settings or "
    "--calibration."
)
SETTINGS = Kind("a file of settings", advice=ELSEWHERE)
PROJECT = Kind("a project", advice="Open it in the dashboard.")
UNREADABLE = (
    Kind("a calibration", rb'.{0,40}"personfit calibration"', advice=ELSEWHERE),
    Kind(
        "a picture",
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|\0\0..ftyp(heic|mif1|avif)",
    ),
    Kind("a recording", rb"RIFF.{4}(WAVE|AVI )|\0\0..ftyp|ID3[\x02-\x04]|OggS\0"),
    Kind("a PDF document", rb"%PDF"),
    Kind(
        "a text document", rb"\{\\rtf|PK.{28}mimetypeapplication/vnd\.oasis\.opendocument\.text", r"word/document\.xml"
    ),
    Kind("a presentation", member=r"ppt/presentation\.xml"),
    Kind(
        "a web page",
        rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|table)",
        advice="Download the export itself, or open this in Excel and save it as CSV.",
    ),
    Kind("an XML document", rb"(\xef\xbb\xbf)?\s*<\?xml", advice=AS_CSV),
    Kind(
        "a JSON document that is no list of rows",
        rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*\[|\[\r?\n(?!\s*\{))',
        advice=AS_CSV,
    ),
    Kind("a file of Apple's Numbers", member=r"Index/Document\.iwa", advice=AS_CSV),
    Kind("SPSS output", member=r"outputViewer\d+.*\.xml", advice="Use the data, which SPSS saves as .sav."),
    Kind("an encrypted SPSS file", rb"\x1c\0{7}ENCRYPTED", advice="Save a copy without a password."),
    Kind("a SAS catalog of formats", rb"\0{12}\xc2\xea\x81\x63", advice="Use the data, which SAS saves as .sas7bdat."),
    Kind("a SAS CPORT file", rb"\*\*COMPRESSED\*\*", advice=AS_CSV),
    Kind("an Arrow file", rb"ARROW1\0", advice="Save it as Parquet."),
    Kind("a database", rb"SQLite format 3\0|\0\x01\0\0Standard (Jet|ACE)", advice=AS_CSV),
    Kind("a 7-Zip archive", rb"7z\xbc\xaf", advice=UNPACK),
    Kind("a RAR archive", rb"Rar!\x1a", advice=UNPACK),
    Kind("a tar archive", rb".{257}ustar[\0 ]", advice=UNPACK),
)
BY_EXTENSION = {".toml": SETTINGS, ".personfit": PROJECT}
DATA_EXTENSIONS = {extension for kind in READABLE for extension in kind.extensions}


def readable_kinds() -> str:
    """Those that this install can read, as a phrase."""
    *others, last = dict.fromkeys(kind.name for kind in READABLE if not kind.library or find_spec(kind.library))
    return f"{', '.join(others)} or {last}, also in zip or gzip"


def load_table(content: bytes, name: str, settings: Settings) -> Table:
    """The file's cells, with a row for each respondent."""
    return load_batches(batches_in(content, name), settings)


def load_batches(batches: Sequence[Batch], settings: Settings) -> Table:
    """The cells of one survey's files, one below the other."""
    table = _load_batch(*batches[0], settings)
    for batch in batches[1:]:
        table = stacked(table, _load_batch(*batch, settings), settings)
        check_size(table.name, rows=len(table))
    return table


def _load_batch(name: str, content: bytes, settings: Settings) -> Table:
    check_size(name, n_bytes=len(content))
    table = widened(replace(_table_in(content, name, settings, MOST_WRAPPINGS), name=name), settings)
    pa.default_memory_pool().release_unused()  # what the parser used, several times the size of the file
    check_size(name, rows=len(table))
    if not len(table):
        raise InputError(f"'{name}' has no rows of answers. It needs a row for each respondent.")
    return table


def _table_in(content: bytes, name: str, settings: Settings, wrappings: int) -> Table:
    if not content or content.isspace():
        raise InputError(f"'{name}' is empty. Export the answers again.")
    kind = _kind_of(content, name)
    if kind and not kind.reader:
        advice = kind.advice or f"Use {readable_kinds()}."
        raise InputError(f"'{name}' is {kind.name}, not a table of answers. {advice}")
    if kind:
        module, function = kind.reader.split(".")
        return getattr(import_module(f"{__package__}.{module}"), function)(content, name, settings)
    if not wrappings:
        raise InputError(f"'{name}' is an archive within several others. Unpack it.")
    packed = archives.unpacked(content, name, settings.sheet, DATA_EXTENSIONS)
    inner = replace(settings, sheet=None) if settings.sheet in packed.members else settings
    return packed.described(_table_in(packed.content, packed.name, inner, wrappings - 1), inner.sheet)


def _kind_of(content: bytes, name: str) -> Kind | None:
    """None for what must be unpacked first."""
    extension = PurePath(name).suffix.lower()
    if extension in BY_EXTENSION:
        return BY_EXTENSION[extension]
    members = archives.members_of(content, name)
    for kind in (*UNREADABLE, *READABLE):
        if kind.start and re.match(kind.start, content[:SIGNED_BYTES], re.DOTALL):
            return kind
        if kind.member and any(re.fullmatch(kind.member, member) for member in members):
            return kind
    if archives.is_packed(content):
        return None
    return next((kind for kind in (OLD_STATA, R_DATA) if extension in kind.extensions), TEXT)
