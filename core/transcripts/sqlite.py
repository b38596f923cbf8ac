"""Opens another program's SQLite file, for reading only."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

TABLES = "sqlite tables"  # the key under which a database's tables stand in for first records
SIDECARS = (".db-wal", ".db-shm", ".db-journal")
LOCK_WAIT_SECONDS = 2.0


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def write_ahead_log(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


@contextmanager
def read_only(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens the file. Failures are OSErrors, so that none is taken for a fault of our store."""
    try:
        with reading(_connect(path)) as db:
            yield db
    except (sqlite3.Error, IndexError) as error:  # IndexError: a column that isn't there
        raise OSError(errno.EIO, str(error), str(path)) from error


def reading(db: sqlite3.Connection) -> AbstractContextManager[sqlite3.Connection]:
    """Gives columns by name, and bears with text that isn't UTF-8."""
    db.row_factory = sqlite3.Row
    db.text_factory = lambda raw: raw.decode(errors="replace")
    return closing(db)


def table_names(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]


def _connect(path: Path) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?mode=ro"
    db = sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_SECONDS)
    try:
        table_names(db)
    except sqlite3.Error as error:
        db.close()
        # In a read-only folder SQLite can't make the log's index. With no log, none is needed.
        no_index = "READONLY" in error.sqlite_errorname or "CANTOPEN" in error.sqlite_errorname
        if not no_index or write_ahead_log(path).exists():
            raise
        return sqlite3.connect(f"{uri}&immutable=1", uri=True)
    return db
