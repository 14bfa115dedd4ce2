"""Zip archives and compressed files."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from personfit.errors import InputError, did_you_mean, listed
from personfit.survey.files.limits import check_size
from personfit.survey.table import Table

ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")  # the second is an empty archive
OPENERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
COMPRESSED_EXTENSION = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)
BYTES_AT_A_TIME = 2**24
ENCRYPTED = 0x1
DAMAGED = "'{}' is damaged or cut off. Download or save it again."


@dataclass(frozen=True)
class Unpacked:
    content: bytes
    name: str
    members: tuple[str, ...] = ()  # of a zip archive: the files that may hold answers, and first the one taken
    was_chosen: bool = True  # by the settings, or for want of another

    def described(self, table: Table, unused_sheet: str | None) -> Table:
        """With the archive's other files offered as sheets are."""
        if unused_sheet and self.members and unused_sheet not in table.sheets:
            hint = did_you_mean(unused_sheet, self.members)
            raise InputError(f"The archive has no file '{unused_sheet}', only {listed(self.members)}.{hint}")
        note = f"Of {len(self.members)} packed files the largest, '{self.name}', was read. Set `sheet` for another."
        notes = table.notes if self.was_chosen else (note, *table.notes)
        return replace(table, notes=notes, sheets=(*table.sheets, *self.members) if self.members[1:] else table.sheets)


def is_packed(content: bytes) -> bool:
    """Whether these bytes begin as an archive or a compressed file does."""
    return content.startswith(ZIP_STARTS) or any(re.match(start, content) for start in OPENERS)


def members_of(content: bytes, name: str) -> list[str]:
    """The names in a zip archive; none for any other file."""
    if not content.startswith(ZIP_STARTS):
        return []
    with _damage_named(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        return archive.namelist()


@contextmanager
def opened(content: bytes, name: str) -> Iterator[zipfile.ZipFile]:
    """A zip archive that is a format of its own, once it is known to be within the limit when unpacked."""
    with _damage_named(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_members(archive.infolist(), name)
        yield archive


def unpacked(content: bytes, name: str, wanted: str | None, extensions: Collection[str]) -> Unpacked:
    """What a compressed file holds; of a zip archive, the wanted file, or else the largest with such an extension."""
    with _damage_named(name):
        for start, opener in OPENERS.items():
            if re.match(start, content):
                with opener(io.BytesIO(content)) as stream:
                    return Unpacked(_within_limit(stream, name), COMPRESSED_EXTENSION.sub("", name))
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = _data_files(archive, name, extensions)
            files.sort(key=lambda file: (file.filename != wanted, -file.file_size))
            _check_members(files[:1], name)
            names = tuple(file.filename for file in files)
            with archive.open(files[0]) as stream:
                return Unpacked(_within_limit(stream, name), names[0], names, wanted in names or len(names) == 1)


def _data_files(archive: zipfile.ZipFile, name: str, extensions: Collection[str]) -> list[zipfile.ZipInfo]:
    """Without the hidden twins that macOS adds. A file alone is tried whatever its extension."""
    files = [file for file in archive.infolist() if not re.search(r"(^|/)(\.[^./]|__MACOSX/|$)", file.filename)]
    if len(files) == 1:
        return files
    tables = [
        file
        for file in files
        if PurePosixPath(COMPRESSED_EXTENSION.sub("", file.filename)).suffix.lower() in extensions
    ]
    if not tables:
        held = f"only {listed(file.filename for file in files)}" if files else "nothing"
        raise InputError(f"The archive '{name}' holds no table of answers, but {held}.")
    return tables


def _check_members(members: list[zipfile.ZipInfo], name: str) -> None:
    check_size(name, n_bytes=sum(member.file_size for member in members))
    if any(member.flag_bits & ENCRYPTED for member in members):
        raise InputError(f"'{name}' is protected by a password. Unpack it, or save a copy without one.")


def _within_limit(stream: Any, name: str) -> bytes:
    """Counted as it is unpacked, since the size that a compressed file states may be wrong."""
    content = io.BytesIO()
    while content.write(stream.read(BYTES_AT_A_TIME)):
        check_size(name, n_bytes=content.tell())
    return content.getvalue()


@contextmanager
def _damage_named(name: str) -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise InputError(f"'{name}' is packed by a method that cannot be read here. Unpack it.") from error
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, UnicodeDecodeError) as error:
        raise InputError(DAMAGED.format(name)) from error
