"""Whether buzz predicts outcomes: launches, a series, or a survey."""
