"""Reading the journal for undo, and reversing the changes that it recorded."""

import json
import sqlite3
from typing import Any

from ..model import Authority, Status
from .database import Store
from .facts import get_fact, receipt_ids
from .journal import PART, Action

STANDING = "a.undoes IS NULL AND NOT EXISTS (SELECT 1 FROM actions WHERE undoes = a.id)"


def next_to_undo(store: Store) -> int | None:
    """Returns the person's action that wrote last: others may begin and end during a long one."""
    query = f"""SELECT id FROM actions a WHERE undoable AND {STANDING}
        ORDER BY (SELECT max(id) FROM changes WHERE action_id = a.id) DESC, id DESC LIMIT 1"""
    action_id: int | None = store.value(query)
    return action_id


def last_undoable_action(store: Store) -> int:
    """Returns the id of the person's newest action, undone or not, or 0."""
    return store.value("SELECT id FROM actions WHERE undoable ORDER BY id DESC LIMIT 1") or 0


def last_action_by(store: Store, actor: str) -> int | None:
    """Returns the actor's newest action that changed something and still stands."""
    query = f"""SELECT max(a.id) FROM ledger JOIN actions a ON a.id = action_id WHERE actor = ?
        AND {STANDING} AND EXISTS (SELECT 1 FROM changes WHERE action_id = a.id)"""
    action_id: int | None = store.value(query, (actor,))
    return action_id


def is_undone(store: Store, action_id: int) -> bool:
    return store.exists("SELECT 1 FROM actions WHERE undoes = ?", (action_id,))


def make_permanent(store: Store, action_id: int) -> None:
    store.db.execute("UPDATE actions SET undoable = 0 WHERE id = ?", (action_id,))


def changes_of(store: Store, action_id: int) -> list[sqlite3.Row]:
    """Returns an action's rows of `changes`, the latest first."""
    query = "SELECT * FROM changes WHERE action_id = ? ORDER BY id DESC"
    return store.db.execute(query, (action_id,)).fetchall()


def details_of(store: Store, action_id: int, kind: str) -> dict[str, Any] | None:
    """Returns what a `JOB` or an `IMPORT` recorded for its undo, if the action is one."""
    query = "SELECT after FROM changes WHERE table_name = ? AND row_id = ?"
    details = store.value(query, (kind, action_id))
    return None if details is None else json.loads(details)


def standing_parts(store: Store, job_id: int) -> list[int]:
    """Returns the actions of a job that are not undone, the latest first."""
    query = f"""SELECT a.id FROM changes c JOIN actions a ON a.id = c.row_id
        WHERE action_id = ? AND table_name = '{PART}' AND {STANDING} ORDER BY a.id DESC"""
    return store.column(query, (job_id,))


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
    return store.db.execute(
        f"""SELECT a.id AS action_id, a.undoable, r.id, r.fact_id FROM receipts r
        JOIN changes c ON c.table_name = 'receipts' AND c.row_id = r.id AND c.before IS NULL
        JOIN actions a ON a.id = c.action_id AND {STANDING}
        WHERE r.id IN ({its_receipts})
            AND coalesce((SELECT at FROM events WHERE id = r.event_id), r.at)
                BETWEEN :since AND :until AND r.source = ''
        ORDER BY a.id DESC""",
        {"id": session_id, "since": since, "until": until},
    ).fetchall()


def dependant(store: Store, action_id: int) -> int | None:
    """Returns a later action that still stands and that built on this one."""
    found = (_built_on(store, change) for change in changes_of(store, action_id))
    return next(filter(None, found), None)


def _built_on(store: Store, change: sqlite3.Row) -> int | None:
    table, row_id = change["table_name"], change["row_id"]
    since = (change["id"], change["action_id"])
    later = f"""SELECT a.id, c.before FROM changes c JOIN actions a ON a.id = c.action_id
        WHERE c.id > ? AND a.id != ? AND {STANDING} AND c.table_name = ? AND c.row_id"""
    columns = json.loads(change["before"] or "{}").keys()
    for other, before in store.tuples(f"{later} = ?", (*since, table, row_id)):
        if not columns or before is None or columns & json.loads(before).keys():
            return int(other)
    if table != "facts" or (columns and not columns & {"status", "scope", "text"}):
        return None
    for referrer, rows in (
        ("conflicts", "SELECT id FROM conflicts WHERE ? IN (fact_a, fact_b)"),
        ("facts", "SELECT id FROM facts WHERE superseded_by = ?"),
    ):
        if found := store.value(f"{later} IN ({rows})", (*since, referrer, row_id)):
            return int(found)
    return None


def reverse(action: Action, change: sqlite3.Row) -> None:
    """Puts back the row that a change touched, as a part of `action`."""
    table, row_id = change["table_name"], change["row_id"]
    if change["after"] is None:
        action.add(table, json.loads(change["before"]))
    elif change["before"] is not None:
        action.change(table, row_id, **json.loads(change["before"]))
    elif table == "facts" and receipt_ids(action.store, row_id):
        # It was said again since, and now rests on that alone.
        if get_fact(action.store, row_id).authority < Authority.PERSON:
            action.change(table, row_id, status=Status.PROPOSED)
    else:
        action.remove(table, row_id)
