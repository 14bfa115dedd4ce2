"""The results as sentences, as plain data and as one HTML file."""
