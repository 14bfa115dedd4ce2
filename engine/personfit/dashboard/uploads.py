"""An upload box that hands its file over once."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.fields import keys_in

TAKEN = "uploads taken"


def upload(
    label: str,
    use: Callable[..., object],
    retry: Callable[[Callable[..., None], set[str]], None] | None = None,
    **more: Any,
) -> None:
    """The key changes once a file is taken, which empties the widget and frees its copy.

    `use` gets the content and the name. After a refusal `retry` gets a function that tries again with further
    arguments, and the settings that the refusal names.
    """
    taken = st.session_state.setdefault(TAKEN, 0)
    file = st.file_uploader(label, key=f"{label}-{taken}", **more)

    def take(*arguments: object) -> None:
        use(file.getvalue(), file.name, *arguments)
        st.session_state[TAKEN] = taken + 1

    if file:
        with st.spinner("Reading…"):
            refusal = widgets.attempt(take)
        if retry:
            retry(take, keys_in(refusal))
