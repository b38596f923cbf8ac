"""The code map: a project's definitions, imports and calls, in a cache beside the store."""
