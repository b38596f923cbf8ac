"""Finds the lasting facts in a conversation, offline. `distiller` is the place to start."""
