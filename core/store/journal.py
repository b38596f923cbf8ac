"""The one way to change memory: every write is recorded so that it can be shown and reversed."""

import json
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum
from functools import cached_property
from typing import Any

from .. import clock
from ..model import PERSON, Authority, Fact, Scope, Status
from .database import Store
from .facts import get_fact, receipt_ids

Row = Mapping[str, Any]
MEMTUI = "memtui"  # the actor of what the resolver concludes
IMPORT = "import"  # in place of a table's name: the change that tells which logs an import added
JOB, PART = "job", "part"  # likewise: which job an action stands for, and each action within it
FILES = "files"  # likewise: how many of the person's files an action edited
TIMES = ("at", "valid_to", "curated_at", "learned_at")
STANDING = "a.undoes IS NULL AND NOT EXISTS (SELECT 1 FROM actions WHERE undoes = a.id)"
# CROSS: left to itself, SQLite walks through every action for each change.
_LATER = f"""SELECT a.id, c.before FROM changes c CROSS JOIN actions a ON a.id = c.action_id
    WHERE c.id > ? AND a.id != ? AND {STANDING} AND c.table_name = ? AND c.row_id"""
_CONFLICTS_OF = "SELECT id FROM conflicts WHERE ? IN (fact_a, fact_b)"
_HAS_A_LINE = "EXISTS (SELECT 1 FROM facts WHERE id IN (fact_a, fact_b) AND listed)"


class Job(StrEnum):
    """A command that is one step of undo, however many actions it takes."""

    MERGE = "merge"
    REDISTILL = "redistill"
    ANALYZE = "analyze"
    VERIFY = "verify"
    MODEL = "model"
    HISTORY = "history"
    SWEEP = "sweep"
    CLEAN_UP = "clean-up"
    # Undo can't reverse these, and stops at them to say why.
    FORGET = "forget"
    ARCHIVE = "archive"
    RESTORE = "restore"
    BACKUP = "backup"
    REPAIR = "repair"


_RUNNING: ContextVar[tuple[Job, str] | None] = ContextVar("job", default=None)  # with its uid


@contextmanager
def undo_step(job: Job, by_hand: bool = True, uid: str = "") -> Iterator[None]:
    """Makes all the actions inside, in any transaction, one step of undo. No action, no step.

    What an agent or the worker runs is not `by_hand`, and stays off the person's undo. With a
    `uid`, a later block adds to the same step.
    """
    token = _RUNNING.set((job, uid or uuid.uuid4().hex) if by_hand else None)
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
    row = {"action_id": action_id, "table_name": table, "row_id": row_id}
    for name, side in (("before", before), ("after", after)):
        row[name] = None if side is None else json.dumps(side, ensure_ascii=False)
    store.insert("changes", row)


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

    @property
    def has_begun(self) -> bool:
        return "id" in vars(self)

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
            self.store.execute(f"UPDATE {table} SET {assignments} WHERE id = {row_id:d}", values)
            self._record(table, row_id, {name: before[name] for name in values}, values)
        return bool(values)

    def remove(self, table: str, row_id: int) -> None:
        self._record(table, row_id, self._read(table, row_id), None)
        self.store.execute(f"DELETE FROM {table} WHERE id = ?", (row_id,))

    def note_files(self, count: int) -> None:
        """Records that it edits files. `file_edits` has what it takes to put them back."""
        self._record(FILES, self.id, None, {"files": count})

    def log(self, verb: str, fact: Fact, why: str | None = None, actor: str | None = None) -> None:
        """Adds a ledger row. With no `why`, it gives the fact's own reason and alternatives."""
        alternatives = fact.alternatives if why is None else ()
        entry = {
            "action_id": self.id,
            "at": self.at,
            "actor": actor or self.actor,
            "agent": self.agent,
            "action": verb,
            "text": fact.text,
            "rationale": fact.rationale if why is None else why,
            "alternatives": json.dumps(alternatives, ensure_ascii=False),
            "fact_id": fact.id,
            "project_id": fact.project_id if fact.scope is Scope.PROJECT else None,
        }
        self._insert("ledger", entry)

    def _read(self, table: str, row_id: int) -> Row:
        query = f"SELECT * FROM {table} WHERE id = ?"
        return dict(self.store.execute(query, (row_id,)).fetchone())

    def _insert(self, table: str, row: Row) -> int:
        return self.store.insert(table, {"uid": uuid.uuid4().hex, **_dated(row)})

    def _record(self, table: str, row_id: int, before: Row | None, after: Row | None) -> None:
        _note(self.store, self.id, table, row_id, before, after)


def next_to_undo(store: Store) -> int | None:
    """Returns the person's action that wrote last: others may begin and end during a long one.

    The clean-up stands where the upgrade did, or it would take an undo meant for their own change.
    For that reason a reading of history, during which they go on working, stands where it began.
    """
    query = f"""SELECT id FROM actions a WHERE undoable AND {STANDING}
        ORDER BY coalesce((SELECT place + 0.5 FROM clean_up WHERE job = a.uid),
            (SELECT place + 0.5 FROM history_readings WHERE job = a.uid),
            (SELECT max(id) FROM changes WHERE action_id = a.id)) DESC, id DESC LIMIT 1"""
    action_id: int | None = store.value(query)
    return action_id


def last_undoable_action(store: Store) -> int:
    """Returns the id of the person's newest action, undone or not, or 0."""
    return store.value("SELECT id FROM actions WHERE undoable ORDER BY id DESC LIMIT 1") or 0


def last_change(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM changes"))


def last_action_by(store: Store, actor: str) -> int | None:
    """Returns the actor's newest action that changed something and still stands."""
    query = f"""SELECT max(a.id) FROM ledger JOIN actions a ON a.id = action_id WHERE actor = ?
        AND {STANDING} AND EXISTS (SELECT 1 FROM changes WHERE action_id = a.id)"""
    action_id: int | None = store.value(query, (actor,))
    return action_id


def is_undone(store: Store, action_id: int) -> bool:
    return store.exists("SELECT 1 FROM actions WHERE undoes = ?", (action_id,))


def make_permanent(store: Store, action_id: int) -> None:
    store.execute("UPDATE actions SET undoable = 0 WHERE id = ?", (action_id,))


def changes_of(store: Store, action_id: int) -> list[sqlite3.Row]:
    """Returns an action's rows of `changes`, the latest first."""
    query = "SELECT * FROM changes WHERE action_id = ? ORDER BY id DESC"
    return store.execute(query, (action_id,)).fetchall()


def details_of(store: Store, action_id: int, kind: str) -> dict[str, Any] | None:
    """Returns what a `JOB`, an `IMPORT` or `FILES` recorded for its undo, if the action is one."""
    query = "SELECT after FROM changes WHERE table_name = ? AND row_id = ?"
    details = store.value(query, (kind, action_id))
    return None if details is None else json.loads(details)


def standing_parts(store: Store, job_id: int) -> list[int]:
    """Returns the actions of a job that are not undone, the latest first."""
    query = f"""SELECT a.id FROM changes c JOIN actions a ON a.id = c.row_id
        WHERE action_id = ? AND table_name = '{PART}' AND {STANDING} ORDER BY a.id DESC"""
    return store.column(query, (job_id,))


def close_if_all_undone(store: Store, kind: Job, part_id: int) -> None:
    """Marks a job as undone once this was its last part, or it would take up a step of undo."""
    query = f"""SELECT a.id FROM changes JOIN actions a ON a.id = action_id
        WHERE table_name = '{PART}' AND row_id = ? AND {STANDING}"""
    for job_id in store.column(query, (part_id,)):
        job = details_of(store, job_id, JOB) or {}
        if job.get("kind") == kind and not standing_parts(store, job_id):
            _ = Action(store, undoes=job_id).id


def facts_changed_after(store: Store, action_id: int) -> set[int]:
    query = f"""SELECT fact_id FROM ledger JOIN actions a ON a.id = action_id
        WHERE a.id > ? AND {STANDING}"""
    return set(store.column(query, (action_id,)))


def receipts_added_in(
    store: Store, session_id: int, since: float, until: float
) -> list[sqlite3.Row]:
    """Returns the receipts from a span of a session, each with the action that added it.

    An agent's write may name no session. It is this one's if no other of that agent's was at work.
    """
    its_receipts = f"""SELECT id FROM receipts
        WHERE session_id IN (SELECT id FROM sessions WHERE id = :id OR parent_id = :id)
        UNION ALL SELECT unnamed.id FROM sessions s JOIN facts f ON f.project_id = s.project_id
        JOIN receipts unnamed ON unnamed.fact_id = f.id AND unnamed.session_id IS NULL
        WHERE s.id = :id AND unnamed.speaker = s.host AND unnamed.authority = {Authority.AGENT:d}
            AND NOT EXISTS (SELECT 1 FROM sessions other
                WHERE (other.host, other.project_id) = (s.host, s.project_id) AND other.id != s.id
                    AND other.subagent = '' AND other.started_at <= unnamed.at
                    AND other.ended_at >= :since)"""
    return store.execute(
        f"""SELECT a.id AS action_id, a.undoable, r.id, r.fact_id FROM receipts r
        JOIN changes c ON c.table_name = 'receipts' AND c.row_id = r.id AND c.before IS NULL
        JOIN actions a ON a.id = c.action_id AND {STANDING}
        WHERE r.id IN ({its_receipts})
            AND coalesce((SELECT at FROM events WHERE id = r.event_id), r.at)
                BETWEEN :since AND :until AND r.source = ''
        ORDER BY a.id DESC""",
        {"id": session_id, "since": since, "until": until},
    ).fetchall()


def dependants(store: Store, action_id: int) -> Iterator[int]:
    """Yields the later actions that still stand and that built on this one."""
    for change in changes_of(store, action_id):
        if not _is_a_lines(store, change):  # files are followed unasked, which mustn't block undo
            yield from _built_on(store, change)


def _built_on(store: Store, change: sqlite3.Row) -> Iterator[int]:
    yield from _overtaken_by(store, change)
    columns = json.loads(change["before"] or "{}").keys()
    if change["table_name"] != "facts" or (columns and not columns & {"status", "scope", "text"}):
        return
    for referrer, rows in (
        ("conflicts", f"{_CONFLICTS_OF} AND NOT {_HAS_A_LINE}"),
        ("facts", "SELECT id FROM facts WHERE superseded_by = ? AND NOT listed"),
    ):
        values = (change["id"], change["action_id"], referrer, change["row_id"])
        yield from store.column(f"{_LATER} IN ({rows})", values)


def _overtaken_by(store: Store, change: sqlite3.Row) -> Iterator[int]:
    """Yields the later actions that changed the same values of the same row."""
    columns = json.loads(change["before"] or "{}").keys()
    values = (change["id"], change["action_id"], change["table_name"], change["row_id"])
    for other, before in store.tuples(f"{_LATER} = ?", values):
        if not columns or before is None or columns & json.loads(before).keys():
            yield other


def _is_a_lines(store: Store, change: sqlite3.Row) -> bool:
    """Whether it changed a listed fact, or raised or settled a conflict with one."""
    table, row_id = change["table_name"], change["row_id"]
    if table == "facts":
        query = "SELECT listed FROM facts WHERE id = ?"
        return bool(change["before"] and store.value(query, (row_id,)))
    # The row may be gone, and then the change that removed it holds its sides.
    query = f"""SELECT 1 FROM (SELECT fact_a, fact_b FROM conflicts WHERE id = ?1
        UNION ALL SELECT json_extract(before, '$.fact_a'), json_extract(before, '$.fact_b')
        FROM changes WHERE table_name = 'conflicts' AND row_id = ?1 AND after IS NULL)
        WHERE {_HAS_A_LINE}"""
    return table == "conflicts" and store.exists(query, (row_id,))


def _free_lines(action: Action, change: sqlite3.Row) -> None:
    """Parts a fact from the lines that met it after a change of its words, or its creation."""
    store, fact_id = action.store, change["row_id"]
    for table, rows in (
        ("conflicts", f"{_CONFLICTS_OF} AND {_HAS_A_LINE}"),
        ("facts", "SELECT id FROM facts WHERE superseded_by = ? AND listed"),
    ):
        for row_id in store.column(rows, (fact_id,)):
            since = (change["id"], change["action_id"], table, row_id)
            if change["before"] and not store.exists(f"{_LATER} = ?", since):
                continue
            if table == "conflicts":
                action.remove(table, row_id)
            else:
                action.change(
                    table, row_id, status=Status.PROPOSED, superseded_by=None, valid_to=None
                )


def reverse(action: Action, change: sqlite3.Row) -> None:
    """Puts back the row that a change touched, as a part of `action`."""
    table, row_id = change["table_name"], change["row_id"]
    if _is_a_lines(action.store, change) and any(_overtaken_by(action.store, change)):
        return  # its file has changed since
    if table == "facts" and {"text", "scope"} & json.loads(change["before"] or "{}").keys():
        _free_lines(action, change)
    if change["after"] is None:
        row = json.loads(change["before"])
        if table != "conflicts" or _has_room_for(action.store, row):
            action.add(table, row)
    elif change["before"] is not None:
        action.change(table, row_id, **json.loads(change["before"]))
    elif table == "facts" and receipt_ids(action.store, row_id):
        # It was said again since, and now rests on that alone.
        if get_fact(action.store, row_id).authority < Authority.PERSON:
            action.change(table, row_id, status=Status.PROPOSED)
    else:
        if table == "facts":
            _free_lines(action, change)
        action.remove(table, row_id)


def _has_room_for(store: Store, conflict: Row) -> bool:
    """A side may have been dropped since, or the two may have clashed anew."""
    query = """SELECT count(*) = 2 AND NOT EXISTS (
        SELECT 1 FROM conflicts WHERE fact_a = :fact_a AND fact_b = :fact_b)
        FROM facts WHERE id IN (:fact_a, :fact_b)"""
    return bool(store.value(query, conflict))
