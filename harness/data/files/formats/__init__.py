"""One reader for each format but plain text."""
