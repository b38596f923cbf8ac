"""Reads and edits agents' settings files as text, so that the person's layout and comments stay."""
