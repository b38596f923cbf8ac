"""How much the store holds."""

from dataclasses import dataclass

from .conflicts import comes_first, open_to
from .database import Store
from .sessions import LISTED
from .view import View


@dataclass(frozen=True)
class Counts:
    sessions: int
    facts: int  # in force
    proposed: int  # in the inbox
    conflicts: int
    listed: int = 0


@dataclass(frozen=True)
class CaptureTotals:
    files: int
    events: int
    raw_tokens: int
    stored_tokens: int
    skipped_lines: int
    last_capture: float | None


def count_memory(store: Store, view: View) -> Counts:
    facts = f"SELECT count(*) FROM facts f WHERE {view.facts('f')} AND status ="
    row = store.execute(
        f"""SELECT (SELECT count(*) FROM sessions s WHERE {LISTED} AND {view.sessions("s")}),
            ({facts} 'current'), ({facts} 'proposed' AND NOT listed),
            (SELECT count(*) FROM {open_to(store)} c WHERE {view.conflicts("c")}
                AND {comes_first(store)}),
            ({facts} 'proposed' AND listed AND {store.shown("f")})"""
    ).fetchone()
    return Counts(*row)


def capture_totals(store: Store) -> CaptureTotals:
    """Counts what was read, in the whole store: a file can hold sessions of several projects."""
    row = store.execute(
        """SELECT count(*), (SELECT coalesce(sum(event_count), 0) FROM sessions),
            coalesce(sum(raw_tokens), 0), (SELECT coalesce(sum(tokens), 0) FROM sessions),
            coalesce(sum(skipped_lines), 0), max(read_at)
        FROM sources WHERE host IS NOT NULL"""
    ).fetchone()
    return CaptureTotals(*row)


def store_totals(store: Store) -> tuple[int, int, int, int]:
    """Returns how many sessions, facts, open conflicts and tokens the whole store holds."""
    sessions, facts, conflicts, tokens = store.execute(
        f"""SELECT count(*) FILTER (WHERE {LISTED}),
            (SELECT count(*) FROM facts f WHERE {store.shown("f")}),
            (SELECT count(*) FROM {open_to(store)} c WHERE {comes_first(store)}),
            coalesce(sum(tokens), 0) FROM sessions s"""
    ).fetchone()
    return sessions, facts, conflicts, tokens
