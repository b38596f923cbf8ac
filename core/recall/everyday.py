"""Which words a project uses every day. They say little about which fact a prompt needs.

"Checkpoint" is an unusual word, except in a tool for checkpoints.
"""

import sqlite3

from ..text.lexicon import base

SESSIONS, PROMPTS, CHARACTERS = 40, 8, 300  # how much is read: the latest, and each one's start
FADE = 0.25

_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


class Everyday:
    """The prompts of the project's other sessions."""

    def __init__(self, db: sqlite3.Connection, project_id: int, session: str, now: float) -> None:
        # The kind is tested twice, as only the first test lets SQLite use the index of prompts.
        rows = db.execute(
            f"""SELECT (SELECT CAST(group_concat(start, ' ') AS BLOB) FROM (
                SELECT substr(text, 1, {CHARACTERS}) AS start FROM events WHERE session_id = s.id
                AND kind IN ('prompt', 'error') AND kind = 'prompt' ORDER BY at LIMIT {PROMPTS}))
            FROM sessions s WHERE project_id = ? AND started_at < ? AND native_id != ?
                AND parent_id IS NULL AND NOT scripted ORDER BY started_at DESC LIMIT {SESSIONS}""",
            (project_id, now, session),
        )
        self._said = [b" %b " % text.lower().translate(_SPACED) for (text,) in rows if text]
        self._counts: dict[str, int] = {}

    def sessions_with(self, phrase: str) -> int:
        if phrase not in self._counts:
            start = base(phrase)
            if start.isascii():  # a short word starts too many others
                start = f" {start}" if len(start) > 3 else f" {phrase} "
            sought = start.encode()
            self._counts[phrase] = sum(sought in text for text in self._said)
        return self._counts[phrase]

    def share(self, word: str) -> float:
        """Returns how much of its weight a word keeps. One session is free: a fact came from it."""
        return 1 / (1 + FADE * max(self.sessions_with(word) - 1, 0))
