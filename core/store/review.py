"""What a review reads: dismissals, facts that may have aged, and what recurs in sessions."""

import json
import sqlite3

from ..model import EventKind
from .database import IN_LIST, Store
from .ledger import UNDONE
from .view import EVERYTHING, View

# An expired proposal never held, so it doesn't count as having said anything. Nor does a line.
_NOT_EXPIRED = "NOT listed AND (status != 'superseded' OR valid_to OR superseded_by)"


def dismissed_merges(store: Store) -> set[frozenset[int]]:
    groups = store.column("SELECT fact_ids FROM dismissals WHERE move = 'merge'")
    return {frozenset(json.loads(fact_ids)) for fact_ids in groups}


def dismissed_promotions(store: Store) -> set[int]:
    """Returns the ids of facts that aren't for every project. A demotion says so too."""
    query = f"""SELECT value FROM dismissals, json_each(fact_ids) WHERE move = 'promote'
        UNION SELECT fact_id FROM ledger l WHERE action = 'demoted' AND NOT {UNDONE}"""
    return set(store.column(query))


def dismissed_confirmations(store: Store) -> dict[int, float]:
    """Returns when the person last declined to confirm each fact, by its id."""
    query = """SELECT value, max(at) FROM dismissals, json_each(fact_ids)
        WHERE move = 'confirm' GROUP BY value"""
    return dict(store.tuples(query))


def left_unmended(store: Store) -> set[int]:
    """Returns the ids of the overruled facts whose lines the person has let stand."""
    query = """SELECT f.id FROM dismissals d, json_each(fact_ids) CROSS JOIN facts f ON f.id = value
        WHERE move = 'confirm' AND d.at >= coalesce(f.valid_to, f.curated_at, 0)"""
    return set(store.column(query))


def stale_fact_times(store: Store, view: View) -> list[tuple[int, float]]:
    """Returns the id of each fact that names what is gone, and when that went. Pinned first."""
    return store.tuples(
        f"""SELECT f.id, max(gone_at) AS at FROM link_view CROSS JOIN facts f ON f.id = fact_id
        WHERE flagged AND status = 'current' AND {view.facts("f")}
        GROUP BY f.id ORDER BY pinned DESC, at DESC, f.id"""
    )


def confirmed_before(store: Store, view: View, at: float) -> list[sqlite3.Row]:
    """Returns what tells whether facts are old. The pinned come first, then the most `told`."""
    return store.execute(
        f"""SELECT id, project_id, kind, authority, confirmed_at,
            (SELECT count(*) FROM tellings WHERE fact_id = f.id) AS told
        FROM fact_view f WHERE status = 'current' AND {view.facts("f")} AND confirmed_at < ?
        ORDER BY pinned DESC, told DESC, confirmed_at""",
        (at,),
    ).fetchall()


def decisions_and_lessons(store: Store, view: View, since: float) -> list[int]:
    """Returns the ids of those said since then, the latest first. Replaced ones count too."""
    return store.column(
        f"""SELECT f.id FROM facts f JOIN receipts r ON r.fact_id = f.id
        WHERE kind IN ('decision', 'lesson') AND {view.facts("f")} AND NOT listed
            AND (status IN ('current', 'proposed') OR status = 'superseded' AND valid_to)
        GROUP BY f.id HAVING max(r.at) >= ? ORDER BY max(r.at) DESC, f.id DESC""",
        (since,),
    )


def lessons_from(store: Store, session_ids: list[int]) -> list[str]:
    query = f"""SELECT DISTINCT f.text FROM receipts CROSS JOIN facts f ON f.id = fact_id
        WHERE session_id {IN_LIST} AND f.kind = 'lesson' AND {_NOT_EXPIRED}"""
    return store.column(query, (session_ids,))


def quotes_in_use(
    store: Store, project_id: int | None, events: list[int], quotes: list[str]
) -> list[str]:
    """Returns the quotes of the receipts that have one of these events or quotes.

    Their facts are the project's or global. With no project: global, or rejected anywhere.
    """
    covers = (
        View(project_id).facts("f") if project_id else "scope = 'global' OR status = 'rejected'"
    )
    query = f"""SELECT quote FROM receipts CROSS JOIN facts f ON f.id = fact_id
        WHERE (event_id {IN_LIST} OR quote {IN_LIST}) AND ({covers}) AND {_NOT_EXPIRED}"""
    return store.column(query, (events, quotes))


def attended_sessions(store: Store, view: View, most: int) -> list[tuple[int, int, str]]:
    """Returns the id, project and agent of the latest sessions that a person sat through.

    It takes `most` of the view, and as many of the whole store.
    """
    latest = """SELECT * FROM (SELECT id, project_id, host FROM sessions s
        WHERE parent_id IS NULL AND NOT scripted AND event_count AND {}
        ORDER BY started_at DESC LIMIT {})"""
    return store.tuples(
        " UNION ".join(latest.format(part.sessions("s"), most) for part in (view, EVERYTHING))
    )


def prompts_or_errors(
    store: Store, session_id: int, kind: EventKind, most: int, longest: int
) -> list[tuple[str, int, float]]:
    """Returns the start of the text, the id and the time of a session's first such events."""
    # The first condition is the one that lets SQLite use the partial index.
    query = """SELECT substr(text, 1, ?), id, at FROM events
        WHERE kind IN ('prompt', 'error') AND kind = ? AND session_id = ? ORDER BY at LIMIT ?"""
    return store.tuples(query, (longest, kind, session_id, most))


def step_before(store: Store, session_id: int, at: float, event_id: int) -> tuple[str, str]:
    """Returns the kind and the text of the event before this one, both empty if there is none."""
    query = """SELECT kind, text FROM events WHERE session_id = ? AND at <= ? AND id < ?
        ORDER BY at DESC, id DESC LIMIT 1"""
    row = store.execute(query, (session_id, at, event_id)).fetchone()
    return (row[0], row[1]) if row else ("", "")


def steps_after(
    store: Store, session_id: int, at: float, event_id: int, most: int
) -> list[tuple[str, str]]:
    """Returns the kind and the start of the text of the events after this one."""
    query = """SELECT kind, substr(text, 1, 500) FROM events
        WHERE session_id = ? AND at >= ? AND id > ? ORDER BY at, id LIMIT ?"""
    return store.tuples(query, (session_id, at, event_id, most))
