"""The one way to change memory: every write is recorded so that it can be shown and reversed."""

import json
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum
from functools import cached_property
from typing import Any

from .. import clock
from ..model import PERSON, Fact, Scope
from .database import Store

Row = Mapping[str, Any]
MEMTUI = "memtui"  # the actor of what the resolver concludes
IMPORT = "import"  # in place of a table's name: the change that tells which logs an import added
JOB, PART = "job", "part"  # likewise: which job an action stands for, and each action within it
TIMES = ("at", "valid_to", "curated_at", "learned_at")


class Job(StrEnum):
    """A command that is one step of undo, however many actions it takes."""

    MERGE = "merge"
    REDISTILL = "redistill"
    ANALYZE = "analyze"
    VERIFY = "verify"
    MODEL = "model"
    SWEEP = "sweep"
    # Undo can't reverse these, and stops at them to say why.
    FORGET = "forget"
    ARCHIVE = "archive"
    RESTORE = "restore"
    BACKUP = "backup"
    REPAIR = "repair"


_RUNNING: ContextVar[tuple[Job, str] | None] = ContextVar("job", default=None)  # with its uid


@contextmanager
def undo_step(job: Job, by_hand: bool = True) -> Iterator[None]:
    """Makes all the actions inside, in any transaction, one step of undo. No action, no step.

    What an agent or the worker runs is not `by_hand`, and stays off the person's undo.
    """
    token = _RUNNING.set((job, uuid.uuid4().hex) if by_hand else None)
    try:
        yield
    finally:
        _RUNNING.reset(token)


def begin_job(store: Store, details: Row | None = None) -> int | None:
    """Returns the action that stands for the running job, if any. Its undo gets the `details`."""
    if (running := _RUNNING.get()) is None:
        return None
    job, uid = running
    if known := store.value("SELECT id FROM actions WHERE uid = ?", (uid,)):
        return int(known)
    job_id = store.insert("actions", {"uid": uid, "at": clock.now(), "undoable": True})
    _note(store, job_id, JOB, job_id, None, {"kind": job, **(details or {})})
    return job_id


def note_job(store: Store, job: Job) -> None:
    """Records a job that wrote outside the journal, so that undo doesn't pass it in silence."""
    last = """SELECT json_extract(after, '$.kind') FROM changes JOIN actions a ON a.id = action_id
        WHERE changes.id = (SELECT max(id) FROM changes) AND table_name = ? AND undoable"""
    with store.writing(), undo_step(job):
        if store.value(last, (JOB,)) != job:  # several in a row are one stop
            begin_job(store)


def no_later_than_now(at: float) -> float:
    """Returns now for a time in the future, which would outrank all others until then."""
    return at if at <= (now := clock.now()) + clock.SKEW else now


def _dated(row: Row) -> Row:
    return {**row, **{name: no_later_than_now(row[name]) for name in TIMES if row.get(name)}}


def _note(
    store: Store, action_id: int, table: str, row_id: int, before: Row | None, after: Row | None
) -> None:
    sides = [
        None if side is None else json.dumps(side, ensure_ascii=False) for side in (before, after)
    ]
    store.db.execute(
        "INSERT INTO changes (action_id, table_name, row_id, before, after) VALUES (?, ?, ?, ?, ?)",
        (action_id, table, row_id, *sides),
    )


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
        self.at = clock.now() if said_at is None else no_later_than_now(said_at)
        self._undoable = actor == PERSON and said_at is None and undoes is None
        self._undoes = undoes

    @cached_property
    def id(self) -> int:
        row = {"at": clock.now(), "undoable": self._undoable, "undoes": self._undoes}
        job_id = begin_job(self.store)
        action_id = self._insert("actions", row)
        if job_id:
            _note(self.store, job_id, PART, action_id, None, {})
        return action_id

    def add(self, table: str, row: Row) -> int:
        row_id = self._insert(table, row)
        self._record(table, row_id, None, {})
        return row_id

    def change(self, table: str, row_id: int, **values: Any) -> bool:
        """Sets columns of a row, and returns whether any was different."""
        before = self._read(table, row_id)
        values = {name: value for name, value in _dated(values).items() if before[name] != value}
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
        return self.store.insert(table, {"uid": uuid.uuid4().hex, **_dated(row)})

    def _record(self, table: str, row_id: int, before: Row | None, after: Row | None) -> None:
        _note(self.store, self.id, table, row_id, before, after)
