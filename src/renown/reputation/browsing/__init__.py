"""Findings and posts for any filter, quickly, from a compact snapshot of the evidence."""
