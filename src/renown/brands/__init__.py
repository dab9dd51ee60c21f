"""Which brand a post is about."""
