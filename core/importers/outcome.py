"""What an import changed, or would change, read from the store afterwards."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..model import LISTED, Conflict, Fact
from ..store.conflicts import comes_first, conflicts_by_id, open_to
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.undo_import import spans
from .action import ImportAction

MOST_SHOWN = 200


@dataclass
class Outcome:
    system: str
    facts: int = 0
    in_force: int = 0
    proposed: int = 0
    listed: int = 0
    retired: int = 0
    repeats: int = 0  # facts that were here, and got a receipt
    changed: int = 0  # facts that were here, and got another status or wording
    conflicts: int = 0
    sessions: int = 0
    events: int = 0
    projects: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    some_facts: list[Fact] = field(default_factory=list)
    some_changed: list[Fact] = field(default_factory=list)
    some_conflicts: list[Conflict] = field(default_factory=list)
    is_empty: bool = True
    may_be_mine: bool = False  # more would come in if the person said that it is theirs


def open_conflict_ids(store: Store) -> set[int]:
    return set(store.column("SELECT id FROM unsettled_conflicts"))


def measure(
    action: ImportAction, outcome: Outcome, open_before: set[int], retired: set[int]
) -> None:
    """Fills in the outcome from the import's own rows, since others may have written meanwhile.

    `retired` are the facts that the local judge then merged or replaced.
    """
    store, touched = action.store, sorted({*action.touched("facts"), *retired})
    merged = {f.id: f.superseded_by or 0 for f in facts_by_id(store, retired) if f.merged}

    def added(table: str, columns: str, condition: str = "1") -> list[Any]:
        query = f"SELECT {columns} FROM {table} WHERE id BETWEEN ? AND ? AND {condition}"
        return [row for span in spans(action.added[table]) for row in store.tuples(query, span)]

    def among(query: str, ids: list[int]) -> list[Any]:
        listed = "(SELECT value FROM json_each(?1))"
        return store.column(query.format(listed), (json.dumps(ids),))

    state = f"iif(listed AND status = 'proposed', '{LISTED}', status)"
    new = added("facts", f"status != 'current', status != 'proposed', id, {state}")
    # A listed line that comes into force is as new to agents as any other.
    heeded = {*action.heeded()} - {row[2] for row in new}
    new += [(False, True, fact_id, "current") for fact_id in heeded]
    new = [row for row in new if row[2] not in merged]
    statuses = Counter(row[3] for row in new)
    outcome.facts = len(new)
    outcome.in_force, outcome.proposed = statuses["current"], statuses["proposed"]
    outcome.listed = statuses[LISTED]
    outcome.retired = outcome.facts - outcome.in_force - outcome.proposed - outcome.listed
    outcome.some_facts = facts_by_id(store, (row[2] for row in sorted(new)[:MOST_SHOWN]))

    said = among("SELECT DISTINCT fact_id FROM receipts WHERE id IN {}", action.touched("receipts"))
    outcome.repeats = sum(not action.is_new(id_) for id_ in {*said, *merged.values()} - heeded)
    lines = heeded | {*among("SELECT id FROM facts WHERE listed AND id IN {}", touched)}
    changed = [fact_id for fact_id in touched if not (action.is_new(fact_id) or fact_id in lines)]
    outcome.changed, outcome.some_changed = len(changed), facts_by_id(store, changed[:MOST_SHOWN])

    unsettled = f"SELECT id FROM (SELECT * FROM {open_to(store)} c WHERE {comes_first(store)})"
    opened = among(f"{unsettled} WHERE id IN {{}}", action.touched("conflicts"))
    reopened = among(f"{unsettled} WHERE fact_a IN {{0}} OR fact_b IN {{0}}", touched)
    conflicts = sorted({*opened, *({*reopened} - open_before)})
    outcome.conflicts = len(conflicts)
    outcome.some_conflicts = conflicts_by_id(store, conflicts[:MOST_SHOWN])

    outcome.sessions = len(added("sessions", "id", "parent_id IS NULL"))
    outcome.events += sum(count for (count,) in added("events", "count(*)", "kind != 'title'"))
    homes = added("sessions", "project_id") + added("facts", "project_id", "scope = 'project'")
    paths = "SELECT path FROM projects WHERE id IN {} ORDER BY 1"
    outcome.projects = among(paths, [project_id for (project_id,) in {*homes}])
    outcome.is_empty = not (action.has_begun or outcome.events)
