"""What posts are about: themes, and sentiment toward each."""
