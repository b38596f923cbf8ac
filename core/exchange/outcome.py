"""What an import changed, or would change, read from the store before its transaction ends."""

from dataclasses import dataclass, field

from ..model import Conflict, Fact
from ..store.database import Store
from ..store.facts import conflicts_by_id, facts_by_id
from ..store.journal import IMPORT
from .import_action import ImportAction

MOST_SHOWN = 200


@dataclass
class Outcome:
    system: str
    facts: int = 0
    in_force: int = 0
    proposed: int = 0
    retired: int = 0
    repeats: int = 0  # facts that were here, and got a receipt
    changed: int = 0  # facts that were here, and got another status or wording
    conflicts: int = 0
    sessions: int = 0
    events: int = 0
    other: int = 0  # rows of history, pauses and tombstones
    projects: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    some_facts: list[Fact] = field(default_factory=list)
    some_changed: list[Fact] = field(default_factory=list)
    some_conflicts: list[Conflict] = field(default_factory=list)
    is_empty: bool = True


def open_conflict_ids(store: Store) -> set[int]:
    return {conflict_id for (conflict_id,) in store.tuples("SELECT id FROM open_conflicts")}


def measure(action: ImportAction, outcome: Outcome, open_before: set[int]) -> None:
    store, last_old = action.store, action.before["facts"]

    def column(query: str, *values: object) -> list[int]:
        return [row[0] for row in store.tuples(query, values)]

    statuses = dict(
        store.tuples("SELECT status, count(*) FROM facts WHERE id > ? GROUP BY 1", (last_old,))
    )
    outcome.facts = sum(statuses.values())
    outcome.in_force, outcome.proposed = statuses.get("current", 0), statuses.get("proposed", 0)
    outcome.retired = outcome.facts - outcome.in_force - outcome.proposed
    new = """SELECT id FROM facts WHERE id > ?
        ORDER BY status != 'current', status != 'proposed', id LIMIT ?"""
    outcome.some_facts = facts_by_id(store, column(new, last_old, MOST_SHOWN))

    rows = "SELECT row_id FROM changes WHERE action_id = ? AND table_name = ?"
    repeated = f"SELECT count(DISTINCT fact_id) FROM receipts WHERE id IN ({rows}) AND fact_id <= ?"
    (outcome.repeats,) = column(repeated, action.id, "receipts", last_old)
    changed = column(f"{rows} AND row_id <= ? GROUP BY row_id", action.id, "facts", last_old)
    outcome.changed, outcome.some_changed = len(changed), facts_by_id(store, changed[:MOST_SHOWN])

    conflicts = sorted(open_conflict_ids(store) - open_before)
    outcome.conflicts = len(conflicts)
    outcome.some_conflicts = conflicts_by_id(store, conflicts[:MOST_SHOWN])

    sessions = "SELECT count(*) FROM sessions WHERE id > ? AND parent_id IS NULL"
    (outcome.sessions,) = column(sessions, action.before["sessions"])
    events = "SELECT count(*) FROM events WHERE id > ? AND kind != 'title'"
    outcome.events += column(events, action.before["events"])[0]
    outcome.projects = [
        path
        for (path,) in store.tuples(
            """SELECT path FROM projects WHERE id IN (SELECT project_id FROM sessions WHERE id > ?
                UNION SELECT project_id FROM facts WHERE id > ? AND scope = 'project')
            ORDER BY 1""",
            (action.before["sessions"], last_old),
        )
    ]
    journal = "SELECT 1 FROM changes WHERE action_id = ? AND table_name != ? LIMIT 1"
    added = outcome.sessions or outcome.events or outcome.other
    outcome.is_empty = not (added or column(journal, action.id, IMPORT))
