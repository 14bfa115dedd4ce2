"""Excel workbooks.

The sheet's XML is joined column by column in Arrow: a library that takes one cell at a time is ten times slower.
"""

import datetime as dt
import math
import re
import tempfile
import zipfile
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from personfit.errors import InputError
from personfit.exports.cells import EXACT_DIGITS, decimals_of, is_number, numbers_in, text_of
from personfit.exports.rows import TEXT, joined, rendered
from personfit.exports.sheet import Sheet
from personfit.survey.table import Table

MOST_ROWS = 1_048_576
LONGEST_TEXT = 32_767
TOO_MANY_ROWS = f"Excel holds at most {MOST_ROWS:,} rows. Export as CSV or Parquet."
TOO_LONG = f"Excel holds at most {LONGEST_TEXT:,} characters in a cell. Export as CSV or Parquet."
MOST_EXACT_FLOAT = 2**53  # up to here a float may be a long id, which Excel would round
DAY = dt.timedelta(days=1)
DAY_ZERO = dt.datetime(1899, 12, 30)
FIRST_DATE = dt.datetime(1900, 3, 1)  # before it, Excel counts a 29 February that never was
TIME_FORMATS = {
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.date: "yyyy-mm-dd",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}
DECIMAL_FORMATS = {places: "0." + "0" * places for places in range(1, EXACT_DIGITS + 1)}
STYLES = {code: style for style, code in enumerate([*TIME_FORMATS.values(), *DECIMAL_FORMATS.values()], 1)}
LAST_BUILT_IN_FORMAT = 163
# What XML cannot hold is written as _xHHHH_, and so is the start of text that looks like such a code.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
# A cell's XML is its start, which ends in its column's letters, then its row's number, and then the rest.
BLANK = '"/>'

SCHEMAS = "http://schemas.openxmlformats.org"
SPREADSHEET = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
WORKBOOK_PART = "xl/workbook.xml"
STYLES_PART = "xl/styles.xml"
SHEET_PART = "xl/worksheets/sheet1.xml"


def obstacle(table: Table) -> str:
    """Why Excel cannot hold the table; "" if it can."""
    if len(table) + max(len(table.header_rows), 1) > MOST_ROWS:
        return TOO_MANY_ROWS
    return TOO_LONG if table.longest_text > LONGEST_TEXT else ""


def write_excel(sheet: Sheet, file: BinaryIO) -> None:
    """One sheet, in which text is never a formula."""
    if len(sheet.frame) + len(sheet.header) > MOST_ROWS:
        raise InputError(TOO_MANY_ROWS)
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, xml in _fixed_parts().items():
            archive.writestr(name, DECLARATION + xml)
        # Through a file, whose size tells the archive whether it needs Zip64, which some programs cannot read.
        path = Path(folder, "sheet.xml")
        with path.open("wb") as part:
            part.writelines(_sheet_xml(sheet))
        archive.write(path, SHEET_PART)


def _sheet_xml(sheet: Sheet) -> Iterator[bytes]:
    n_rows, n_columns = sheet.frame.shape
    above = len(sheet.header)
    columns = [_column(sheet, name) for name in sheet.frame]
    starts = [f'<c r="{_letters(number)}' for number in range(1, n_columns + 1)]

    def rows_xml(rows: slice) -> pa.Array:
        numbers = pa.array(above + 1 + np.arange(rows.start, rows.stop)).cast(TEXT)
        cells = [part for start, column in zip(starts, columns) for part in (start, numbers, _rests(column[rows]))]
        return joined('<row r="', numbers, '">', *cells, "</row>", blank=BLANK)

    corner = f"{_letters(n_columns)}{above + n_rows}"
    yield f'{DECLARATION}<worksheet {SPREADSHEET}><dimension ref="A1:{corner}"/>'.encode()
    yield f'<sheetFormatPr defaultRowHeight="15"/>{_widths(sheet)}<sheetData>'.encode()
    for number, row in enumerate(sheet.header, 1):
        cells = "".join(f"{start}{number}{_rest(text)}" for start, text in zip(starts, row))
        yield f'<row r="{number}">{cells}</row>'.encode()
    yield from rendered(rows_xml, n_rows, n_columns)
    yield b"</sheetData></worksheet>"


def _column(sheet: Sheet, name: str) -> pa.Array:
    """Plain numbers, or the rest of each row's cell."""
    numbers = numbers_in(sheet.frame[name])
    if numbers is not None:
        return numbers
    cells = sheet.cells(name).within_precision()
    if any(isinstance(value, str) and len(value) > LONGEST_TEXT for value in cells.values):
        raise InputError(TOO_LONG)
    return cells.in_arrow(pa.array(map(_rest, cells.values), TEXT))


def _rests(column: pa.Array) -> pa.Array:
    return column if pa.types.is_dictionary(column.type) else joined('"><v>', column, "</v></c>")


def _rest(value: Any) -> str:
    if isinstance(value, bool):
        return f'" t="b"><v>{value:d}</v></c>'
    if is_number(value) and math.isfinite(value) and not 10**EXACT_DIGITS <= abs(value) < MOST_EXACT_FLOAT:
        return _number_rest(text_of(value), DECIMAL_FORMATS.get(decimals_of(value)))
    if (days := _days(value)) is not None:
        return _number_rest(repr(days), next(code for kind, code in TIME_FORMATS.items() if isinstance(value, kind)))
    text = escape(text_of(value), quote=False).replace("\r", "&#13;")
    text = UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return f'" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>' if text else BLANK


def _number_rest(number: str, number_format: str | None) -> str:
    style = f' s="{STYLES[number_format]}"' if number_format else ""
    return f'"{style}><v>{number}</v></c>'


def _days(value: object) -> float | None:
    """A date, time or duration as Excel counts it. None for anything else, and for what Excel cannot show."""
    if getattr(value, "tzinfo", None):
        return None
    if isinstance(value, dt.datetime):
        return (value - DAY_ZERO) / DAY if value >= FIRST_DATE else None
    if isinstance(value, dt.date):
        return _days(dt.datetime.combine(value, dt.time()))
    if isinstance(value, dt.time):
        return (dt.datetime.combine(DAY_ZERO, value) - DAY_ZERO) / DAY
    return value / DAY if isinstance(value, dt.timedelta) and value >= dt.timedelta() else None


def _widths(sheet: Sheet) -> str:
    """Excel shows a date that is wider than its column as ####."""
    firsts = (next(iter(series.dropna()), None) for _, series in sheet.frame.items())
    dated = [number for number, value in enumerate(firsts, 1) if isinstance(value, dt.date)]
    width = len(TIME_FORMATS[dt.datetime]) + 1
    columns = "".join(f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>' for number in dated)
    return f"<cols>{columns}</cols>" if columns else ""


def _letters(column: int) -> str:
    """A for 1, and AA for 27."""
    rest, letter = divmod(column - 1, 26)
    return (_letters(rest) if rest else "") + chr(ord("A") + letter)


def _fixed_parts() -> dict[str, str]:
    """What ECMA-376 asks of a workbook besides its sheet."""
    kinds = {WORKBOOK_PART: "sheet.main", STYLES_PART: "styles", SHEET_PART: "worksheet"}
    overrides = "".join(
        f'<Override PartName="/{part}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for part, kind in kinds.items()
    )
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>'
        ),
        "_rels/.rels": _relationships(officeDocument=WORKBOOK_PART),
        "xl/_rels/workbook.xml.rels": _relationships(
            worksheet=SHEET_PART.removeprefix("xl/"), styles=STYLES_PART.removeprefix("xl/")
        ),
        WORKBOOK_PART: (
            f'<workbook {SPREADSHEET} xmlns:r="{RELATIONS}">'
            '<sheets><sheet name="data" sheetId="1" r:id="rId1"/></sheets></workbook>'
        ),
        STYLES_PART: _styles(),
    }


def _relationships(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _styles() -> str:
    ids = {code: LAST_BUILT_IN_FORMAT + style for code, style in STYLES.items()}
    formats = "".join(f'<numFmt numFmtId="{number}" formatCode="{code}"/>' for code, number in ids.items())
    plain = 'fontId="0" fillId="0" borderId="0"'
    styles = "".join(
        f'<xf numFmtId="{number}" {plain} xfId="0" applyNumberFormat="1"/>' for number in (0, *ids.values())
    )
    return (
        f'<styleSheet {SPREADSHEET}><numFmts count="{len(ids)}">{formats}</numFmts>'
        '<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>'
        '<fills count="2"><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill></fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        f'<cellStyleXfs count="1"><xf numFmtId="0" {plain}/></cellStyleXfs>'
        f'<cellXfs count="{len(ids) + 1}">{styles}</cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )
