"""Keeps memory in step with the lines of a file, for `import` and for following alike."""
