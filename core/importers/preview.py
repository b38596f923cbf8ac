"""A throwaway copy of the store, on which a preview does what the import would."""

import sqlite3

from sqlite_fts4 import register_functions

from ..errors import StoreError
from ..store.database import CACHE_KILOBYTES, Store


class Rehearsal(Store):
    """Making it only reads the store. SQLite keeps it in a file with no name, gone at any exit."""

    def __init__(self, store: Store) -> None:
        self.home, self.config = store.home, store.config
        self._file = None
        self.db = sqlite3.connect("", isolation_level=None)
        self.db.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
        try:
            store.db.backup(self.db)
        except sqlite3.OperationalError as error:
            self.db.close()
            raise StoreError(
                f"A preview needs a copy of the store in the temporary folder: {error}."
                " Make room there, or import with --yes, which can be undone."
            ) from error
        self.db.row_factory = sqlite3.Row
        register_functions(self.db)
        self.db.execute("PRAGMA foreign_keys = ON")
