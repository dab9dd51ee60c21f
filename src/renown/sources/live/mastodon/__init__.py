"""Mastodon: hashtag timelines, search and the stream."""
