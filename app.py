"""The dashboard's entry point. `personfit` runs it; so does `streamlit run app.py`."""

from personfit.dashboard.navigation import show_current_page

show_current_page()
