"""Text that was forgotten, held only as a salted hash, so that old transcripts can't return it."""

import hashlib
import os
import re
from functools import cache

from .. import clock
from .database import IN_LIST, Store
from .events import mark_forgotten
from .projects import merged_uids, project_uid

BLANK = "[forgotten]"
GROUPS = 8


def add_tombstone(store: Store, text: str) -> None:
    """Records forgotten text as a hash, so that it is blanked whenever it is read again."""
    text = " ".join(text.split())
    # The salt tells three bits of the first letter, so that few places need to be hashed.
    salt = bytes([_group(text[0])]) + os.urandom(15)
    row = (salt, _digest(salt, text), len(text), clock.now())
    store.execute("INSERT INTO forgotten_text VALUES (?, ?, ?, ?)", row)


def bury_wording(store: Store, fact_id: int) -> None:
    """Records a fact's wording, so that a better distiller can't find it in another session."""
    rows = store.execute(
        """SELECT p.uid, text FROM facts f JOIN projects p ON p.id = project_id OR scope = 'global'
        WHERE f.id = ?""",
        (fact_id,),
    )
    mark_forgotten(store, [_wording_mark(*row) for row in rows])


def is_buried_wording(store: Store, project_id: int, text: str) -> bool:
    """Whether it was forgotten in this project, or in one that was since merged into it."""
    own = store.column("SELECT uid FROM projects WHERE id = ?", (project_id,))
    uids = own + merged_uids(store, project_id)
    query = "SELECT 1 FROM removed_events WHERE uid = ?"
    return any(store.exists(query, (_wording_mark(uid, text),)) for uid in uids)


def bury_lines(store: Store, fact_ids: list[int]) -> None:
    """Records the lines of files that say these facts, so that following leaves them out."""
    rows = store.execute(
        f"""SELECT coalesce(p.uid, ''), quote FROM (
            SELECT fact_id, quote FROM file_lines UNION SELECT fact_id, quote FROM past_lines
            UNION SELECT fact_id, quote FROM receipts WHERE line IS NOT NULL)
        JOIN facts f ON f.id = fact_id
        LEFT JOIN projects p ON p.id = project_id AND scope = 'project' WHERE f.id {IN_LIST}""",
        (fact_ids,),
    )
    mark_forgotten(store, [_wording_mark(uid, f"line {quote}") for uid, quote in rows])


def bury_line(store: Store, project_id: int | None, quote: str, why: str) -> None:
    """Records one line, which is then left out by those who ask `is_buried_line` with `why`."""
    mark_forgotten(store, [_wording_mark(project_uid(store, project_id) or "", f"{why} {quote}")])


def is_buried_line(store: Store, project_id: int | None, quote: str, why: str = "line") -> bool:
    """Whether it was forgotten in this project, or as a global fact."""
    query = "SELECT 1 FROM removed_events WHERE uid = ?"
    if store.exists(query, (_wording_mark("", f"{why} {quote}"),)):
        return True
    return project_id is not None and is_buried_wording(store, project_id, f"{why} {quote}")


def _wording_mark(uid: str, text: str) -> bytes:
    """The project's random uid is the salt."""
    return _digest(b"", f"{uid} {text}")


class Tombstones:
    """Blanks forgotten text in what is about to be stored."""

    def __init__(self, store: Store) -> None:
        self._rows = store.execute("SELECT * FROM forgotten_text").fetchall()

    def blanked(self, text: str, said_at: float) -> str:
        """Returns the text without what was forgotten after `said_at`. What is said later stays."""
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
    """Matches every stretch that could be the text, however its spaces and lines are broken."""
    letters = "".join(c for c in map(chr, range(33, 127)) if _group(c) == group)
    first = f"[{re.escape(letters)}]" if letters else r"[^\0-\x7f\s]"
    return re.compile(rf"(?=({first}(?:\s++|\S){{{length - 1}}}))")


def _digest(salt: bytes, text: str) -> bytes:
    folded = " ".join(text.lower().split())
    return hashlib.blake2b(folded.encode(), salt=salt, digest_size=16).digest()
