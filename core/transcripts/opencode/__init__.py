"""Reads OpenCode's database and exports."""
