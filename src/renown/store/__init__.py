"""A workspace on disk: its settings, its database and the migrations between formats."""
