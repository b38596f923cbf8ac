"""Writes memory as an Obsidian vault, and keeps what the person adds to it."""
