"""The JSON export, and reading it back. docs/import-export.md describes the format."""
