"""Files become a Survey."""
