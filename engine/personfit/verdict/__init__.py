"""From a model and responses to a probability, a verdict and its reason."""
