"""Bytes as text."""

import codecs
from typing import NamedTuple

from bs4 import UnicodeDammit

from personfit.errors import InputError

WESTERN = ("cp1252", "latin-1")


class Decoded(NamedTuple):
    text: str
    encoding: str


def decoded(content: bytes, name: str, encoding: str | None) -> Decoded:
    """In the stated encoding, or else by a byte-order mark, as UTF-8, or as Western European."""
    found = UnicodeDammit(content, [encoding] if encoding else [], user_encodings=["utf-8", *WESTERN])
    used = found.original_encoding or "ascii"
    if encoding and codecs.lookup(used) != codecs.lookup(encoding):
        raise InputError(f"'{name}' is not in {encoding}. Correct `encoding`, or leave it out.")
    return Decoded(found.unicode_markup or "", used)
