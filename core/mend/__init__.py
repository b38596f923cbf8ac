"""Finds the lines of agents' files that memory has overruled, and edits those files."""
