"""Puts back the bytes of the files that an action edited."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from ..errors import RefusedError, UndoBlockedError
from ..files import require_writable, rewrite
from ..store.database import Store
from ..store.file_edits import digest, edits_by_file
from ..text.display import plural

NOT_KEPT = "what it took out held a secret or was forgotten since, so memtui has no copy"


def restore_files(store: Store, action_id: int, count: int, summary: str) -> str:
    """Restores the `count` files, or none if one has changed. Returns what to add to the summary.

    One that is as it was needs nothing, so the same undo carries on after an interruption.
    """
    edits = {Path(path): rows for path, rows in edits_by_file(store, action_id).items()}
    restored: dict[Path, bytes | None] = {}
    lost = count - len(edits)
    try:
        for path, rows in edits.items():
            data = path.read_bytes() if path.exists() else None
            if digest(data) == rows[0]["before"] and path.parent.is_dir():
                continue
            if any(row["removed"] is None for row in rows):
                lost += 1
            elif data is None and rows[0]["before"]:
                raise RefusedError(f"{path} is not there now.")
            elif data is not None:
                if digest(data) != rows[0]["after"]:
                    raise RefusedError(f"{path} has changed since, and those edits would be lost.")
                require_writable(path)
                if digest(old := _before(data, rows)) == rows[0]["before"]:
                    restored[path] = old
                else:
                    lost += 1
        if lost == count:
            raise RefusedError(f"{NOT_KEPT}.")
        for path, old in restored.items():
            if old is None:
                _remove(path, edits[path][0]["folders"])
            else:
                rewrite(path, old)
    except RefusedError as error:
        raise UndoBlockedError(f"Can't undo {summary}: {error}") from None
    except OSError as error:
        cause = f"{error.filename or path}: {error.strerror}"
        raise UndoBlockedError(f"Can't undo {summary}: {cause}.") from None
    store.execute("DELETE FROM file_edits WHERE action_id = ?", (action_id,))
    return f", except in {plural(lost, 'file')}: {NOT_KEPT}" if lost else ""


def _before(data: bytes, rows: list[sqlite3.Row]) -> bytes | None:
    if not rows[0]["before"]:
        return None
    text = data.decode(rows[0]["encoding"])
    for row in reversed(rows):
        text = text[: row["start"]] + row["removed"] + text[row["start"] + row["length"] :]
    return text.encode(rows[0]["encoding"])


def _remove(path: Path, folders: int) -> None:
    path.unlink()
    with suppress(OSError):  # something else is in one by now
        for folder in path.parents[:folders]:
            folder.rmdir()
