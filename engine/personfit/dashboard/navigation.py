"""The pages, and what surrounds each."""

import streamlit as st

from personfit.dashboard.ahead import TRAFFIC
from personfit.dashboard.launch import APP_FOLDER, compile_in_background
from personfit.dashboard.text import md
from personfit.errors import InputError

ROAD = ["Data", "Flagged persons", "Impact", "Report"]  # from a file to a report
SECTIONS = {
    "Screen": ["Data", "Model fit", "Flagged persons", "Impact", "Report"],
    "Diagnose": ["Landscape", "Heatmaps", "Information", "Classical indices", "Person reliability"],
    "Learn": ["Lab", "Simulation study"],
}
# Drawn here, because Streamlit would fetch a named icon, a page's too, from the internet.
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="M3 '
    '15V1h11l-3 4 3 4H5v6z" fill="#DB6114"/></svg>'
)
# What the theme's settings cannot do: room for a projector, captions with enough contrast, and panels that fit.
STYLE = """<style>
[data-testid=stMainBlockContainer] { padding: 1.6rem 2.5rem 3rem; max-width: 100rem; }
[data-testid=stHeader] { background: none; pointer-events: none; }
[data-testid=stHeader] button { pointer-events: auto; }
[data-testid=stHeader] [data-testid=stToolbar] { pointer-events: none; }
[data-testid=stStatusWidget] button { display: none; }
[data-testid=stCaptionContainer] { opacity: 0.8; }
[data-testid=stButtonGroup] button { color: inherit !important; }
[data-testid=stSliderThumbValue] { color: inherit; }
[data-testid=stVegaLiteChart] svg.marks { max-width: 100%; height: auto; }
.st-key-keys, [data-testid=stLayoutWrapper]:has(> .st-key-news:empty) { position: absolute; }
[class*=st-key-once-keep-card] button::after { content: "K"; }
[class*=st-key-once-remove-card] button::after { content: "X"; }
.st-key-previous button::after { content: "P"; }
.st-key-next button::after { content: "N"; }
button::after { margin-left: 0.5em; font-size: 0.8em; opacity: 0.7; }
</style>"""


def page(title: str) -> st.Page:
    file = APP_FOLDER / "pages" / f"{title.lower().replace(' ', '_')}.py"
    return st.Page(file, title=title, default=title == "Data")


def navigation() -> st.Page:
    st.session_state["navigated"] = True
    return st.navigation(
        {section: [page(title) for title in titles] for section, titles in SECTIONS.items()}, expanded=True
    )


def show_current_page() -> None:
    compile_in_background()
    current = navigation()
    st.set_page_config(
        page_title=f"{current.title} · personfit", page_icon=ICON, layout="wide", initial_sidebar_state=220
    )
    st.html(STYLE)
    try:
        with TRAFFIC.page():
            current.run()
    except InputError as error:
        st.error(md(error))
