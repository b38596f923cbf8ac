"""The store's file: whether it is there, whether it ever was, and making a new one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..errors import LockedStoreError
from ..locking import Lock
from ..paths import Home

MADE = "store-made"  # an empty file beside the store, which tells a loss from a first run


def is_missing(home: Home) -> bool:
    """Whether the file is absent or empty."""
    try:
        return not home.store.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return True


def identity(home: Home) -> int | None:
    """Returns a number that differs once the file has been deleted, emptied or replaced."""
    try:
        found = home.store.stat()
    except FileNotFoundError:
        return None
    return found.st_ino if found.st_size else None


def note_made(home: Home) -> None:
    if not (home.data / MADE).exists():
        (home.data / MADE).touch(0o600)


@contextmanager
def file_for_store(home: Home, lock_wait: float) -> Iterator[None]:
    """Makes the file if it is missing. Other processes then wait until the block has filled it."""
    home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not is_missing(home):
        yield
        return
    busy = LockedStoreError(f"{home.store} is being made. Try again in a moment.")
    with Lock(home.data / "store.lock", lock_wait, busy):
        if is_missing(home):
            # A process may still have the lost files open, and must share none with the new store.
            real = home.store.resolve()
            for ending in ("-wal", "-shm", "-journal", ""):
                Path(f"{real}{ending}").unlink(missing_ok=True)
            real.touch(mode=0o600)  # SQLite gives the WAL and its index the same mode
        yield


def existing(path: Path, mode: str = "ro") -> closing[sqlite3.Connection]:
    """Returns a plain connection that never makes the file."""
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True))


def lost_at(db: sqlite3.Connection) -> float | None:
    """Returns when this store took the place of a lost one, until the person starts afresh."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'lost_store'").fetchone():
        return None
    noticed_at: float | None = db.execute("SELECT min(noticed_at) FROM lost_store").fetchone()[0]
    return noticed_at
