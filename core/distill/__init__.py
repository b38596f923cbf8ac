"""Finds the lasting facts in a conversation, offline."""

from .claims import describe
from .distiller import distill
from .quoting import says

__all__ = ["describe", "distill", "says"]
