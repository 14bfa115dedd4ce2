"""The mixture paper's simulation study, survey planning, and the Lab's experiments."""
