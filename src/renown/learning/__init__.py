"""Train classifiers on labels, and measure how good a model is."""
