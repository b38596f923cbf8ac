"""What memtui changed in people's files: each stretch that it touched, and digests of the whole."""

import hashlib
import sqlite3
from itertools import groupby

from .database import Store
from .journal import FILES


def digest(data: bytes | None) -> str:
    """Stands for a file's bytes. It is empty for a file that isn't there."""
    return "" if data is None else hashlib.sha256(data).hexdigest()


def edits_by_file(store: Store, action_id: int) -> dict[str, list[sqlite3.Row]]:
    """Returns the stretches that an action changed in each file, in the file's order."""
    query = "SELECT * FROM file_edits WHERE action_id = ? ORDER BY path, id"
    rows = store.execute(query, (action_id,))
    return {path: [*own] for path, own in groupby(rows, lambda row: row["path"])}


def drop_edits(store: Store, action_id: int, path: str) -> None:
    """Forgets the edit of a file that was never made."""
    store.execute("DELETE FROM file_edits WHERE action_id = ? AND path = ?", (action_id, path))
    store.execute(
        """UPDATE changes SET after = json_object('files', json_extract(after, '$.files') - 1)
        WHERE action_id = ? AND table_name = ?""",
        (action_id, FILES),
    )


def drop_action(store: Store, action_id: int) -> None:
    """Removes an action that wrote no file after all, or it would take up a step of undo."""
    store.execute("DELETE FROM changes WHERE action_id = ?", (action_id,))
    store.execute("DELETE FROM actions WHERE id = ?", (action_id,))


def corrections(store: Store) -> list[tuple[str, int, str]]:
    """Returns each note that an agent was left: the folder of its notes, the fact, the path."""
    return store.tuples("SELECT corrects, fact_id, path FROM file_edits WHERE corrects != ''")
