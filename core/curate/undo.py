"""Undo appends the reverse of the person's last action. Repeating it walks back."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Any

from ..errors import RefusedError
from ..model import Fact
from ..resolve.resolver import weigh
from ..store.database import Store
from ..store.facts import facts_by_id, get_fact
from ..store.journal import IMPORT, JOB, MEMTUI, PART, Action, Job
from ..store.ledger import action_entries
from ..store.pace import in_turns
from ..store.reversal import STANDING, dependant, reverse
from ..text.display import one_line, plural
from .project_split import can_split, split

JOB_NAMES = {
    Job.MERGE: "the merge of {source[path]} into {into[path]}",
    Job.MODEL: "your model's run",
    Job.RESTORE: "restoring a session",
    Job.BACKUP: "going back to a backup",
    Job.REPAIR: "the repair",
}
WHY_NOT = {
    Job.FORGET: "it erases for good",
    Job.ARCHIVE: "use `memtui restore SESSION` to bring a session back",
    Job.RESTORE: "use `memtui archive --session SESSION` to archive it again",
    Job.BACKUP: "use `memtui backup --restore` on the automatic backup that it made",
    Job.REPAIR: "that would break the store again",
}


@dataclass(frozen=True)
class Undone:
    summary: str
    fact_ids: list[int]


class UndoBlockedError(RefusedError):
    pass


def _last_action(store: Store) -> int:
    """The one that wrote last: others may begin and end during a long one."""
    query = f"""SELECT id FROM actions a WHERE undoable AND {STANDING}
        ORDER BY (SELECT max(id) FROM changes WHERE action_id = a.id) DESC, id DESC LIMIT 1"""
    for (action_id,) in store.tuples(query):
        return int(action_id)
    raise RefusedError("There is nothing to undo.")


def skip(store: Store) -> str:
    """Lets the last action stand for good, so that undo reaches those before it."""
    with store.writing():
        action_id = _last_action(store)
        store.db.execute("UPDATE actions SET undoable = 0 WHERE id = ?", (action_id,))
        return _summary(store, action_id)


def undo(store: Store, action_id: int | None = None) -> Undone:
    """`action_id` names an action that is not the person's own, such as their model's."""
    _remove_imported_events(store, action_id or _last_action(store))
    with store.writing():
        action_id = action_id or _last_action(store)
        summary = _summary(store, action_id)
        if (job := _job(store, action_id)) is None:
            if later := _blocker(store, action_id):
                raise UndoBlockedError(
                    f"Can't undo {summary}: a later change depends on it, {_summary(store, later)}."
                )
            fact_ids = _take_back(store, action_id)
            newcomers, action = _newcomers(store, action_id), Action(store, MEMTUI)
            for fact in facts_by_id(store, fact_ids):
                _weigh_against(action, fact, newcomers)
            return Undone(summary, fact_ids)
    return _undo_job(store, action_id, job, summary)


def _remove_imported_events(store: Store, action_id: int) -> None:
    """They may be too many for one transaction. After an interruption, undo carries on."""
    query = "SELECT after FROM changes WHERE table_name = ? AND row_id = ?"
    for (after,) in store.tuples(query, (IMPORT, action_id)):
        if not _blocker(store, action_id):
            from .undo_import import take_back_events  # slow to import, and seldom needed

            take_back_events(store, json.loads(after))


def _undo_job(store: Store, job_id: int, job: dict[str, Any], summary: str) -> Undone:
    """In short transactions. It counts as undone last, so undo carries on after an interruption."""
    if why := WHY_NOT.get(job["kind"]):
        raise UndoBlockedError(f"Can't undo {summary}: {why}.")
    if job["kind"] == Job.MERGE and not can_split(store, job):
        raise UndoBlockedError(f"Can't undo {summary}: that project was merged into another since.")
    parts = f"""SELECT a.id FROM changes c JOIN actions a ON a.id = c.row_id
        WHERE action_id = ? AND table_name = '{PART}' AND {STANDING} ORDER BY a.id DESC"""
    fact_ids: list[int] = []

    def take_back(action_id: int) -> None:
        is_standing = store.tuples(
            f"SELECT 1 FROM actions a WHERE id = ? AND {STANDING}", [action_id]
        )
        if is_standing and not _blocker(store, action_id):
            fact_ids.extend(_take_back(store, action_id))

    in_turns(store.writing, [row[0] for row in store.tuples(parts, (job_id,))], take_back)
    if job["kind"] == Job.MERGE:  # it also cuts whatever still ties the two together
        fact_ids += split(store, job, job_id)
    elif left := len(store.tuples(parts, (job_id,))):
        summary += f", except for {plural(left, 'change')} that later ones depend on"
    newcomers = _newcomers(store, job_id)
    in_turns(
        store.writing,
        facts_by_id(store, fact_ids) if newcomers else (),
        lambda fact: _weigh_against(Action(store, MEMTUI), fact, newcomers),
    )
    with store.writing():
        if not store.tuples("SELECT 1 FROM actions WHERE undoes = ?", (job_id,)):
            _ = Action(store, undoes=job_id).id
    return Undone(summary, [*dict.fromkeys(fact_ids)])


def _job(store: Store, action_id: int) -> dict[str, Any] | None:
    query = "SELECT after FROM changes WHERE table_name = ? AND row_id = ?"
    return next((json.loads(after) for (after,) in store.tuples(query, (JOB, action_id))), None)


def _changes(store: Store, action_id: int) -> list[sqlite3.Row]:
    query = "SELECT * FROM changes WHERE action_id = ? ORDER BY id DESC"
    return store.db.execute(query, (action_id,)).fetchall()


def _blocker(store: Store, action_id: int) -> int | None:
    return next(filter(None, (dependant(store, one) for one in _changes(store, action_id))), None)


def _take_back(store: Store, action_id: int) -> list[int]:
    """Returns the facts that the action named."""
    changes, entries = _changes(store, action_id), action_entries(store, action_id)
    verbs = {entry.fact_id: entry.action for entry in reversed(entries) if entry.fact_id}
    action = Action(store, undoes=action_id)
    for fact in facts_by_id(store, verbs):
        action.log("undid", fact, f"No longer {verbs[fact.id]}.")
    for change in changes:
        if change["table_name"] == IMPORT:
            from .undo_import import take_back_logs  # slow to import, and seldom needed

            take_back_logs(store, json.loads(change["after"]))
        else:
            reverse(action, change)
    return [*verbs]


def _summary(store: Store, action_id: int) -> str:
    if job := _job(store, action_id):
        return JOB_NAMES.get(job["kind"], "`{kind}`").format(**job)
    if not (entries := action_entries(store, action_id)):
        return "a change"
    first, *rest = entries
    others = {entry.fact_id for entry in rest if entry.action == first.action != "imported"}
    alike = len({first.fact_id, *others})
    what = plural(alike, "fact") if alike > 1 else f"“{one_line(first.text, 60)}”"
    return f"{first.action} {what if first.text or alike > 1 else 'a forgotten fact'}"


def _newcomers(store: Store, action_id: int) -> set[int]:
    query = f"""SELECT fact_id FROM ledger JOIN actions a ON a.id = action_id
        WHERE a.id > ? AND {STANDING}"""
    return {row[0] for row in store.db.execute(query, (action_id,))}


def _weigh_against(action: Action, restored: Fact, newcomers: set[int]) -> None:
    """A fact that comes back has not met what was said while it was away."""
    if newcomers and (fact := get_fact(action.store, restored.id)).in_force:
        weigh(action, fact, None if fact.id in newcomers else newcomers)
