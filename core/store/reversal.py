"""Reverses changes that the journal recorded, and finds later ones that depend on them."""

import json
import sqlite3

from ..model import Authority, Status
from .database import Store
from .facts import get_fact
from .journal import Action

STANDING = "a.undoes IS NULL AND NOT EXISTS (SELECT 1 FROM actions WHERE undoes = a.id)"


def dependant(store: Store, change: sqlite3.Row) -> int | None:
    """A later action that still stands and that built on this change."""
    table, row_id = change["table_name"], change["row_id"]
    since = (change["id"], change["action_id"])
    later = f"""SELECT a.id, c.before FROM changes c JOIN actions a ON a.id = c.action_id
        WHERE c.id > ? AND a.id != ? AND {STANDING} AND c.table_name = ? AND c.row_id"""
    columns = json.loads(change["before"] or "{}").keys()
    for other, before in store.db.execute(f"{later} = ?", (*since, table, row_id)).fetchall():
        if not columns or before is None or columns & json.loads(before).keys():
            return int(other)
    if table != "facts" or (columns and not columns & {"status", "scope", "text"}):
        return None
    for referrer, rows in (
        ("conflicts", "SELECT id FROM conflicts WHERE ? IN (fact_a, fact_b)"),
        ("facts", "SELECT id FROM facts WHERE superseded_by = ?"),
    ):
        values = (*since, referrer, row_id)
        if found := store.db.execute(f"{later} IN ({rows})", values).fetchone():
            return int(found[0])
    return None


def reverse(action: Action, change: sqlite3.Row) -> None:
    table, row_id = change["table_name"], change["row_id"]
    if change["after"] is None:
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
