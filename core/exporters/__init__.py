"""Writes memory out: as JSON, a rules file, an Obsidian vault or a graph."""
