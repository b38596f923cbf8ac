"""An import as one step of undo, written in short transactions so that others can write too."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ..errors import RefusedError
from ..model import PERSON, Fact
from ..store.database import Store
from ..store.journal import IMPORT, MEMTUI, Action, Row, is_undone
from ..store.pace import Pace
from ..store.undo_import import spans
from ..text.display import printable

T = TypeVar("T")
VERB = "imported"
COUNTED = ("events", "sessions", "facts")
STANDS = "undoable AND NOT EXISTS (SELECT 1 FROM actions WHERE undoes = a.id)"


class ImportAction(Action):
    """The action of one import, used inside its `writing()`. It resumes an interrupted one."""

    def __init__(self, store: Store, path: Path, system: str, is_paced: bool = True) -> None:
        super().__init__(store)
        self.began_at, self.actor = self.at, MEMTUI
        self._title = {"text": printable(path.name or str(path)), "rationale": f"From: {system}"}
        self._source = zlib.crc32(ascii((str(path), system)).encode())
        self._is_paced, self._receipt_uid = is_paced, ""
        self.added: dict[str, list[int]] = {table: [] for table in COUNTED}  # see `spans`
        self.sessions: set[int] = set()  # those that got events
        self.pauses: list[tuple[int, float]] = []  # id and start
        self._transaction = ExitStack()
        self.is_resumed = self._resume()

    def _resume(self) -> bool:
        query = f"""SELECT a.id, after FROM changes JOIN actions a ON a.id = action_id
            WHERE table_name = ? AND json_extract(after, '$.unfinished') = ? AND {STANDS}"""
        for action_id, after in self.store.tuples(query, (IMPORT, self._source)):
            self.id, record = action_id, json.loads(after)
            self.added = {table: record[table] for table in COUNTED}
            self.sessions, self.pauses = {*record["touched"]}, record["pauses"]
        return self.has_begun

    @cached_property
    def id(self) -> int:
        """The action's id. Made at the first change, so an empty import is no step of undo."""
        self.id = action_id = self._insert("actions", {"at": self.began_at, "undoable": True})
        # First, so that undo names it, and reverses it once the receipts are gone.
        self._record(IMPORT, action_id, None, {})
        note = {"at": self.began_at, "actor": PERSON, "action": VERB, "alternatives": "[]"}
        self._insert("ledger", {"action_id": action_id, **note, **self._title})
        return action_id

    def begin(self) -> int:
        """Makes the action now, for a change that goes past the journal."""
        return self.id

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Holds the write lock. A failure takes back only what was written in this turn."""
        with self._transaction:
            self._lock()
            yield
            self._save(unfinished=None)

    @contextmanager
    def unlocked(self) -> Iterator[None]:
        """Commits and releases the lock, for work that only reads."""
        self._save(unfinished=self._source)
        self._transaction.close()
        yield
        self._lock()

    def in_batches(self, items: Iterable[T]) -> Iterator[T]:
        """Lets other writers in between two items, when it is their turn."""
        for item in items:
            if self._is_paced and self._pace.is_due():
                with self.unlocked():
                    self._pace.rest()
            yield item

    def _lock(self) -> None:
        self._transaction.enter_context(self.store.writing())
        if self.has_begun and is_undone(self.store, self.id):
            raise RefusedError("The import was undone while it ran, and has stopped.")
        self._pace = Pace()
        self._before = {table: self._last_id(table) for table in COUNTED}

    def _last_id(self, table: str) -> int:
        query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?"
        return int(self.store.value(query, (table,)))

    def _save(self, unfinished: int | None) -> None:
        """Every row that was added under the lock is the import's own."""
        for table, bounds in self.added.items():
            first, last = self._before[table] + 1, self._last_id(table)
            if bounds and bounds[-1] == first - 1:
                bounds[-1] = last
            elif first <= last:
                bounds += [first, last]
        if self.has_begun or self.pauses or any(self.added.values()):
            record: dict[str, Any] = {"touched": sorted(self.sessions), "pauses": self.pauses}
            record |= {**self.added, "unfinished": unfinished}
            query = "UPDATE changes SET after = ? WHERE table_name = ? AND row_id = ?"
            self.store.db.execute(query, (json.dumps(record), IMPORT, self.id))

    def is_new(self, row_id: int, table: str = "facts") -> bool:
        """Whether this import added the row."""
        is_in_this_turn = self.store.db.in_transaction and row_id > self._before[table]
        return is_in_this_turn or any(a <= row_id <= b for a, b in spans(self.added[table]))

    def has_added_receipt(self, receipt_id: int) -> bool:
        query = """SELECT 1 FROM changes
            WHERE table_name = 'receipts' AND row_id = ? AND +action_id = ?"""
        return self.has_begun and self.store.exists(query, (receipt_id, self.id))

    def touched(self, table: str) -> list[int]:
        """The rows that it added or changed through the journal."""
        query = """SELECT DISTINCT row_id FROM changes
            WHERE action_id = ? AND +table_name = ? ORDER BY 1"""
        return self.store.column(query, (self.id, table)) if self.has_begun else []

    def heeded(self) -> list[int]:
        """The facts that were listed before it, and that it put in force."""
        query = """SELECT row_id FROM changes JOIN facts f ON f.id = row_id
            WHERE action_id = ? AND +table_name = 'facts' AND status = 'current'
            GROUP BY row_id HAVING min(json_extract(before, '$.listed'))"""
        return self.store.column(query, (self.id,)) if self.has_begun else []

    @contextmanager
    def naming_receipt(self, uid: str) -> Iterator[None]:
        """Gives the next receipt a uid, by which a second import knows that it is there."""
        self._receipt_uid = uid
        yield
        self._receipt_uid = ""

    def add(self, table: str, row: Row) -> int:
        if table == "receipts" and self._receipt_uid:
            row, self._receipt_uid = {**row, "uid": self._receipt_uid}, ""
        return super().add(table, row)

    def log(self, verb: str, fact: Fact, why: str | None = None, actor: str | None = None) -> None:
        super().log("learned" if verb == "remembered" else verb, fact, why, actor)
