"""Takes back what was learned from turns that the person rewound. The turns stay in the log."""

import sqlite3

from ..model import Authority, Fact, Status
from ..resolve.settle import reinstate, settle_clashes
from ..store.conflicts import waiting_conflicts
from ..store.database import Store
from ..store.facts import facts_by_id, get_fact, ids_ended_by, receipt_ids
from ..store.journal import (
    IMPORT,
    MEMTUI,
    Action,
    changes_of,
    is_undone,
    receipts_added_in,
    reverse,
)
from ..store.verdicts import clear_the_way

WHY = "The turn that said it was taken back."


def take_back_facts(store: Store, session_id: int, since: float, until: float) -> None:
    """Reverses what a span of a session taught, the latest first. Call inside `store.writing()`."""
    learned = receipts_added_in(store, session_id, since, until)
    receipts = {row["id"] for row in learned}
    facts = {row["fact_id"] for row in learned}
    replaced = ids_ended_by(store, facts)
    # What the person did is theirs to undo.
    for action_id in dict.fromkeys(row["action_id"] for row in learned if not row["undoable"]):
        its_own = {row["fact_id"] for row in learned if row["action_id"] == action_id}
        changes = changes_of(store, action_id)
        may_go = _holds_only(changes, receipts) and not is_undone(store, action_id)
        if may_go and not clear_the_way(store, action_id, until):
            action = Action(store, MEMTUI, said_at=until, undoes=action_id)
            for fact in facts_by_id(store, its_own):
                action.log("undid", fact, WHY)
            for change in changes:
                reverse(action, change)
    action = Action(store, MEMTUI, said_at=until)
    for fact in facts_by_id(store, facts):
        if _rests_only_on(store, fact, receipts):
            _set_aside(action, fact)
    # A fact that comes back has not met what was said while it was away.
    for fact_id in replaced:
        for fact in facts_by_id(store, [fact_id]):
            if fact.in_force:
                settle_clashes(action, fact)


def _holds_only(changes: list[sqlite3.Row], withdrawn: set[int]) -> bool:
    """False for an import, or a model's reading, which holds more than the withdrawn receipts."""
    added = {c["row_id"] for c in changes if c["table_name"] == "receipts" and not c["before"]}
    return added <= withdrawn and all(change["table_name"] != IMPORT for change in changes)


def _rests_only_on(store: Store, fact: Fact, withdrawn: set[int]) -> bool:
    least = Authority.INFERRED if fact.authority < Authority.PERSON else Authority.PERSON
    support = {*receipt_ids(store, fact.id, least)}
    return bool(support) and support <= withdrawn and fact.authority < Authority.CURATED


def _set_aside(action: Action, fact: Fact) -> None:
    """Sends a fact that can't simply go to the inbox, and brings back what it replaced."""
    if fact.in_force:
        action.change("facts", fact.id, status=Status.PROPOSED)
        action.log("proposed", fact, WHY)
    for conflict_id in waiting_conflicts(action.store, fact.id):  # it corrects nothing now
        action.change("conflicts", conflict_id, waiting=False)
    for old in ids_ended_by(action.store, [fact.id]):
        reinstate(action, get_fact(action.store, old), "The turn that replaced it was taken back.")
