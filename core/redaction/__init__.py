"""Finds secrets and private blocks in text, and replaces them with a marker."""
