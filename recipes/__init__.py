"""How each shipped model is trained. See recipes/README.md."""
