"""Checks memory against a checkout: its stack, and the names that facts mention."""
