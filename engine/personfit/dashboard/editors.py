"""The Data page's choice of scales, and its form for their wording."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from personfit.dashboard import widgets
from personfit.dashboard.data import Data


def choose_scales(data: Data) -> None:
    chosen = st.multiselect(
        "Scales to screen", list(data.document.known_scales), list(data.settings.scales), key=f"scales-{data.revision}"
    )
    if not chosen:
        st.caption("Choose at least one scale.")
    elif set(chosen) != set(data.settings.scales):
        scales = {name: scale for name, scale in data.document.known_scales.items() if name in chosen}
        widgets.attempt(lambda: data.change_settings(replace(data.settings, scales=scales), "the choice of scales"))


def edit_wording(data: Data) -> None:
    assert data.survey
    settings = data.settings
    items = data.survey.items
    texts = [text for scale in data.survey.scales.values() for text in scale.texts]
    before = pd.DataFrame(
        {"question": texts, "answer labels": [settings.labels.get(item, "") for item in items]},
        pd.Index(items, name="item"),
    )
    with st.form(f"wording-{data.revision}"):
        st.caption("Type or paste the questions. Write answer labels as 1=never; 2=sometimes; 3=often.")
        after = st.data_editor(before, disabled=["item"], alt="Question texts and answer labels").fillna("")
        if st.form_submit_button("Apply", type="primary"):
            typed, labels = (after[column][after[column] != before[column]].to_dict() for column in before)
            worded = replace(settings, texts={**settings.texts, **typed}, labels={**settings.labels, **labels})
            widgets.attempt(lambda: data.change_settings(worded, "the wording"))
