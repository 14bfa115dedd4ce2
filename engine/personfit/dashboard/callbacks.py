"""Streamlit keeps a widget's callback while the browser is connected, and with it whatever that refers to."""

import weakref
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from personfit.dashboard.data import Data

Callback = Callable[..., None]
MOST_KEPT = 100  # those of a tab's last 25 runs or so


class _Tab:
    """Lives as long as a tab's session."""


def held_by(data: Data) -> Callable[[Callback], Callback]:
    """Streamlit gets a stand-in for the decorated callback. The real one goes when the file is closed."""
    kept = data.callbacks.setdefault(st.session_state.setdefault("tab", _Tab()), deque(maxlen=MOST_KEPT))

    def hold(callback: Callback) -> Callback:
        kept.append(callback)
        return partial(_call, weakref.ref(callback))

    return hold


def _call(reference: Callable[[], Callback | None], *arguments: Any) -> None:
    if callback := reference():
        callback(*arguments)
