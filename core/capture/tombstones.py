"""Text that was forgotten, held only as a salted hash, so that old transcripts can't return it."""

import hashlib
import os
import re
from functools import cache

from .. import clock
from ..store.database import Store

BLANK = "[forgotten]"
GROUPS = 8


def bury(store: Store, text: str) -> None:
    """The salt tells three bits of the first letter, so that few places need to be hashed."""
    text = " ".join(text.split())
    salt = bytes([_group(text[0])]) + os.urandom(15)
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
                for found in _candidates(salt[0], length).finditer(text):
                    if found.start() >= done and _digest(salt, found[1]) == digest:
                        kept += [text[done : found.start()], BLANK]
                        done = found.end(1)
                text = "".join(kept) + text[done:]
        return text


def _group(character: str) -> int:
    return ord(character.lower()) % GROUPS if character.isascii() else GROUPS


@cache
def _candidates(group: int, length: int) -> re.Pattern[str]:
    """Every stretch that could be the text, however its spaces and lines are broken."""
    letters = "".join(c for c in map(chr, range(33, 127)) if _group(c) == group)
    first = f"[{re.escape(letters)}]" if letters else r"[^\0-\x7f\s]"
    return re.compile(rf"(?=({first}(?:\s++|\S){{{length - 1}}}))")


def _digest(salt: bytes, text: str) -> bytes:
    folded = " ".join(text.lower().split())
    return hashlib.blake2b(folded.encode(), salt=salt, digest_size=16).digest()
