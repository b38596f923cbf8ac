"""Finds the lasting facts in a conversation, offline."""

from .claims import describe
from .distiller import distill, distill_paste
from .quotes import says

__all__ = ["describe", "distill", "distill_paste", "says"]
