"""Widgets that every page shares."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from personfit.charts.theme import PLOTLY_CONFIG, data_of, omission_of
from personfit.dashboard.fields import pointed
from personfit.dashboard.text import md
from personfit.errors import InputError
from personfit.exports import Sheet, to_csv
from personfit.screening.screen import MODEL_NAMES
from personfit.wording import BLANK

T = TypeVar("T")
MOST_UNSCROLLED = 25  # rows of a table
ITEMS_PER_PAGE = 48
NOTES_PER_PAGE = 200
PLAIN_INTEGER = r"0|[1-9][0-9]{0,14}"  # which a browser shows as it was written
SENTENCE_BREAK = re.compile(r"(?<=[.?]) (?=[A-Z\d])")
_PAPER = (
    "Braeken and van Laar (2025) fit one scale at a time. The GRM (graded response model) takes everybody as "
    "attentive; their mixture adds people who answer at random."
)
ABOUT_MODELS = {
    "paper's model": _PAPER,
    MODEL_NAMES["paper"]: _PAPER,
    MODEL_NAMES["survey"]: "personfit's own model, which judges each person on all scales together.",
}


def finding(sentences: str, model: str = "") -> None:
    """What a page opens with, and the model that it comes from. The first sentence is the page's largest text."""
    first, *rest = SENTENCE_BREAK.split(pointed(sentences), 1)
    text = "  \n".join([f'**{md(first)}**<span class="finding"></span>', *map(md, rest)])
    st.markdown(text + _badge(model), unsafe_allow_html=True, help=ABOUT_MODELS.get(model))


def statement(sentences: str, model: str = "") -> None:
    """What one view of a page finds."""
    st.markdown(f"**{md(sentences)}**{_badge(model)}", help=ABOUT_MODELS.get(model))


def caveat(sentences: str) -> None:
    """A limit that the reader must not miss."""
    st.markdown(f'{md(sentences)}<span class="caveat"></span>', unsafe_allow_html=True)


def _badge(model: str) -> str:
    return f" &nbsp; :blue-badge[{md(model)}]" if model else ""


def method(text: str) -> None:
    with st.expander("Method", icon=":material/function:"):
        st.markdown(text)


def notes(sentences: Sequence[str]) -> None:
    if sentences:
        with st.expander(f"Notes ({len(sentences)})", expanded=len(sentences) <= 2, icon=":material/info:"):
            page = pick_page(len(sentences), NOTES_PER_PAGE, "Notes", "notes")
            st.markdown("\n".join(f"- {md(pointed(sentence))}" for sentence in sentences[page]))


def view(key: str, names: Iterable[str]) -> str:
    """Like tabs, but only the chosen one is computed."""
    options = list(names)
    chosen = st.segmented_control(
        "View",
        options,
        default=options[0],
        required=True,
        key=f"{key}-view",
        label_visibility="collapsed",
        persist_state="session",
    )
    return chosen or options[0]


def bound(key: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows a value which lives elsewhere."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: store(st.session_state[key])}


def pick_scale(scales: Mapping[str, T]) -> T:
    """One choice for all pages."""
    if len(scales) == 1:
        return next(iter(scales.values()))
    return scales[st.selectbox("Scale", list(scales), key="scale", persist_state="session", width=320)]


def pick_page(n: int, per_page: int, plural: str, key: str) -> slice:
    """The part of a long list to show. Sort the list first. There is a choice only if it needs several pages."""
    if n <= per_page:
        return slice(0, n)
    labels = {start: f"{start + 1:,} to {min(start + per_page, n):,} of {n:,}" for start in range(0, n, per_page)}
    first = st.selectbox(f"{plural} shown", labels, format_func=labels.__getitem__, key=f"{key}-{n}", width=260)
    return slice(first, min(first + per_page, n))


def item_chart(draw: Callable[[slice], Any], n_items: int, name: str, per_page: int = ITEMS_PER_PAGE) -> None:
    """A chart with a row or panel for each item, a page at a time. Its data are those of all the items."""
    page = pick_page(n_items, per_page, "Items", f"page-{name}")
    chart(draw(page), name, data=lambda: data_of(draw(slice(None))))


def chart(
    figure: Any,
    name: str,
    on_click: Callable[[Any], None] | None = None,
    data: Callable[[], pd.DataFrame] | None = None,
) -> None:
    """With its data one click away, and a caption on whatever it omits.

    `on_click` gets a Plotly point's custom data, or an Altair mark's row.
    """
    key = f"chart-{name}"

    def clicked() -> None:
        selection = st.session_state[key]["selection"]
        chosen = [point.get("customdata") for point in selection.get("points", ())] or [
            [mark["row"]] for mark in selection.get("person", ())
        ]
        if on_click and chosen and chosen[-1] is not None:
            on_click(list(chosen[-1].values()) if isinstance(chosen[-1], dict) else chosen[-1])

    selectable: dict[str, Any] = (
        {"on_select": clicked, "selection_mode": "points" if isinstance(figure, go.Figure) else "person"}
        if on_click
        else {}
    )
    file_name = re.sub(r"\W+", "_", name).lower()
    with st.container(gap=None):
        if isinstance(figure, go.Figure):
            config = PLOTLY_CONFIG | {"toImageButtonOptions": {"format": "svg", "filename": file_name}}
            st.plotly_chart(figure, config=config, key=key, alt=name, **selectable)
        else:
            st.altair_chart(figure, key=key, alt=name, **selectable)
        with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
            if omitted := omission_of(figure):
                st.caption(md(omitted))
            numbers = data or partial(data_of, figure)
            download(":small[Chart data]", numbers, f"{file_name}.csv", key=f"data-{name}", type="tertiary")


def table(frame: pd.DataFrame, name: str, percents: Sequence[str] = (), decimals: int = 2, **more: Any) -> Any:
    """A grid renders no Markdown, so users' text is safe in it."""
    shown = frame.copy(deep=False)
    formats = {}
    for column, cells in frame.items():
        if column in percents:
            shown[column] = _without_minus_zero(100 * cells, 1)
            formats[column] = "%.1f%%"
        elif cells.dtype.kind == "f":
            shown[column] = _without_minus_zero(cells, decimals)
            formats[column] = f"%.{decimals}f"
        elif column == "id" and cells.astype(str).str.fullmatch(PLAIN_INTEGER).all():
            shown[column] = cells.astype("int64")  # or the grid would sort 10 before 9
            formats[column] = "%d"
    config = {str(column): st.column_config.NumberColumn(format=pattern) for column, pattern in formats.items()}
    more.setdefault("height", "content" if len(frame) <= MOST_UNSCROLLED else "auto")
    return st.dataframe(shown, column_config=config, alt=name, placeholder=BLANK, **more)


def _without_minus_zero(cells: pd.Series, decimals: int) -> pd.Series:
    return cells.mask((cells <= 0) & (cells.round(decimals) == 0), 0.0)


def download(label: str, make: Callable[[], pd.DataFrame | bytes | str], file_name: str, **more: Any) -> None:
    """The content is made only when it is asked for."""

    def content() -> bytes | str:
        made = make()
        return to_csv(Sheet(made)) if isinstance(made, pd.DataFrame) else made

    st.download_button(label, content, file_name, on_click="ignore", icon=":material/download:", **more)


def metrics(values: Mapping[str, str], helps: Mapping[str, str] | None = None) -> None:
    for column, (label, value) in zip(st.columns(len(values)), values.items()):
        column.metric(label, value, help=(helps or {}).get(label))


def attempt(action: Callable[[], object]) -> str:
    """Rerun the page if it works. If it does not, say why, and return that message."""
    try:
        action()
    except InputError as error:
        st.error(md(pointed(str(error))))
        return str(error)
    return st.rerun()
