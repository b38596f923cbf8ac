"""Finds the lasting facts in what a person typed, by rules alone."""

from .distiller import describe, distill, says

__all__ = ["describe", "distill", "says"]
