"""Finds the lasting facts in what a person typed, by rules alone."""

from .distiller import describe, distill

__all__ = ["describe", "distill"]
