"""A reader for each language. Each says what its nodes mean, and `outline` does the rest."""
