"""Numbers only: shares and their intervals."""
