"""An import as one step of undo, with a record of the raw logs that it added."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from ..model import PERSON, Fact
from ..store.database import Store
from ..store.journal import IMPORT, MEMTUI, Action, Row

VERB = "imported"


def last_id(store: Store, table: str) -> int:
    """Under the write lock, every row above it is the import's own."""
    row = store.db.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).fetchone()
    return int(row[0]) if row else 0


class ImportAction(Action):
    """Use it inside `store.writing()`, and `finish` it."""

    def __init__(self, store: Store, name: str, system: str) -> None:
        super().__init__(store)
        self.began_at = self.at
        self.before = {name: last_id(store, name) for name in ("events", "sessions", "facts")}
        self.sessions: set[int] = set()  # those that got events
        self.pauses: list[tuple[int, float]] = []  # id and start
        self._receipt_uid = ""
        # First, so that undo names it, and reverses it once the receipts are gone.
        self._record(IMPORT, self.id, None, {})
        note = {"at": self.at, "actor": PERSON, "action": VERB, "text": name, "rationale": system}
        self._insert("ledger", {"action_id": self.id, "alternatives": "[]", **note})
        self.actor = MEMTUI

    def is_new(self, fact_id: int) -> bool:
        return fact_id > self.before["facts"]

    @contextmanager
    def naming_receipt(self, uid: str) -> Iterator[None]:
        """A second import knows by this uid what the first has added."""
        self._receipt_uid = uid
        yield
        self._receipt_uid = ""

    def add(self, table: str, row: Row) -> int:
        if table == "receipts" and self._receipt_uid:
            row, self._receipt_uid = {**row, "uid": self._receipt_uid}, ""
        return super().add(table, row)

    def log(self, verb: str, fact: Fact, why: str | None = None, actor: str | None = None) -> None:
        super().log("learned" if verb == "remembered" else verb, fact, why, actor)

    def finish(self) -> None:
        added = {name: [self.before[name] + 1, last_id(self.store, name)] for name in self.before}
        logs = json.dumps({**added, "touched": sorted(self.sessions), "pauses": self.pauses})
        query = "UPDATE changes SET after = ? WHERE table_name = ? AND row_id = ?"
        self.store.db.execute(query, (logs, IMPORT, self.id))
