"""Takes values out of other programs' fields, which may have any shape."""

import re
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ... import clock
from ...errors import UnreadableError
from ...transcripts.sqlite import reading, table_names, write_ahead_log

Row = dict[str, Any]


def words(value: object) -> str:
    """A value as text. Missing, null and empty are alike."""
    return str(value).strip() if isinstance(value, str | int | float) else ""


def label(value: object) -> str:
    """One of a few known values, such as a status, however it was typed."""
    return unicodedata.normalize("NFKC", words(value)).casefold().rstrip(".")


def listed(value: object) -> tuple[str, ...]:
    """The items of a list, or of one line with commas. `*.{ts,tsx}` is one item."""
    if not isinstance(value, list):
        value = re.split(r",(?![^{]*\})", re.sub(r"^\[(?!\[)(.*)\]$", r"\1", words(value)))
    return tuple(filter(None, (words(item).strip("\"'") for item in value)))


def share(value: object) -> float:
    """A number from 0 to 1. Anything else counts as 1."""
    try:
        number = float(words(value))
    except ValueError:
        return 1.0
    return number if 0 <= number <= 1 else 1.0


def moment(value: object) -> float | None:
    """Reads a time as `clock.parse_time` does, but a bare day is a local one."""
    text = words(value).upper().replace(" UTC", "Z")
    at = clock.parse_time(text)
    is_a_day = at and len(text) <= 10 and not clock.EPOCH_TIME.fullmatch(text)
    return clock.parse_iso(text) if is_a_day else at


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
