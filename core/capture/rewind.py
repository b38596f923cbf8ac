"""Takes back what was learned from turns that the person rewound. The turns stay in the log."""

import json
import sqlite3

from ..model import Authority, Fact, Status
from ..resolve.resolver import reinstate, weigh
from ..store.database import Store
from ..store.facts import facts_by_id, get_fact
from ..store.journal import IMPORT, MEMTUI, Action
from ..store.reversal import STANDING, dependant, reverse

WHY = "The turn that said it was taken back."
# An agent's write may name no session. It is this one's if no other of that agent's was at work.
ITS_RECEIPTS = f"""SELECT id FROM receipts
    WHERE session_id IN (SELECT id FROM sessions WHERE id = :id OR parent_id = :id)
    UNION ALL SELECT unnamed.id FROM sessions s JOIN facts f ON f.project_id = s.project_id
    JOIN receipts unnamed ON unnamed.fact_id = f.id AND unnamed.session_id IS NULL
    WHERE s.id = :id AND unnamed.speaker = s.host AND unnamed.authority = {Authority.AGENT:d}
        AND NOT EXISTS (SELECT 1 FROM sessions other
            WHERE (other.host, other.project_id) = (s.host, s.project_id) AND other.id != s.id
                AND other.subagent = '' AND other.started_at <= unnamed.at
                AND other.ended_at >= :since)"""


def take_back(store: Store, session_id: int, since: float, until: float) -> None:
    """Call inside `store.writing()`. The latest goes first, as it may build on the earlier."""
    learned = store.db.execute(
        f"""SELECT a.id AS action_id, a.undoable, r.id, r.fact_id FROM receipts r
        JOIN changes c ON c.table_name = 'receipts' AND c.row_id = r.id AND c.before IS NULL
        JOIN actions a ON a.id = c.action_id AND {STANDING}
        WHERE r.id IN ({ITS_RECEIPTS})
            AND coalesce((SELECT at FROM events WHERE id = r.event_id), r.at)
                BETWEEN :since AND :until AND r.source = ''
        ORDER BY a.id DESC""",
        {"id": session_id, "since": since, "until": until},
    ).fetchall()
    receipts = {row["id"] for row in learned}
    facts = {row["fact_id"] for row in learned}
    query = """SELECT id FROM facts
        WHERE valid_to AND superseded_by IN (SELECT value FROM json_each(?))"""
    replaced = [fact_id for (fact_id,) in store.db.execute(query, (json.dumps([*facts]),))]
    # What the person did is theirs to undo.
    for action_id in dict.fromkeys(row["action_id"] for row in learned if not row["undoable"]):
        its_own = {row["fact_id"] for row in learned if row["action_id"] == action_id}
        query = "SELECT * FROM changes WHERE action_id = ? ORDER BY id DESC"
        changes = store.db.execute(query, (action_id,)).fetchall()
        if _can_reverse(store, changes, receipts):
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
                weigh(action, fact)


def _can_reverse(store: Store, changes: list[sqlite3.Row], withdrawn: set[int]) -> bool:
    """Not if something built on it, nor if it is a model's reading of other turns as well."""
    added = {c["row_id"] for c in changes if c["table_name"] == "receipts" and not c["before"]}
    if any(change["table_name"] == IMPORT for change in changes):
        return False  # it holds more than this turn
    return added <= withdrawn and not any(dependant(store, change) for change in changes)


def _rests_only_on(store: Store, fact: Fact, withdrawn: set[int]) -> bool:
    query = "SELECT id FROM receipts WHERE fact_id = ? AND (authority >= ? OR ?)"
    needs_no_person = fact.authority < Authority.PERSON
    support = {
        row[0] for row in store.db.execute(query, (fact.id, Authority.PERSON, needs_no_person))
    }
    return bool(support) and support <= withdrawn and fact.authority < Authority.CURATED


def _set_aside(action: Action, fact: Fact) -> None:
    """For a fact that can't simply go. The person decides, and what it replaced comes back."""
    if fact.in_force:
        action.change("facts", fact.id, status=Status.PROPOSED)
        action.log("proposed", fact, WHY)
    query = "SELECT id FROM facts WHERE superseded_by = ? AND valid_to"
    for (old,) in action.store.db.execute(query, (fact.id,)).fetchall():
        reinstate(action, get_fact(action.store, old), "The turn that replaced it was taken back.")
