"""Writing files so that a failure leaves what was there."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from personfit.errors import InputError


def write_together(contents: Mapping[Path, bytes], overwrite: bool) -> None:
    """Every file is written under a draft name before any takes its place, so a full disk changes nothing."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            if path.exists() and not overwrite:
                raise InputError(f"'{path}' exists already. Choose another place, or say that it may be overwritten.")
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror}. Free some space, or choose another place."
        ) from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
