"""Ties facts to the files, symbols, packages and scripts that they name."""
