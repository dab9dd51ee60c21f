"""Findings as pages, workbooks and JSON, and tables as files."""
