"""Downloads of the document as it is at the click, however long ago their tab was drawn."""

import weakref
from collections.abc import Callable
from typing import Any, TypeAlias

import pandas as pd

from personfit.dashboard import widgets
from personfit.dashboard.data import Data
from personfit.dashboard.workspace import Workspace
from personfit.errors import InputError
from personfit.results.outcome import Outcome

Content: TypeAlias = pd.DataFrame | bytes | str


def download_now(workspace: Workspace, label: str, make: Callable[[Data], Content], name: str, **more: Any) -> None:
    """Of the open file. It fails if that has been closed, rather than put another file's data under this name."""
    assert workspace.data
    drawn_for = weakref.ref(workspace.data)

    def content() -> Content:
        data = drawn_for()
        if data is None or data is not workspace.data:
            raise InputError("Another tab has closed this file.")
        try:
            return make(data)
        except InputError as error:
            data.news.append(str(error))  # the button itself can say only that it failed
            raise

    widgets.download(label, content, name, **more)


def download_outcome(
    workspace: Workspace, label: str, make: Callable[[Outcome], Content], name: str, **more: Any
) -> None:
    """Of whatever follows from the verdicts, the plan or the decisions."""
    download_now(workspace, label, lambda _: make(workspace.outcome()), name, **more)
