"""Reads a repository's stack from its manifests, and checks facts against it."""
