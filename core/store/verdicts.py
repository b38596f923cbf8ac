"""What a later look did to a pair of facts, and undoing that with the change that it rests on.

A verdict is an action of its own, since it comes after the lock was released. It is never the
person's step of undo, and never blocks one.
"""

import json
import sqlite3
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain

from .database import IN_LIST, Store
from .facts import facts_by_id
from .journal import MEMTUI, STANDING, Action, changes_of, dependants, reverse
from .ledger import action_entries

JUDGED_BY = {"text", "scope", "project_id", "status"}  # the columns on which a verdict rests
# Following a file is like a verdict: it is nobody's word, and is simply done again.
CAN_BE_REDONE = """SELECT 1 FROM verdicts WHERE action_id = ?1
    UNION ALL SELECT 1 FROM line_actions WHERE action_id = ?1"""


class Outcome(StrEnum):
    CLOSED = "closed"  # a conflict that was none
    RAISED = "raised"
    MERGED = "merged"
    REPLACED = "replaced"
    OVERRIDDEN = "overridden"  # a global fact, in one project


def note_verdict(action: Action, a_id: int, b_id: int, outcome: Outcome) -> None:
    first, second = sorted((a_id, b_id))
    row = {"action_id": action.id, "fact_a": first, "fact_b": second, "outcome": outcome}
    action.store.insert("verdicts", row)


def overrule(store: Store, action_ids: list[int]) -> dict[int, int]:
    """Keeps these verdicts from being made again. Returns which judge has seen each side."""
    store.execute(f"UPDATE verdicts SET overruled = 1 WHERE action_id {IN_LIST}", (action_ids,))
    # A side that a verdict retired has lost its row, but was seen with the other.
    query = f"""SELECT f.id, judge FROM verdicts CROSS JOIN facts f ON f.id IN (fact_a, fact_b)
        CROSS JOIN judged ON fact_id IN (f.id, f.superseded_by) WHERE action_id {IN_LIST}"""
    return dict(store.tuples(query, (action_ids,)))


def is_overruled(store: Store, a_id: int, b_id: int) -> bool:
    query = "SELECT 1 FROM verdicts WHERE fact_a = ? AND fact_b = ? AND overruled"
    return store.exists(query, sorted((a_id, b_id)))


def were_parted(store: Store, a_id: int, b_id: int) -> bool:
    """Whether two facts in force were merged by a verdict, so that the person brought one back."""
    query = f"""SELECT 1 FROM verdicts JOIN actions a ON a.id = action_id
        WHERE fact_a = ? AND fact_b = ? AND outcome = '{Outcome.MERGED}' AND {STANDING}"""
    return store.exists(query, sorted((a_id, b_id)))


def verdicts_across(store: Store, after: int) -> list[int]:
    """Returns the later verdicts on facts that are now in different projects, the latest first."""
    query = f"""SELECT a.id FROM verdicts JOIN actions a ON a.id = action_id
        JOIN facts x ON x.id = fact_a JOIN facts y ON y.id = fact_b
        WHERE action_id > ? AND {STANDING} AND x.project_id != y.project_id
            AND x.scope = 'project' AND y.scope = 'project' ORDER BY a.id DESC"""
    return store.column(query, (after,))


def reshaped_since(store: Store, change_id: int) -> set[int]:
    """Returns the facts that later changes added, said again, or gave cause to judge again."""
    changes = store.execute("SELECT * FROM changes WHERE id > ?", (change_id,)).fetchall()
    reshaped, said = _touched(store, changes)
    return reshaped | said


def blocker_of(store: Store, action_id: int) -> int | None:
    """Returns a later action that built on this one or on its verdicts, and is no verdict."""
    return _resting_on(store, action_id)[1]


def clear_the_way(store: Store, action_id: int, said_at: float | None = None) -> int | None:
    """Withdraws the verdicts that rest on an action, or else returns what blocks its undo."""
    verdicts, blocker = _resting_on(store, action_id)
    for verdict_id in () if blocker else sorted(verdicts, reverse=True):
        withdraw(store, verdict_id, said_at)
    return blocker


def withdraw(store: Store, verdict_id: int, said_at: float | None = None) -> None:
    """Reverses a verdict. The schema's triggers have the pair judged again as it then stands."""
    action = Action(store, MEMTUI, said_at=said_at, undoes=verdict_id)
    _ = action.id
    for entry in action_entries(store, verdict_id):
        for fact in facts_by_id(store, filter(None, [entry.fact_id])):
            action.log("undid", fact, f"No longer {entry.action}.")
    for change in changes_of(store, verdict_id):
        reverse(action, change)


def _resting_on(store: Store, action_id: int) -> tuple[set[int], int | None]:
    verdicts: set[int] = set()
    unseen = [action_id]
    while unseen:
        current = unseen.pop()
        resting = (_verdicts_after(store, current), _lines_heeded_by(store, current))
        for later in chain(dependants(store, current), *resting):
            if later == action_id or later in verdicts:
                continue
            if not store.exists(CAN_BE_REDONE, (later,)):
                return verdicts, later
            verdicts.add(later)
            unseen.append(later)
    return verdicts, None


def _lines_heeded_by(store: Store, import_id: int) -> list[int]:
    query = f"""SELECT a.id FROM line_actions CROSS JOIN actions a ON a.id = action_id
        WHERE rests_on = ? AND {STANDING}"""
    return store.column(query, (import_id,))


def _verdicts_after(store: Store, action_id: int) -> Iterator[int]:
    """Yields those on facts that the action reshaped, and those that its receipts may have won."""
    reshaped, said = _touched(store, changes_of(store, action_id))
    retiring = f"outcome IN ('{Outcome.MERGED}', '{Outcome.REPLACED}')"
    for ids, condition in ((reshaped, "1"), (said, retiring)):
        query = f"""SELECT a.id FROM verdicts CROSS JOIN actions a ON a.id = action_id
            WHERE (fact_a {IN_LIST} OR fact_b {IN_LIST}) AND +action_id > ?
                AND {condition} AND {STANDING}"""
        yield from store.column(query, (ids, ids, action_id)) if ids else ()


def _touched(store: Store, changes: list[sqlite3.Row]) -> tuple[set[int], set[int]]:
    """Returns the facts that were added or changed in what is judged, and those with a receipt."""
    reshaped, receipts = set(), set()
    for change in changes:
        before = change["before"]
        if change["table_name"] == "facts" and (not before or JUDGED_BY & {*json.loads(before)}):
            reshaped.add(change["row_id"])
        elif change["table_name"] == "receipts":
            receipts.add(change["row_id"])
    said = store.column(f"SELECT fact_id FROM receipts WHERE id {IN_LIST}", (receipts,))
    return reshaped, {*said}
