"""Reads Codex's rollouts."""
