"""A reader for each kind of memory that people bring."""
