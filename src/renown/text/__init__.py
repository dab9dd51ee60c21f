"""Text handling that several parts share: patterns, brand terms, words, languages."""
