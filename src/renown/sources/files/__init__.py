"""Files and frames become tables, and tables become posts."""
