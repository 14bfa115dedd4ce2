"""The analyst's own analyses, with design-based errors, under each defensible choice of whom to keep."""
