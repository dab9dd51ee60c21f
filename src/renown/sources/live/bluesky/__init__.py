"""Bluesky: Jetstream and search."""
