"""How far each transcript has been read."""

import json
import sqlite3

from .. import clock
from ..text.display import count_tokens
from ..transcripts.base import READERS_VERSION, Position
from .database import Store


def get_source(store: Store, path: str) -> sqlite3.Row | None:
    """Returns its `host`, `signature` and `position`, and whether older readers read it."""
    query = """SELECT host, signature, position, json_extract(position, '$.offset')
        AND coalesce(json_extract(position, '$.version'), 1) < ? AS is_outdated
        FROM sources WHERE path = ?"""
    row: sqlite3.Row | None = store.execute(query, (READERS_VERSION, path)).fetchone()
    return row


def saved_position(store: Store, path: str) -> str | None:
    position: str | None = store.value("SELECT position FROM sources WHERE path = ?", (path,))
    return position


def is_transcript(store: Store, path: str) -> bool:
    """Whether a reader has known this file."""
    return store.exists("SELECT 1 FROM sources WHERE path = ? AND host IS NOT NULL", (path,))


def source_paths(store: Store, host: str, holding: str) -> list[str]:
    """Returns the paths of an agent's transcripts that have this text in them."""
    query = "SELECT path FROM sources WHERE host = ? AND instr(path, ?)"
    return store.column(query, (host, holding))


def save_source(
    store: Store, path: str, host: str | None, signature: str, position: Position
) -> str:
    """Records a reading, and returns its position as it is stored."""
    stored, tokens = json.dumps(vars(position)), count_tokens(position.raw_characters)
    row = (path, host, signature, stored, tokens, position.skipped_lines, clock.now())
    store.execute("REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    return stored
