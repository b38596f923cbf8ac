"""What a session was about, in its own words: goal, files, outcome and decisions."""

from .keeping import Summary, get_summary, summarise

__all__ = ["Summary", "get_summary", "summarise"]
