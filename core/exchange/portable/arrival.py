"""What the steps of reading an export share: which row here each of its uids stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...capture.tombstones import Tombstones
from ...store.database import Store
from ..import_action import ImportAction
from ..outcome import Outcome
from .stream import Export

TICK = 1e-5  # an export's times are rounded to microseconds


@dataclass
class Arrival:
    action: ImportAction
    export: Export
    outcome: Outcome
    tombstones: Tombstones
    projects: dict[str, int] = field(default_factory=dict)
    sessions: dict[str, int | None] = field(default_factory=dict)  # None: forgotten here
    facts: dict[str, int | None] = field(default_factory=dict)  # likewise
    forgotten_wordings: set[str] = field(default_factory=set)

    @property
    def store(self) -> Store:
        return self.action.store

    def first(self, query: str, *values: object) -> Any:
        """The first column of the first row, if there is one."""
        row = self.store.db.execute(query, values).fetchone()
        return row[0] if row else None

    def insert(self, table: str, row: Mapping[str, Any], how: str = "INSERT") -> int:
        """Past the journal. Returns the new row's id, or 0 if the row was ignored."""
        query = f"{how} INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        cursor = self.store.db.execute(query, [*row.values()])
        return (cursor.lastrowid or 1) if cursor.rowcount else 0

    def linked(self, rows: Mapping[str, int | None], uid: str | None, noun: str) -> int | None:
        if uid is not None and uid not in rows:
            raise self.export.damaged(f"it refers to a {noun} {uid}, which it doesn't hold")
        return rows[uid] if uid else None

    def project(self, uid: str | None) -> int | None:
        return self.linked(self.projects, uid, "project")

    def session(self, uid: str | None) -> int | None:
        return self.linked(self.sessions, uid, "session")

    def fact(self, uid: str | None) -> int | None:
        return self.linked(self.facts, uid, "fact")

    def is_buried(self, uid: bytes) -> bool:
        query = "SELECT 1 FROM removed_events WHERE uid = ? AND event_id IS NULL"
        return bool(self.first(query, uid))

    def forgotten_until(self, project_id: int | None, session: str | None = None) -> float:
        """Forgetting a project or a session leaves a pause from the beginning of time."""
        query = """SELECT max(ended_at) FROM pauses WHERE NOT began_at AND NOT automatic
            AND (project_id = ? AND session IS NULL OR session = ?)"""
        return float(self.first(query, project_id, session) or 0)
