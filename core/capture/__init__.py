"""The way from a transcript into the store."""
