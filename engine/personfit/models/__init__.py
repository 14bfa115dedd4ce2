"""The likelihood, its optimiser, and the models that they fit."""
