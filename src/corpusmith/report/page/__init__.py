"""The HTML report: one file, with nothing to fetch."""
