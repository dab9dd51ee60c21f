"""Accuracy and speed beside peers. See docs/figures.md."""
