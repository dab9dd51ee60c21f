"""Which posts are real, separate voices: stages that need the whole corpus."""
