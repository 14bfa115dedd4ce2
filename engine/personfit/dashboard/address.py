"""Choices that live in the page's address, so that a reload keeps them and a link shares them."""

from collections.abc import Iterable
from typing import Any, TypeVar

import streamlit as st

from personfit.dashboard.session import TOKEN
from personfit.dashboard.widgets import bound

T = TypeVar("T")


def stated(name: str, options: Iterable[T], default: T) -> T:
    """The option that the address gives under this name; the default if it gives none that is offered."""
    text = st.query_params.get(name)
    return next((option for option in options if str(option) == text), default)


def state(name: str, value: object, default: object) -> None:
    """Put a value in the address. A default is left out."""
    if value == default:
        st.query_params.pop(name, None)
    else:
        st.query_params[name] = str(value)


def kept(name: str, options: Iterable[T], default: T) -> dict[str, Any]:
    """Arguments for a widget whose value is the address's."""
    return bound(name, stated(name, options, default), lambda value: state(name, value, default))


def start_afresh(**values: str) -> None:
    """Leave only these values in the address, and the visitor's token."""
    token = {TOKEN: st.query_params[TOKEN]} if TOKEN in st.query_params else {}
    st.query_params.from_dict(values | token)
