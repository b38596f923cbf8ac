"""Connects agents to memtui and disconnects them: make a plan, show it, apply it."""
