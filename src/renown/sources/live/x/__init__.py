"""X: search and the filtered stream, under a spending cap."""
