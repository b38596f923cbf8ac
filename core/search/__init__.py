"""Finding events and facts."""
