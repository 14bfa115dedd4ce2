"""Excel and OpenDocument workbooks."""

import io
import re
from dataclasses import replace
from functools import reduce

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from personfit.errors import InputError, did_you_mean, listed
from personfit.survey.column import answer_of
from personfit.survey.files import archives
from personfit.survey.files.cells import HEAD
from personfit.survey.files.header import layout_of, table_under
from personfit.survey.files.limits import check_size
from personfit.survey.settings import Settings
from personfit.survey.table import Table


def read_workbook(content: bytes, name: str, settings: Settings) -> Table:
    """The sheet that the settings name, or else the largest that is not hidden."""
    try:
        if content.startswith(b"PK"):
            _check_archive(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in worksheets]
        visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible] or names
        if not names:
            raise InputError(f"'{name}' has no sheet of cells.")
        if settings.sheet is not None and settings.sheet not in names:
            raise InputError(
                f"'{name}' has no sheet '{settings.sheet}', only {listed(names)}.{did_you_mean(settings.sheet, names)}"
            )
        wanted = [settings.sheet] if settings.sheet else visible
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in wanted)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        check_size(name, rows=sheet.height, columns=sheet.width)
        rows = sheet.to_python()
    except (CalamineError, RuntimeError) as error:
        # An encrypted .xlsx is no zip archive, but a container with a stream of this name.
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError(f"'{name}' is protected by a password. Save a copy without one.") from error
        if "WordDocument".encode("utf-16-le") in content:
            raise InputError(f"'{name}' is a text document, not a table of answers.") from error
        raise InputError(f"'{name}' is damaged, cut off, or no workbook. Save it again.") from error

    head = [[cell if isinstance(cell, str) else str(answer_of(cell)) for cell in row] for row in rows[:HEAD]]
    layout = layout_of(head, settings.header_rows)
    body = pd.DataFrame(rows[layout.first_data_row :], dtype=object)
    # Column by column, since pandas 3.0 cuts text short when it converts a whole frame.
    typed = pd.DataFrame({at: cells.mask(cells == "").convert_dtypes() for at, cells in body.items()})
    table = table_under(layout, typed, name)
    largest = "the largest" if visible == names else "the largest that is not hidden"
    note = f"Of {len(names)} sheets {largest}, '{sheet.name}', was read. Set `sheet` for another."
    notes = [note] if len(names) > 1 and settings.sheet is None else []
    return replace(
        table, notes=(*table.notes, *notes), sheets=(sheet.name, *(other for other in names if other != sheet.name))
    )


def _check_archive(content: bytes, name: str) -> None:
    """Before anything is unpacked: one stray cell far from the data would be read as a vast grid."""
    with archives.opened(content, name) as archive:
        for member in (member for member in archive.namelist() if member.startswith("xl/worksheets/")):
            with archive.open(member) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                columns = reduce(lambda count, letter: 26 * count + letter - ord("A") + 1, corner[1], 0)
                check_size(name, rows=int(corner[2]), columns=columns)
