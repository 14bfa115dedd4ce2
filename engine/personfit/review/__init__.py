"""From flags to decisions: the review, its impact, and what is saved or exported."""
