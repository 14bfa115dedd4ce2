"""Writing files so that a failure leaves what was there."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from personfit.errors import InputError

Content = bytes | Callable[[BinaryIO], object]  # what is large writes itself, and is never held whole


def write_together(contents: Mapping[Path, Content], overwrite: bool) -> None:
    """Every file is written under a draft name before any takes its place, so a full disk changes nothing."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise InputError(f"'{path}' is a folder. Move it, or choose another place.")
            if path.exists() and not overwrite:
                raise InputError(f"'{path}' exists already. Choose another place, or say that it may be overwritten.")
            path.parent.mkdir(parents=True, exist_ok=True)
            _write(contents[path], draft)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror or error}. Free some space, or choose another place."
        ) from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _write(content: Content, path: Path) -> None:
    with path.open("wb") as file:
        if isinstance(content, bytes):
            file.write(content)
        else:
            content(file)
