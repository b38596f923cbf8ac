"""Reads the ordinary tables of another system's SQLite file, and leaves no trace beside it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...errors import UnreadableError
from ...transcripts.sqlite import reading, table_names, write_ahead_log

Row = dict[str, Any]


class Tables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.names = set(table_names(db))

    def rows(self, table: str, where: str = "1", *values: object) -> Iterator[Row]:
        """Yields a table's rows. A table or a column that this version lacks reads as empty."""
        if table in self.names:
            query = f"SELECT * FROM {table} WHERE {where} ORDER BY rowid"
            for row in self._db.execute(query, values):
                yield defaultdict(lambda: None, zip(row.keys(), row, strict=True))

    def check(self, table: str) -> None:
        """Reads it through, so that damage shows before anything is imported."""
        for _ in self.rows(table):
            pass

    def distinct(self, table: str, column: str) -> list[Any]:
        if table not in self.names:
            return []
        query = f"SELECT {column} FROM {table} GROUP BY 1 ORDER BY min(rowid)"
        return [row[0] for row in self._db.execute(query)]


@contextmanager
def tables_of(path: Path) -> Iterator[Tables]:
    # Even a reader makes a log and its index, unless it is told that nobody is writing.
    mode = "mode=ro" if write_ahead_log(path.resolve()).exists() else "immutable=1"
    try:
        with reading(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as db:
            yield Tables(db)
    except sqlite3.Error as error:
        raise UnreadableError(f"{path} can't be read. SQLite says: {error}.") from error
