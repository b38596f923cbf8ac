"""What the store needs of the SQLite library that Python was built with."""

import sqlite3
from contextlib import closing
from functools import cache

from ..errors import StoreError

LEAST_VERSION = (3, 34)  # an older one takes a sound FTS5 index with no content for damaged
FEATURES = {
    "FTS4": "CREATE VIRTUAL TABLE four USING fts4(x)",
    "FTS5": "CREATE VIRTUAL TABLE five USING fts5(x)",
    "JSON": "SELECT * FROM json_each('[]')",
}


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
