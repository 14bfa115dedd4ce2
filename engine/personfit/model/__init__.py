"""The likelihood, its parts, and how it is fitted."""
