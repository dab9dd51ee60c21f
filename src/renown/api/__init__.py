"""The Python interface, which the command line wraps."""
