"""Finds rules files and agents' notes, and keeps memory in step with them."""
