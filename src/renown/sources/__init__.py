"""Anything outside becomes posts."""
