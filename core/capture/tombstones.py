"""Text that was forgotten, held only as a salted hash, so that old transcripts can't return it."""

import hashlib
import os
import re

from .. import clock
from ..store.database import Store

BLANK = "[forgotten]"
STARTS = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]|[^\sA-Za-z0-9]")


def bury(store: Store, text: str) -> None:
    salt = os.urandom(16)
    row = (salt, _digest(salt, text), len(text), clock.now())
    store.db.execute("INSERT INTO forgotten_text VALUES (?, ?, ?, ?)", row)


class Tombstones:
    def __init__(self, store: Store) -> None:
        self._rows = store.db.execute("SELECT * FROM forgotten_text").fetchall()

    def blanked(self, text: str, said_at: float) -> str:
        """What is said after the forgetting is new, and is kept."""
        for salt, digest, length, forgotten_at in self._rows:
            if said_at <= forgotten_at:
                kept, done = [], 0
                for start in (found.start() for found in STARTS.finditer(text)):
                    if start >= done and _digest(salt, text[start : start + length]) == digest:
                        kept += [text[done:start], BLANK]
                        done = start + length
                text = "".join(kept) + text[done:]
        return text


def _digest(salt: bytes, text: str) -> bytes:
    return hashlib.blake2b(text.lower().encode(), salt=salt, digest_size=16).digest()
