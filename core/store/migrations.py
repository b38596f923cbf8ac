"""Brings a store up to this version's schema."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from ..errors import StoreError

APPLICATION_ID = 0x6D747569  # "mtui"
Migration = Callable[[sqlite3.Connection], None]


def _script(name: str) -> Migration:
    def run(db: sqlite3.Connection) -> None:
        # executescript() would commit first, and so part a migration from its version number.
        statement = ""
        for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
            statement += f"{line}\n"
            if sqlite3.complete_statement(statement):
                db.execute(statement)
                statement = ""

    return run


# Only ever grows at the end.
MIGRATIONS: list[Migration] = [
    _script("0001_initial.sql"),
    _script("0002_rewinds_and_loss.sql"),
    _script("0003_clean_ups_and_corrections.sql"),
]


def checked_version(db: sqlite3.Connection, path: Path) -> int:
    """Returns the store's version. Refuses, untouched, a newer store or another program's file."""
    version, owner, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if tables and owner != APPLICATION_ID:
        raise StoreError(f"{path} is not a memtui store. Move it away, or set MEMTUI_HOME.")
    if version > len(MIGRATIONS):
        raise StoreError(f"{path} was written by a newer memtui. Upgrade memtui to open it.")
    return int(version)


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Runs the migrations that the store still lacks. Call it with the write lock held."""
    done = checked_version(db, path)
    for number, step in enumerate(MIGRATIONS[done:], done + 1):
        step(db)
        db.execute(f"PRAGMA user_version = {number}")
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
