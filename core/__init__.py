"""The memory itself. Imports no front end."""
