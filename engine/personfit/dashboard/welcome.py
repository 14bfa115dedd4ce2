"""The Data page before any file is open: what the product is, what it finds, and how to begin."""

import streamlit as st

from personfit.dashboard import brand, opening, widgets
from personfit.dashboard.navigation import ROAD
from personfit.dashboard.workspace import Workspace


def draw(workspace: Workspace) -> None:
    widgets.finding(
        "personfit finds who answered your survey carelessly, how sure that is, and what it does to your results."
    )
    with st.container(gap="xsmall"):
        st.markdown(brand.opening_picture(), unsafe_allow_html=True)
        st.caption("Three made-up respondents. A dot is an answer, and blue is what the model expects.")
    opening.offer_files(workspace)
    if workspace.reviews.journal:
        st.markdown(":material/lock: Your data stay on this computer.")
    else:
        st.markdown(":material/lock: Your data stay in this server's memory, and nothing is kept on its disk.")
    for column, (number, (title, step)) in zip(st.columns(len(ROAD)), enumerate(ROAD.items(), 1)):
        column.markdown(f"**{number}\\. {title}**  \n{step.purpose}")
