"""What fitted parameters say about each person."""
