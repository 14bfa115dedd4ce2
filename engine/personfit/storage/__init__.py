"""The document that holds a user's work, and its stored forms: projects and crash copies."""
