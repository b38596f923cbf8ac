"""The one way to change memory: every write is recorded so that it can be shown and reversed."""

import json
import uuid
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from .. import clock
from ..model import PERSON, Fact, Scope
from .database import Store

Row = Mapping[str, Any]
MEMTUI = "memtui"  # the actor of what the resolver concludes
IMPORT = "import"  # in place of a table's name: the change that tells which logs an import added


class Action:
    """One step of undo. Use it inside `store.writing()`. One that does nothing leaves no trace."""

    def __init__(
        self,
        store: Store,
        actor: str = PERSON,
        *,
        agent: str | None = None,
        said_at: float | None = None,
        undoes: int | None = None,
    ) -> None:
        """`said_at` is for capture, which learns now what was said earlier."""
        self.store = store
        self.actor = actor
        self.agent = agent or (None if actor in (PERSON, MEMTUI) else actor)
        self.at = clock.now() if said_at is None else said_at
        self._undoable = actor == PERSON and said_at is None and undoes is None
        self._undoes = undoes

    @cached_property
    def id(self) -> int:
        row = {"at": clock.now(), "undoable": self._undoable, "undoes": self._undoes}
        return self._insert("actions", row)

    def add(self, table: str, row: Row) -> int:
        row_id = self._insert(table, row)
        self._record(table, row_id, None, {})
        return row_id

    def change(self, table: str, row_id: int, **values: Any) -> bool:
        """Whether anything was different."""
        before = self._read(table, row_id)
        values = {name: value for name, value in values.items() if before[name] != value}
        if values:
            assignments = ", ".join(f"{name} = :{name}" for name in values)
            self.store.db.execute(f"UPDATE {table} SET {assignments} WHERE id = {row_id:d}", values)
            self._record(table, row_id, {name: before[name] for name in values}, values)
        return bool(values)

    def remove(self, table: str, row_id: int) -> None:
        self._record(table, row_id, self._read(table, row_id), None)
        self.store.db.execute(f"DELETE FROM {table} WHERE id = ?", (row_id,))

    def log(self, verb: str, fact: Fact, why: str | None = None, actor: str | None = None) -> None:
        """Adds a ledger row. With no `why`, it gives the fact's own reason and alternatives."""
        self._insert(
            "ledger",
            {
                "action_id": self.id,
                "at": self.at,
                "actor": actor or self.actor,
                "agent": self.agent,
                "action": verb,
                "text": fact.text,
                "rationale": fact.rationale if why is None else why,
                "alternatives": json.dumps(
                    fact.alternatives if why is None else (), ensure_ascii=False
                ),
                "fact_id": fact.id,
                "project_id": fact.project_id if fact.scope is Scope.PROJECT else None,
            },
        )

    def _read(self, table: str, row_id: int) -> Row:
        query = f"SELECT * FROM {table} WHERE id = ?"
        return dict(self.store.db.execute(query, (row_id,)).fetchone())

    def _insert(self, table: str, row: Row) -> int:
        row = {"uid": uuid.uuid4().hex, **row}
        slots = ", ".join(f":{name}" for name in row)
        query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({slots})"
        return self.store.db.execute(query, row).lastrowid or 0

    def _record(self, table: str, row_id: int, before: Row | None, after: Row | None) -> None:
        sides = [
            None if side is None else json.dumps(side, ensure_ascii=False)
            for side in (before, after)
        ]
        self.store.db.execute(
            "INSERT INTO changes (action_id, table_name, row_id, before, after)"
            " VALUES (?, ?, ?, ?, ?)",
            (self.id, table, row_id, *sides),
        )
