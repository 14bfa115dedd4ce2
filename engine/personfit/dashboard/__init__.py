"""State, cache and shared widgets of the Streamlit app."""
