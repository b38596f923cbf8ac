"""Compares facts. `compare` judges two claims, and `resolver` stores the outcome."""
