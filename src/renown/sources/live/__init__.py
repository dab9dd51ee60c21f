"""Live platforms become posts."""
