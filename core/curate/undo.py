"""Undo appends the reverse of the person's last action. Repeating it walks back."""

import json
import sqlite3
from dataclasses import dataclass

from ..errors import RefusedError
from ..model import PERSON, Authority, Fact, Status
from ..resolve.resolver import weigh
from ..store.database import Store
from ..store.facts import facts_by_id, get_fact
from ..store.journal import IMPORT, MEMTUI, Action
from ..store.ledger import action_entries
from ..text import one_line, plural
from .facts import require_person

STANDING = "a.undoes IS NULL AND NOT EXISTS (SELECT 1 FROM actions WHERE undoes = a.id)"


@dataclass(frozen=True)
class Undone:
    summary: str
    fact_ids: list[int]


class UndoBlockedError(RefusedError):
    pass


def _last_action(store: Store) -> int:
    query = f"SELECT max(id) FROM actions a WHERE undoable AND {STANDING}"
    if (action_id := store.db.execute(query).fetchone()[0]) is None:
        raise RefusedError("There is nothing to undo.")
    return int(action_id)


def skip(store: Store, actor: str = PERSON) -> str:
    """Lets the last action stand for good, so that undo reaches those before it."""
    require_person(actor, "undo")
    with store.writing():
        action_id = _last_action(store)
        store.db.execute("UPDATE actions SET undoable = 0 WHERE id = ?", (action_id,))
        return _summary(store, action_id)


def undo(store: Store, actor: str = PERSON, action_id: int | None = None) -> Undone:
    """`action_id` names an action that is not the person's own, such as their model's."""
    require_person(actor, "undo")
    with store.writing():
        action_id = action_id or _last_action(store)
        query = "SELECT * FROM changes WHERE action_id = ? ORDER BY id DESC"
        changes = store.db.execute(query, (action_id,)).fetchall()
        summary = _summary(store, action_id)
        for change in changes:
            if later := dependant(store, change):
                raise UndoBlockedError(
                    f"Can't undo {summary}: a later change depends on it, {_summary(store, later)}."
                )
        entries = action_entries(store, action_id)
        verbs = {entry.fact_id: entry.action for entry in reversed(entries) if entry.fact_id}
        action = Action(store, undoes=action_id)
        for fact in facts_by_id(store, verbs):
            action.log("undid", fact, f"No longer {verbs[fact.id]}.")
        for change in changes:
            reverse(action, change)
        _weigh_against_newcomers(store, facts_by_id(store, verbs), action_id)
    return Undone(summary, [*verbs])


def _summary(store: Store, action_id: int) -> str:
    first, *rest = action_entries(store, action_id)
    others = {entry.fact_id for entry in rest if entry.action == first.action != "imported"}
    alike = len({first.fact_id, *others})
    what = plural(alike, "fact") if alike > 1 else f"“{one_line(first.text, 60)}”"
    return f"{first.action} {what if first.text or alike > 1 else 'a forgotten fact'}"


def dependant(store: Store, change: sqlite3.Row) -> int | None:
    """A later action that still stands and that built on this change."""
    action_id, table, row_id = change["action_id"], change["table_name"], change["row_id"]
    later = f"""SELECT a.id, c.before FROM changes c JOIN actions a ON a.id = c.action_id
        WHERE a.id > ? AND {STANDING} AND c.table_name = ? AND c.row_id"""
    columns = json.loads(change["before"] or "{}").keys()
    for other, before in store.db.execute(f"{later} = ?", (action_id, table, row_id)).fetchall():
        if not columns or before is None or columns & json.loads(before).keys():
            return int(other)
    if table != "facts" or (columns and not columns & {"status", "scope", "text"}):
        return None
    for referrer, rows in (
        ("conflicts", "SELECT id FROM conflicts WHERE ? IN (fact_a, fact_b)"),
        ("facts", "SELECT id FROM facts WHERE superseded_by = ?"),
    ):
        values = (action_id, referrer, row_id)
        if found := store.db.execute(f"{later} IN ({rows})", values).fetchone():
            return int(found[0])
    return None


def reverse(action: Action, change: sqlite3.Row) -> None:
    table, row_id = change["table_name"], change["row_id"]
    if table == IMPORT:
        from ..exchange.taking_back import take_back_logs  # it imports capture, which imports us

        take_back_logs(action.store, json.loads(change["after"]))
    elif change["after"] is None:
        action.add(table, json.loads(change["before"]))
    elif change["before"] is not None:
        action.change(table, row_id, **json.loads(change["before"]))
    elif table == "facts" and _has_receipts(action.store, row_id):
        # It was said again since, and now rests on that alone.
        if get_fact(action.store, row_id).authority < Authority.PERSON:
            action.change(table, row_id, status=Status.PROPOSED)
    else:
        action.remove(table, row_id)


def _has_receipts(store: Store, fact_id: int) -> bool:
    query = "SELECT 1 FROM receipts WHERE fact_id = ?"
    return store.db.execute(query, (fact_id,)).fetchone() is not None


def _weigh_against_newcomers(store: Store, restored: list[Fact], action_id: int) -> None:
    """A fact that comes back has not met what was said while it was away."""
    query = f"""SELECT fact_id FROM ledger JOIN actions a ON a.id = action_id
        WHERE a.id > ? AND {STANDING}"""
    newcomers = {row[0] for row in store.db.execute(query, (action_id,))}
    action = Action(store, MEMTUI)
    for fact in restored if newcomers else ():
        if (fact := get_fact(store, fact.id)).in_force:
            weigh(action, fact, None if fact.id in newcomers else newcomers)
