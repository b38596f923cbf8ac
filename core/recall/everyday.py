"""Which words a project uses every day. They say little about which fact a prompt needs.

"Checkpoint" is an unusual word, except in a tool for checkpoints.
"""

import sqlite3

from .cues import forms

SESSIONS, PROMPTS, CHARACTERS = 40, 8, 300  # how much is read: the latest, and each one's start
FADE = 0.5  # for each session that had a word, but one: a fact came from somewhere


def novelty(
    db: sqlite3.Connection, project_id: int, session: str, now: float, phrases: set[str]
) -> dict[str, float]:
    """Returns the share of its worth that each phrase keeps, by how many other sessions had it."""
    # The kind is tested twice, as only the first test lets SQLite use the index of prompts.
    rows = db.execute(
        f"""SELECT (SELECT group_concat(start, ' ') FROM (
                SELECT substr(text, 1, {CHARACTERS}) AS start FROM events WHERE session_id = s.id
                AND kind IN ('prompt', 'error') AND kind = 'prompt' ORDER BY at LIMIT {PROMPTS}))
        FROM sessions s WHERE project_id = ? AND started_at < ? AND native_id != ?
            AND parent_id IS NULL AND NOT scripted ORDER BY started_at DESC LIMIT {SESSIONS}""",
        (project_id, now, session),
    )
    said = [f" {text.lower()} " for (text,) in rows if text]
    kept = {}
    for phrase in phrases:
        sought = min(forms(phrase), key=len)
        if sought.isascii():  # a short word starts too many others
            sought = f" {sought}" if len(sought) > 3 else f" {phrase} "
        again = max(sum(sought in text for text in said) - 1, 0)
        kept[phrase] = 1 / (1 + FADE * again)
    return kept
