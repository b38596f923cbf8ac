"""The JSON export, and reading it back. docs/reference/formats.md describes the format."""
