"""The pages, and what surrounds each."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from personfit.dashboard import brand
from personfit.dashboard.ahead import TRAFFIC
from personfit.dashboard.fields import pointed
from personfit.dashboard.launch import APP_FOLDER, compile_in_background
from personfit.dashboard.text import md
from personfit.errors import InputError


class Stop(NamedTuple):
    purpose: str
    invitation: str  # on the button that leads here


# From a file to a report.
ROAD = {
    "Data": Stop("Open the export as it is, and check how it was read.", "Open a file"),
    "Flagged persons": Stop("See who looks careless and why, and decide.", "See the verdicts"),
    "Impact": Stop("Ask whether your results stand without them.", "See the impact"),
    "Report": Stop("Take the cleaned data, a report and a methods text.", "Write the report"),
}
NEXT_STOP = dict(pairwise(ROAD)) | {"Plan and sources": "Impact"}
SECTIONS = {
    "Screen": ["Data", "Flagged persons", "Impact", "Report", "Plan and sources"],
    "Diagnose": ["Model fit", "Landscape", "Heatmaps", "Information", "Classical indices", "Person reliability"],
    "Learn": ["Lab", "Simulation study"],
}
STYLE = Path(__file__).with_name("style.css").read_text("utf-8")


def page(title: str) -> st.Page:
    """The page with this title, to link to or to run."""
    file = APP_FOLDER / "pages" / f"{_address(title)}.py"
    return st.Page(file, title=title, default=title == "Data")


def navigation() -> st.Page:
    """Set up the sidebar's menu, and return the page to run."""
    st.session_state["navigated"] = True
    return st.navigation(
        {section: [page(title) for title in titles] for section, titles in SECTIONS.items()}, expanded=True
    )


def show_current_page() -> None:
    compile_in_background()
    current = navigation()
    st.set_page_config(page_title=f"{current.title} · personfit", page_icon=brand.MARK, layout="wide")
    st.logo(brand.LOGO, size="large", icon_image=brand.MARK)
    st.html(f"<style>{STYLE}{_road_numbers()}</style>")
    try:
        with TRAFFIC.page():
            current.run()
    except InputError as error:
        st.error(md(pointed(str(error))))


def _address(title: str) -> str:
    return title.lower().replace(" ", "_")


def _road_numbers() -> str:
    """A page's own icon would be fetched from the internet, so the style numbers the links."""
    rules = [
        f'[data-testid=stSidebarNavLink][href$="/{_address(title) if number > 1 else ""}"]::after'
        f'{{ content: "{number}" / ""; }}'
        for number, title in enumerate(ROAD, 1)
    ]
    return "".join(rules)
