"""Parquet."""

from personfit.exports.sheet import Sheet


def to_parquet(sheet: Sheet) -> bytes:
    frame = sheet.typed()
    mixed = [name for name, cells in frame.items() if cells.dtype == object]
    return frame.astype(dict.fromkeys(mixed, "string")).to_parquet(index=False)
