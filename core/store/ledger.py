"""Reading the ledger."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from ..model import LISTED, PERSON, LedgerEntry
from .database import IN_LIST, Store
from .view import View

IS_DECISION = "(l.action = 'decided' OR l.action = 'accepted' AND f.kind = 'decision')"
UNDONE = "EXISTS (SELECT 1 FROM actions WHERE undoes = l.action_id)"
_DROPPED = """(f.id IS NULL
    AND EXISTS (SELECT 1 FROM ledger WHERE fact_id = l.fact_id AND action = 'dropped'))"""
# A model decides nothing: what it reads is in force only if the person said or approved it.
ACTOR = f"iif(l.actor = 'model' AND l.action = 'decided', '{PERSON}', l.actor)"
# A decision shows the reason that the person gave it afterwards.
REASON = f"""CASE WHEN {IS_DECISION} AND l.text != '' AND EXISTS (
    SELECT 1 FROM ledger WHERE fact_id = f.id AND action = 'annotated'
) THEN f.rationale ELSE l.rationale END"""


def _entries(store: Store, condition: str, values: Sequence[object]) -> list[LedgerEntry]:
    rows = store.execute(
        f"""SELECT l.id, l.at, {ACTOR} AS actor, agent, action, l.text, l.alternatives,
            {REASON} AS rationale, f.id AS fact_id, l.project_id,
            {UNDONE} AS undone, {IS_DECISION} AS is_decision,
            (SELECT text FROM facts WHERE id = f.superseded_by) AS replaced_by
        FROM ledger l LEFT JOIN facts f ON f.id = l.fact_id
        WHERE {condition} ORDER BY l.at DESC, l.id DESC""",
        values,
    )
    return [_entry(row) for row in rows]


def _entry(row: sqlite3.Row) -> LedgerEntry:
    flags = {name: bool(row[name]) for name in ("undone", "is_decision")}
    return LedgerEntry(**{**row, **flags, "alternatives": tuple(json.loads(row["alternatives"]))})


def list_ledger(store: Store, view: View, **filters: Any) -> list[LedgerEntry]:
    """Returns the entries that pass the filters of `entry_times`, the newest first."""
    return entries_by_id(store, [id_ for id_, _ in entry_times(store, view, **filters)])


def entries_by_id(store: Store, ids: list[int]) -> list[LedgerEntry]:
    return _entries(store, f"l.id {IN_LIST}", (ids,))


def entry_times(
    store: Store,
    view: View,
    *,
    agent: str | None = None,
    since: float | None = None,
    until: float | None = None,
    decisions_only: bool = False,
) -> list[tuple[int, float]]:
    """Returns ids and times, the newest first. `agent` takes what it did or was told."""
    filters = {"agent = ?": agent, "l.at >= ?": since, "l.at < ?": until}
    given = {condition: value for condition, value in filters.items() if value is not None}
    conditions = [_in_view(store, view), *given]
    if decisions_only:
        conditions.append(f"{IS_DECISION} AND NOT {UNDONE} AND NOT {_DROPPED}")
    return store.tuples(
        f"""SELECT l.id, l.at FROM ledger l LEFT JOIN facts f ON f.id = l.fact_id
        WHERE {" AND ".join(conditions)} ORDER BY l.at DESC, l.id DESC""",
        [*given.values()],
    )


def nearest_entry_time(store: Store, view: View, at: float, later: bool) -> float | None:
    side, order = (">", "ASC") if later else ("<", "DESC")
    query = f"SELECT at FROM ledger l WHERE at {side} ? AND {_in_view(store, view)}"
    nearest: float | None = store.value(f"{query} ORDER BY at {order} LIMIT 1", (at,))
    return nearest


def last_verbs(store: Store, since: float) -> dict[int, str]:
    """Returns the last thing that happened to each fact. A repeat counts only if that is all."""
    query = "SELECT fact_id, action FROM ledger WHERE at >= ? ORDER BY action != 'repeated', at, id"
    return dict(store.tuples(query, (since,)))


def is_shown(store: Store) -> str:
    """Returns the condition for entries `l` that aren't only a followed file's comings and goings.

    Those are in each listed fact's own history. An agent sees nothing about a listed fact.
    """
    of_a_line = "EXISTS (SELECT 1 FROM facts WHERE id = l.fact_id AND listed)"
    news = f"l.actor = '{PERSON}' OR l.action IN ('disputed', 'superseded')"
    is_news = "0" if store.hides_listed else news
    return f"l.action != '{LISTED}' AND ({is_news} OR NOT {of_a_line})"


def _in_view(store: Store, view: View) -> str:
    global_facts = "l.fact_id IN (SELECT id FROM facts WHERE scope = 'global')"
    return f"({view.sessions('l')} OR l.project_id IS NULL OR {global_facts}) AND {is_shown(store)}"


def fact_history(store: Store, fact_id: int) -> list[LedgerEntry]:
    return _entries(store, "l.fact_id = ?", (fact_id,))


def action_entries(store: Store, action_id: int) -> list[LedgerEntry]:
    """Returns an action's entries, in the order written."""
    return sorted(_entries(store, "action_id = ?", (action_id,)), key=lambda entry: entry.id)


def ledger_agents(store: Store) -> list[str]:
    return store.column("SELECT DISTINCT agent FROM ledger WHERE agent IS NOT NULL ORDER BY agent")


def was_handled_by_person(store: Store, fact_id: int) -> bool:
    """Whether the person did or undid anything to a fact, other than by saying it."""
    query = """SELECT 1 FROM ledger JOIN actions a ON a.id = action_id
        WHERE fact_id = ? AND actor = ? AND (a.undoes OR a.undoable)"""
    return store.exists(query, (fact_id, PERSON))


def worded_by_person_at(store: Store, fact_id: int) -> float | None:
    """Returns when the person gave a fact its wording. None if a file, agent or model did."""
    query = f"""SELECT max(at) FROM ledger l WHERE fact_id = ?1 AND actor = '{PERSON}'
        AND action IN ('remembered', 'learned', 'decided', 'proposed', 'edited') AND NOT {UNDONE}
        AND text = (SELECT text FROM facts WHERE id = ?1)"""
    at: float | None = store.value(query, (fact_id,))
    return at


def wordings_before_edits(store: Store, fact_id: int) -> list[str]:
    """Returns how a fact was worded before the person last rewrote it, if they did."""
    query = """SELECT DISTINCT text FROM ledger WHERE fact_id = :id AND id < (
        SELECT max(id) FROM ledger WHERE fact_id = :id AND actor = :person AND action = 'edited')
        AND text != (SELECT text FROM facts WHERE id = :id)"""
    return store.column(query, {"id": fact_id, "person": PERSON})


def was_reshaped_since(store: Store, fact_id: int, at: float) -> bool:
    """Whether the person has edited or demoted a fact since then."""
    query = """SELECT 1 FROM ledger
        WHERE fact_id = ? AND actor = ? AND action IN ('demoted', 'edited') AND at > ?"""
    return store.exists(query, (fact_id, PERSON, at))


def was_pinned_when_superseded(store: Store, fact_id: int) -> bool:
    query = """SELECT 1 FROM changes WHERE table_name = 'facts' AND row_id = :id
        AND json_extract(before, '$.pinned') AND action_id = (
            SELECT max(action_id) FROM ledger WHERE fact_id = :id AND action = 'superseded')"""
    return store.exists(query, {"id": fact_id})
