"""Reads a checkout: its folders, git's files, its manifests and its source files."""
