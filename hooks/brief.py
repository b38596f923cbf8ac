"""The brief for one agent in one folder. The hook and its preview both make it here."""

import sqlite3

from ..core.config.recall import Limits
from ..core.recall.brief import brief
from .own_rules import already_loaded

LARGEST_BRIEF_TOKENS = 2250  # above about 9,000 bytes, agents cut the text or move it to a file


def budget(limits: Limits) -> int:
    return min(limits.max_tokens, LARGEST_BRIEF_TOKENS)


def brief_for(
    db: sqlite3.Connection,
    host: str,
    folder: str,
    project_id: int,
    now: float,
    limits: Limits,
    session: str = "",
) -> tuple[str, list[int], list[int]]:
    """The text, the ids of its facts, and the ids of those that the agent's rules files hold."""
    loaded = already_loaded(db, host, folder, project_id)
    capped = Limits(budget(limits), limits.min_trust, limits.half_life_days)
    text, ids = brief(db, project_id, now, capped, session, loaded)
    return text, ids, loaded
