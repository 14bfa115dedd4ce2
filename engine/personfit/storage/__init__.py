"""Projects and crash copies, with their schemas and migrations."""
