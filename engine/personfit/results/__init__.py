"""From verdicts to the cleaned data, and what that does to the results."""
