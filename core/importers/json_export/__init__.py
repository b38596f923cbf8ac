"""Imports the person's own JSON export. docs/reference/formats.md describes the format."""
