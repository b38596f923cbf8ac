"""What the steps of reading an export share: which row here each of its uids stands for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...exporters.json_format import Item
from ...exporters.json_stream import Export
from ...store.database import Store
from ...store.tombstones import Tombstones
from ..action import ImportAction
from ..outcome import Outcome

TICK = 1e-5  # an export's times are rounded to microseconds


@dataclass
class Arrival:
    action: ImportAction
    export: Export
    outcome: Outcome
    tombstones: Tombstones
    projects: dict[str, int | None] = field(default_factory=dict)  # None: excluded here
    sessions: dict[str, int | None] = field(default_factory=dict)  # or forgotten
    facts: dict[str, int | None] = field(default_factory=dict)  # likewise
    forgotten_wordings: set[str] = field(default_factory=set)
    excluded: set[str] = field(default_factory=set)  # folders
    undone_action: int = 0  # holds the ledger's entries that were undone there

    @property
    def store(self) -> Store:
        return self.action.store

    def items(self, name: str) -> Iterator[Item]:
        """One of the export's lists. Others may write between two of its items."""
        return self.action.in_turns(self.export.items(name))

    def first(self, query: str, *values: object) -> Any:
        """The first column of the first row, if there is one."""
        row = self.store.db.execute(query, values).fetchone()
        return row[0] if row else None

    def insert(self, table: str, row: Mapping[str, Any], how: str = "INSERT") -> int:
        """Past the journal. Returns the new row's id, or 0 if the row was ignored."""
        query = f"{how} INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        cursor = self.store.db.execute(query, [*row.values()])
        return (cursor.lastrowid or 1) if cursor.rowcount else 0

    def insert_new(self, table: str, row: Mapping[str, Any]) -> None:
        """Unless it is there already."""
        if self.insert(table, row, "INSERT OR IGNORE"):
            self.action.begin()

    def project(self, uid: str | None) -> int | None:
        return self.projects[uid] if uid else None

    def session(self, uid: str | None) -> int | None:
        return self.sessions[uid] if uid else None

    def fact(self, uid: str | None) -> int | None:
        return self.facts[uid] if uid else None

    def is_excluded(self, item: Item) -> bool:
        """Whether it belongs to a project that is."""
        return bool(item["project"]) and self.project(item["project"]) is None

    def is_buried(self, uid: bytes) -> bool:
        query = "SELECT 1 FROM removed_events WHERE uid = ? AND event_id IS NULL"
        return bool(self.first(query, uid))

    def forgotten_until(self, project_id: int | None, session: str | None = None) -> float:
        """Forgetting a project or a session leaves a pause from the beginning of time."""
        query = """SELECT max(ended_at) FROM pauses WHERE NOT began_at AND NOT automatic
            AND (project_id = ? AND session IS NULL OR session = ?)"""
        return float(self.first(query, project_id, session) or 0)
