"""Finds the lasting facts in a conversation, offline."""

from .claims import describe
from .distiller import distill, distill_paste
from .quoting import says

__all__ = ["describe", "distill", "distill_paste", "says"]
