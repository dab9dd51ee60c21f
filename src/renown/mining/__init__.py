"""Text mining on any corpus: codings, terms, clusters and components."""
