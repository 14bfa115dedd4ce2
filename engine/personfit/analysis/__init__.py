"""What the public names return."""
