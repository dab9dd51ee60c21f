"""Findings: what the mentions say about each brand."""
