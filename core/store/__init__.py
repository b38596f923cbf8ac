"""The SQLite file: its schema, and the queries that read and write it."""
