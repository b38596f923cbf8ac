"""What `memory.search` and `memory.recall` return."""

from ..search.find import EventHit, Results
from ..search.query import FILTERS
from ..search.rank_facts import Why

__all__ = ["FILTERS", "EventHit", "Results", "Why"]
