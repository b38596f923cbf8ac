"""A connection to the store, its transactions and locks, and its failures in plain words."""

import errno
import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlite_fts4 import register_functions

from .. import clock
from ..config.load import Config
from ..errors import DamagedStoreError, LockedStoreError, RefusedError, StoreError
from ..locking import Lock
from ..paths import Home
from .fact_cues import fill_cues
from .migrations import checked_version
from .pace import in_a_long_write
from .store_file import file_for_store, identity

LEAST_VERSION = (3, 34)  # an older one takes a sound FTS5 index with no content for damaged
FEATURES = {
    "FTS4": "CREATE VIRTUAL TABLE four USING fts4(x)",
    "FTS5": "CREATE VIRTUAL TABLE five USING fts5(x)",
    "JSON": "SELECT * FROM json_each('[]')",
}
LOCK_WAIT_SECONDS = 10.0
CACHE_KILOBYTES = 24_000  # at most; the default, 2,000, is less than one step of an ingest touches
CHECKPOINT_PAGES = 8_000  # a page that many steps rewrite is then copied once
IN_LIST = "IN (SELECT value FROM json_each(?))"  # takes a list or a set, of any length
Values = Sequence[object] | Mapping[str, object]
UPKEEP_WAIT_SECONDS = 30.0


class Store:
    """One connection, with the settings that it was opened under. It stays on its thread."""

    hides_listed = False  # from what is read: set while an agent is the reader

    def __init__(
        self,
        home: Home,
        config: Config,
        lock_wait: float = LOCK_WAIT_SECONDS,
        upgrade: Callable[["Store"], None] | None = None,
    ) -> None:
        """Without an `upgrade`, as in a hook, the schema may be that of any release."""
        self.home = home
        self.config = config
        self._file: int | None = None
        self._lock_wait = lock_wait
        require_sqlite()
        with as_store_errors(home.store), file_for_store(home, lock_wait):
            self.db = sqlite3.connect(home.store, timeout=lock_wait, isolation_level=None)
            try:
                self._prepare(lock_wait)
                if upgrade:
                    upgrade(self)
                self._file = identity(home)
            except BaseException:
                self.db.close()
                raise

    def _prepare(self, lock_wait: float) -> None:
        self.db.row_factory = sqlite3.Row
        register_functions(self.db)
        version = checked_version(self.db, self.home.store)
        _use_wal(self.db, lock_wait, is_new=not version)
        self.db.execute("PRAGMA synchronous = NORMAL")
        self.db.execute("PRAGMA foreign_keys = ON")
        self.db.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
        self.db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Runs the block as one transaction, under the write lock. An inner use joins the outer."""
        if self.db.in_transaction:
            yield
            return
        with as_store_errors(self.home.store):
            if self._file not in (None, identity(self.home)):  # the write would go nowhere
                raise StoreError(
                    f"{self.home.store} was deleted or replaced while in use. Start memtui again."
                )
            try:
                self._begin()
                yield
                fill_cues(self.db)
                self.db.commit()
            finally:
                self.db.rollback()

    def _begin(self) -> None:
        """Takes the write lock. A patient store waits out a step of upkeep that can't be split."""
        while True:
            try:
                self.db.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                may_wait = "BUSY" in error.sqlite_errorname and self._lock_wait >= LOCK_WAIT_SECONDS
                if not (may_wait and in_a_long_write(self.home)):
                    raise

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Shows the block one moment of the store, while others go on writing."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN")
        try:
            yield
        finally:
            self.db.rollback()

    def shown(self, alias: str) -> str:
        """Returns the SQL condition for the facts that this reader may see."""
        return f"NOT {alias}.listed" if self.hides_listed else "1"

    def execute(self, query: str, values: Values = ()) -> sqlite3.Cursor:
        """Runs a statement. A list or a set at a `?` is passed as JSON, for `IN_LIST`."""
        if not isinstance(values, Mapping):
            values = [json.dumps([*v]) if isinstance(v, (list, set)) else v for v in values]
        return self.db.execute(query, values)

    def tuples(self, query: str, values: Values = ()) -> list[Any]:
        """Returns the rows as tuples, which are quicker to make and to unpack than a `Row`."""
        cursor = self.execute(query, values)
        cursor.row_factory = None
        return cursor.fetchall()

    def column(self, query: str, values: Values = ()) -> list[Any]:
        """Returns the first value of each row."""
        return [row[0] for row in self.tuples(query, values)]

    def value(self, query: str, values: Values = ()) -> Any:
        """Returns the first value of the first row, or None if there is no row."""
        row = self.execute(query, values).fetchone()
        return row[0] if row else None

    def exists(self, query: str, values: Values = ()) -> bool:
        return self.execute(query, values).fetchone() is not None

    def insert(self, table: str, row: Mapping[str, object], verb: str = "INSERT") -> int:
        """Adds a row, bypassing the journal. Returns its id, or 0 if it was ignored."""
        query = f"{verb} INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        cursor = self.db.execute(query, [*row.values()])
        return (cursor.lastrowid or 1) if cursor.rowcount else 0  # not every table has ids

    def primary_key(self, table: str) -> list[str]:
        query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
        return self.column(query, (table,)) or ["rowid"]

    def now(self) -> float:
        """Returns the moment at which its memory stands, from which trust is computed."""
        return clock.now()

    def wait_for_locks(self, seconds: float) -> None:
        self._lock_wait = seconds
        self.db.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")

    def outside_changes(self) -> int:
        """Returns a number that differs once another connection has committed."""
        return int(self.value("PRAGMA data_version"))

    def revision(self) -> tuple[int, int]:
        """Returns a value that differs after any write, by this connection or another."""
        return self.outside_changes(), self.db.total_changes

    def close(self) -> None:
        self.db.close()
        self._file = None


@cache
def require_sqlite() -> None:
    """Raises StoreError if SQLite is too old. Call it first, or a sound store seems damaged."""
    if sqlite3.sqlite_version_info < LEAST_VERSION:
        wanted, lack = f"{'.'.join(map(str, LEAST_VERSION))} or later", ""
    elif missing := [name for name, probe in FEATURES.items() if not _runs(probe)]:
        wanted, lack = f"with {', '.join(missing)}", ", built without"
    else:
        return
    raise StoreError(
        f"memtui needs SQLite {wanted}, and this Python has {sqlite3.sqlite_version}{lack}."
        " Install memtui with another Python, such as one from uv or conda."
    )


def _runs(statement: str) -> bool:
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute(statement)
        except sqlite3.OperationalError:
            return False
        return True


def _use_wal(db: sqlite3.Connection, lock_wait: float, is_new: bool) -> None:
    # Changing the journal mode doesn't wait for locks, and two first runs can race.
    deadline = time.monotonic() + lock_wait
    while True:
        try:
            if is_new:  # so that free pages can be given back a few at a time
                db.execute("PRAGMA auto_vacuum = INCREMENTAL")
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


CAUSES = {
    "BUSY": "is locked by another process. Try again in a moment.",
    "CANTOPEN": "can't be opened. It or its folder may be read-only, or not yours.",
    "CORRUPT": "is damaged. Run `memtui doctor`, which names a backup to go back to.",
    "FULL": "can't grow: the disk is full.",
    "IOERR": "can't be read or written: the disk reports an error.",
    "NOTADB": "is not a SQLite file. Move it away, or set MEMTUI_HOME.",
    "READONLY": "is read-only. Check its permissions and those of its folder.",
}
KINDS = {"BUSY": LockedStoreError, "CORRUPT": DamagedStoreError, "NOTADB": DamagedStoreError}


@contextmanager
def as_store_errors(path: Path) -> Iterator[None]:
    """Turns the failures of a disk or a lock into words. Our own mistakes pass through."""
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "SQLITE_")
        code = "FULL" if name == "SQLITE_IOERR_SHMSIZE" else name.split("_")[1]
        if code not in CAUSES:
            raise
        raise KINDS.get(code, StoreError)(f"{path} {CAUSES[code]}") from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StoreError(
                f"Can't write {error.filename or 'a file'}: the disk is full."
            ) from error
        if error.filename is None:
            raise
        raise StoreError(f"Can't use {error.filename}: {error.strerror}.") from error


@contextmanager
def exclusively(home: Home, wait: float = UPKEEP_WAIT_SECONDS) -> Iterator[None]:
    """Runs the block once no other such job is running. Refuses after `wait` seconds."""
    busy = RefusedError("Another archive, backup or erasure is running. Try later.")
    with as_store_errors(home.store), Lock(home.data / "upkeep.lock", wait, busy):
        yield
