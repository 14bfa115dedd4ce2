"""Picking some of the answers that columns hold."""

from collections.abc import Sequence

import streamlit as st

from personfit.dashboard.data import Data
from personfit.survey.column import Answer, answer_of

MOST_OPTIONS = 150


def answers_in(data: Data, names: Sequence[str]) -> list[Answer]:
    """The distinct answers in these columns, numbers first."""
    found = {answer for name in names if name in data.table.columns for answer in data.table.columns[name].counts}
    return sorted(found, key=lambda answer: (isinstance(answer, str), answer))[:MOST_OPTIONS]


def answer_list(
    label: str, seen: Sequence[Answer], chosen: Sequence[Answer], hint: str | None = None, key: str | None = None
) -> tuple[Answer, ...]:
    """The answers picked, in order. One that the file lacks can be typed."""
    options = list(dict.fromkeys(map(str, [*chosen, *seen])))
    picked = st.multiselect(
        label, options, list(dict.fromkeys(map(str, chosen))), help=hint, accept_new_options=True, key=key
    )
    return tuple({str(answer): answer for answer in chosen}.get(text, answer_of(text)) for text in picked)
