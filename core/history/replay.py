"""Winds facts, receipts and conflicts back to a moment, by reversing the journal's later changes.

The journal is in the order of reading, and memory goes by the order of saying, so each change is
dated for itself. `forget` erases from the journal too, so nothing forgotten can come back from it.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..model import LISTED, PERSON, Authority, Status
from ..store.database import IN_LIST, Store
from ..store.journal import IMPORT
from ..text.terms import index_text

Values = dict[str, Any]
HELD = {"status": Status.CURRENT, "valid_to": None, "superseded_by": None}
# How a fact stood before a ledger entry, where an import brought the entry and no journal.
BEFORE_ENTRY: dict[str, Values] = {
    "pinned": {"pinned": False},
    "unpinned": {"pinned": True},
    "promoted": {"scope": "project"},
    "demoted": {"scope": "global"},
    "accepted": {"status": Status.PROPOSED},
    "expired": {"status": Status.PROPOSED},
    **dict.fromkeys(("merged", "superseded", "rejected"), HELD),
}
# `deliberate`: it took effect when it was done, however old the words that it drew on.
DATED_ACTIONS = f"""CREATE TEMP TABLE dated AS
    SELECT id, CASE WHEN imported THEN done_at ELSE coalesce(said_at, done_at) END AS at,
        imported AND NOT undone AS imported, undone OR (chosen AND NOT imported) AS deliberate
    FROM (SELECT a.id, a.at AS done_at, min(l.at) AS said_at,
            coalesce(max(l.actor = '{PERSON}' OR l.action = 'merged'), 0) AS chosen,
            a.id IN (SELECT row_id FROM main.changes WHERE table_name = '{IMPORT}') AS imported,
            EXISTS (SELECT 1 FROM main.actions WHERE undoes = a.id) AS undone
        FROM main.actions a LEFT JOIN main.ledger l ON l.action_id = a.id GROUP BY a.id)"""


@dataclass(frozen=True, slots=True)
class Change:
    action_id: int
    before: Values | None  # None: it added the row
    after: Values | None  # None: it removed the row
    at: float
    imported: bool
    deliberate: bool

    @property
    def ends_at(self) -> float:
        """A fact is retired as of when its successor was said, whenever either was read."""
        return float((self.after or {}).get("valid_to") or 0)


def rewind(past: Store, moment: float) -> list[int]:
    """Fills the past's tables. Returns facts that held then, but never met their rivals."""
    run = past.execute
    run(DATED_ACTIONS)
    run("CREATE UNIQUE INDEX temp.dated_by_id ON dated (id)")
    _rewind_receipts(past, moment)
    unmet = _rewind_facts(past, moment)
    _rewind_imported_facts(past, moment)
    _rewind_conflicts(past, moment)
    run("DELETE FROM temp.receipts WHERE fact_id NOT IN (SELECT id FROM temp.facts)")
    run("UPDATE temp.facts SET curated_at = NULL WHERE curated_at > ?", (moment,))
    run(
        """INSERT OR IGNORE INTO premature SELECT l.id FROM dated d
        JOIN main.ledger l ON l.action_id = d.id WHERE d.deliberate AND d.at > ? AND l.at <= ?""",
        (moment, moment),
    )
    run("DROP TABLE dated")
    return unmet


def _histories(past: Store, table: str, condition: str) -> Iterator[tuple[int, list[Change]]]:
    """Yields the changes, last first, of each row where a change `c` of action `d` matches."""
    changes = f"main.changes c JOIN dated d ON d.id = c.action_id WHERE table_name = '{table}'"
    rows = past.tuples(
        f"""SELECT row_id, action_id, before, after, at, imported, deliberate FROM {changes}
        AND row_id IN (SELECT row_id FROM {changes} AND ({condition})) ORDER BY c.id DESC"""
    )
    found = defaultdict(list)
    for row_id, action_id, before, after, *dated in rows:
        sides = (side and json.loads(side) for side in (before, after))
        found[row_id].append(Change(action_id, *sides, *dated))
    yield from found.items()


def _present(past: Store, table: str, row_id: int) -> Values | None:
    row = past.execute(f"SELECT * FROM main.{table} WHERE id = ?", (row_id,)).fetchone()
    return dict(row) if row else None


def _put(past: Store, table: str, row_id: int, row: Values | None) -> None:
    if row is None:
        past.execute(f"DELETE FROM temp.{table} WHERE id = ?", (row_id,))
    else:
        past.insert(f"temp.{table}", row, "REPLACE")


def _before(row: Values | None, changes: list[tuple[Change, bool]]) -> Values | None:
    """Takes back each change that is marked as later. What an earlier one set stays."""
    settled: set[str] = set()
    for change, is_later in changes:
        if not is_later:
            if change.after is None:
                return None
            settled.update(change.after)
        elif change.before is None or change.after is None:
            row = change.before
        elif row is not None:
            row |= {name: was for name, was in change.before.items() if name not in settled}
    return row


def _rewind_receipts(past: Store, moment: float) -> None:
    past.execute("INSERT INTO temp.receipts SELECT * FROM main.receipts WHERE at <= ?", [moment])
    # A new row that is dated after the moment is left out already.
    touched = f"""d.at > {moment!r} AND (c.before IS NOT NULL
        OR d.deliberate AND c.row_id IN (SELECT id FROM temp.receipts))"""
    for row_id, changes in _histories(past, "receipts", touched):
        marked = [(c, c.at > moment and (c.deliberate or c.before is not None)) for c in changes]
        row = _before(_present(past, "receipts", row_id), marked)
        _put(past, "receipts", row_id, row if row and row["at"] <= moment else None)
    # Undoing an import takes its sessions too.
    past.execute(
        """UPDATE temp.receipts SET session_id = NULL
        WHERE session_id NOT IN (SELECT id FROM main.sessions)"""
    )


def _rewind_facts(past: Store, moment: float) -> list[int]:
    """A fact exists from its first receipt on, even if later words were the first to be read."""
    run, unmet = past.execute, []
    said = "(SELECT fact_id FROM temp.receipts)"
    run(f"INSERT INTO temp.facts SELECT * FROM main.facts WHERE id IN {said}")
    touched = f"""c.row_id IN {said} AND c.before IS NOT NULL
        AND (d.at > {moment!r} OR json_extract(c.after, '$.valid_to') > {moment!r})"""
    for fact_id, changes in _histories(past, "facts", touched):
        born = changes[-1]
        marked = []
        for change in changes:
            came_with_it = (
                change.imported and change.action_id == born.action_id and not born.before
            )
            at = 0 if came_with_it else change.at
            if not change.deliberate:
                at = change.ends_at or at
            if change.before is not None or change is not born:
                marked.append((change, at > moment))
        row = _before(_present(past, "facts", fact_id), marked)
        _put(past, "facts", fact_id, row)
        if row and (late := [c for c in changes if c.at <= moment < c.ends_at]):
            unmet.append((late[0].at, fact_id))
            run(
                """INSERT OR IGNORE INTO premature SELECT id FROM main.ledger
                WHERE fact_id = ? AND action_id = ? AND action = 'superseded'""",
                (fact_id, late[0].action_id),
            )
    # It came into force by the later words, and so far only a guess had said it.
    run(
        f"""UPDATE temp.facts SET status = 'proposed' WHERE status = 'current' AND id IN (
            SELECT fact_id FROM temp.receipts GROUP BY fact_id
            HAVING max(authority) = {Authority.INFERRED:d})
        AND NOT EXISTS (SELECT 1 FROM main.ledger WHERE fact_id = facts.id AND at <= :moment
            AND action NOT IN ('repeated', 'proposed'))
        AND EXISTS (SELECT 1 FROM main.receipts WHERE fact_id = facts.id AND at > :moment)""",
        {"moment": moment},
    )
    return [fact_id for _, fact_id in sorted(unmet)]


def _rewind_imported_facts(past: Store, moment: float) -> None:
    """Another store's facts arrive as they ended up, and only its ledger tells how they began."""
    entries = past.tuples(
        """SELECT l.fact_id, l.action, l.rationale FROM dated d
        JOIN main.ledger l ON l.action_id = d.id JOIN temp.facts f ON f.id = l.fact_id
        WHERE d.imported AND l.at > ? AND EXISTS (SELECT 1 FROM main.changes WHERE row_id = f.id
            AND table_name = 'facts' AND +action_id = d.id AND before IS NULL)
        ORDER BY l.at DESC, l.id DESC""",
        (moment,),
    )
    for fact_id, verb, note in entries:
        values, was = BEFORE_ENTRY.get(verb, {}), note.removeprefix("Was: ")
        if verb == "edited" and was != note and " " in was:  # one word is a kind
            values = {"text": was, "terms": index_text(was)}
        _update(past, values, f"id = {fact_id:d}")
    _update(past, HELD, f"valid_to > {moment!r}")
    # A line never held. One that was accepted later was listed then, and not in the inbox.
    _update(past, {"status": Status.PROPOSED}, "listed AND status = 'current'")
    accepted = [fact_id for fact_id, verb, _ in entries if verb == "accepted"]
    past.execute(
        f"""UPDATE temp.facts SET listed = 1 WHERE status = 'proposed' AND id {IN_LIST}
        AND EXISTS (SELECT 1 FROM main.ledger WHERE fact_id = facts.id AND action = '{LISTED}')""",
        (accepted,),
    )


def _update(past: Store, values: Values, condition: str) -> None:
    if assignments := ", ".join(f"{name} = :{name}" for name in values):
        # OR IGNORE: a global fact that came from no project can't be put back into one.
        past.execute(f"UPDATE OR IGNORE temp.facts SET {assignments} WHERE {condition}", values)


def _rewind_conflicts(past: Store, moment: float) -> None:
    """None is older than its two sides, whichever of them was read first."""
    run = past.execute
    said = " AND ".join(f"+fact_{side} IN (SELECT id FROM temp.facts)" for side in "ab")
    run(f"INSERT INTO temp.conflicts SELECT * FROM main.conflicts WHERE {said}")
    touched = f"""d.at > {moment!r} AND NOT d.imported
        AND (c.after IS NULL OR c.row_id IN (SELECT id FROM temp.conflicts))"""
    for row_id, changes in _histories(past, "conflicts", touched):
        marked = [(change, change.at > moment and not change.imported) for change in changes]
        _put(past, "conflicts", row_id, _before(_present(past, "conflicts", row_id), marked))
    run(f"DELETE FROM temp.conflicts WHERE NOT ({said})")
    run(
        f"""INSERT OR IGNORE INTO premature SELECT l.id FROM main.conflicts k
        JOIN main.changes c ON c.table_name = 'conflicts' AND c.row_id = k.id
        JOIN main.ledger l ON +l.action_id = c.action_id AND l.fact_id IN (fact_a, fact_b)
        WHERE l.action IN ('disputed', 'overrides') AND l.at <= ? AND NOT ({said})""",
        (moment,),
    )
