"""Searches facts and events: `query` parses, `plan` decides what to look for, `find` runs it."""
