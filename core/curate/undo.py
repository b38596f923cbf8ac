"""Undo appends the reverse of the person's last action. Repeating it walks back."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import RefusedError, UndoBlockedError
from ..model import Fact
from ..resolve.settle import settle_clashes
from ..store.clean_up import call_off, clean_up_action, is_second_look
from ..store.database import Store
from ..store.facts import facts_by_id, get_fact
from ..store.file_edits import edits_by_file
from ..store.history_readings import (
    close_readings,
    is_open,
    is_running,
    job_of,
    last_reading_action,
    sessions_last_read_by,
)
from ..store.journal import (
    FILES,
    IMPORT,
    JOB,
    MEMTUI,
    Action,
    Job,
    changes_of,
    details_of,
    facts_changed_after,
    is_undone,
    make_permanent,
    next_to_undo,
    reverse,
    standing_parts,
)
from ..store.judged import note_judged
from ..store.ledger import action_entries
from ..store.model_calls import note_progress
from ..store.pace import in_batches
from ..store.sessions import drop_model_summary
from ..store.verdicts import blocker_of, clear_the_way, overrule
from ..text.display import one_line, plural
from .undo_files import restore_files

JOB_NAMES = {
    Job.MERGE: "the merge of {source[path]} into {into[path]}",
    Job.MODEL: "your model's run",
    Job.HISTORY: "your model's reading of history",
    Job.CLEAN_UP: "the clean-up{after}",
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
    files: Sequence[str] = ()  # the person's files that it put back


def skip(store: Store) -> str:
    """Lets the last action stand for good, so that undo reaches those before it."""
    with store.writing():
        action_id = _last_action(store)
        make_permanent(store, action_id)
        return _summary(store, action_id)


def undo(store: Store, action_id: int | None = None) -> Undone:
    """Undoes the person's last action, or another's by its id, such as their model's."""
    _remove_imported_events(store, action_id or _last_action(store))
    with store.writing():
        action_id = action_id or _last_action(store)
        summary = _summary(store, action_id)
        if (job := details_of(store, action_id, JOB)) is None:
            if later := clear_the_way(store, action_id):
                raise UndoBlockedError(
                    f"Can't undo {summary}: a later change depends on it, {_summary(store, later)}."
                )
            files = [*edits_by_file(store, action_id)]
            if edited := details_of(store, action_id, FILES):
                summary += restore_files(store, action_id, edited["files"], summary)
            _take_back_answers(store, [action_id])
            fact_ids = _reverse_action(store, action_id)
            newcomers, action = facts_changed_after(store, action_id), Action(store, MEMTUI)
            for fact in facts_by_id(store, fact_ids):
                _settle_with(action, fact, newcomers)
            return Undone(summary, fact_ids, files)
    return _undo_job(store, action_id, job, summary)


def undo_clean_up(store: Store) -> Undone:
    """Undoes the last clean-up, whatever the person has done since."""
    if (action_id := clean_up_action(store)) is None:
        raise RefusedError("There is no clean-up to undo.")
    return undo(store, action_id)


def undo_history(store: Store) -> Undone:
    """Undoes the last reading of history, whatever the person has done since."""
    if (action_id := last_reading_action(store)) is None:
        raise RefusedError("There is no reading of history to undo.")
    return undo(store, action_id)


def _last_action(store: Store) -> int:
    if (action_id := next_to_undo(store)) is None:
        raise RefusedError("There is nothing to undo.")
    return action_id


def _remove_imported_events(store: Store, action_id: int) -> None:
    """Removes them ahead, as they may be too many for one transaction."""
    if (added := details_of(store, action_id, IMPORT)) and not blocker_of(store, action_id):
        from ..store.undo_import import remove_added_events  # slow to import, and seldom needed

        remove_added_events(store, added)


def _undo_job(store: Store, job_id: int, job: dict[str, Any], summary: str) -> Undone:
    """Undoes a job in short transactions, and marks it last, so that a rerun carries on."""
    from .projects import can_split, split  # slow to import, and seldom needed

    if why := WHY_NOT.get(job["kind"]):
        raise UndoBlockedError(f"Can't undo {summary}: {why}.")
    if job["kind"] == Job.MERGE and not can_split(store, job):
        raise UndoBlockedError(f"Can't undo {summary}: that project was merged into another since.")
    judged: dict[int, int] = {}
    if job["kind"] == Job.CLEAN_UP:  # it may still be running, or waiting to go on
        with store.writing():
            call_off(store, job_of(store, job_id))
            judged = overrule(store, standing_parts(store, job_id))
    if job["kind"] == Job.HISTORY:
        _end_reading(store, job_of(store, job_id))
    if job["kind"] in (Job.HISTORY, Job.MODEL):
        _take_back_answers(store, standing_parts(store, job_id))
    fact_ids: list[int] = []

    def undo_part(action_id: int) -> None:
        if not is_undone(store, action_id) and not clear_the_way(store, action_id):
            fact_ids.extend(_reverse_action(store, action_id))

    in_batches(store.writing, standing_parts(store, job_id), undo_part)
    if job["kind"] == Job.MERGE:  # it also cuts whatever still ties the two together
        fact_ids += split(store, job, job_id)
    elif left := len(standing_parts(store, job_id)):
        summary += f", except for {plural(left, 'change')} that later ones depend on"
    newcomers = facts_changed_after(store, job_id)
    in_batches(
        store.writing,
        facts_by_id(store, fact_ids) if newcomers else (),
        lambda fact: _settle_with(Action(store, MEMTUI), fact, newcomers),
    )
    with store.writing():
        # Judged afresh, they would meet other rivals, and the undo would bring new verdicts.
        for fact_id in judged.keys() - newcomers:
            note_judged(store, [fact_id], judged[fact_id])
        if not is_undone(store, job_id):
            _ = Action(store, undoes=job_id).id
    return Undone(summary, [*dict.fromkeys(fact_ids)])


def _end_reading(store: Store, job: str) -> None:
    if is_running(store.home):
        raise RefusedError("Your history is being read. Stop that first, and then undo it.")
    if is_open(store, job):
        close_readings(store)


def _take_back_answers(store: Store, action_ids: list[int]) -> None:
    """Puts back the sessions' own summaries, and lets another model read those sessions.

    What the background would now send by itself stays read, or it would be paid for again.
    """
    if not (sessions := sessions_last_read_by(store, action_ids)):
        return
    from ..capture.summary import summarise  # slow to import, and seldom needed

    background = store.config.model

    def take_back(session: sqlite3.Row) -> None:
        if not (background.is_on and session["ended_at"] >= background.since):
            note_progress(store, session["id"], session["read_from"])
        if not session["archived"]:  # its own summary can't be made without its events
            drop_model_summary(store, session["id"])
            summarise(store, session["id"])

    in_batches(store.writing, sessions, take_back)


def _reverse_action(store: Store, action_id: int) -> list[int]:
    """Reverses an action's changes, and returns the facts that it named."""
    changes, entries = changes_of(store, action_id), action_entries(store, action_id)
    verbs = {entry.fact_id: entry.action for entry in reversed(entries) if entry.fact_id}
    action = Action(store, undoes=action_id)
    _ = action.id  # it counts as undone even if it changed no fact
    for fact in facts_by_id(store, verbs):
        action.log("undid", fact, f"No longer {verbs[fact.id]}.")
    for change in changes:
        if change["table_name"] == IMPORT:
            from ..capture.sessions import describe_session  # slow, and seldom needed
            from ..store.undo_import import remove_added_logs

            remove_added_logs(store, json.loads(change["after"]), describe_session)
        elif change["table_name"] != FILES:
            reverse(action, change)
    return [*verbs]


def _summary(store: Store, action_id: int) -> str:
    if job := details_of(store, action_id, JOB):
        after = " by the local judge" if is_second_look(store, action_id) else " after the upgrade"
        return JOB_NAMES.get(job["kind"], "`{kind}`").format(**job, after=after)
    if details_of(store, action_id, FILES):
        names = [Path(path).name for path in edits_by_file(store, action_id)]
        return f"the edit of {' and '.join(names) if 0 < len(names) < 3 else 'your files'}"
    if not (entries := action_entries(store, action_id)):
        is_an_answer = bool(sessions_last_read_by(store, [action_id]))
        return "a reading that changed no fact" if is_an_answer else "a change"
    first, *rest = entries
    others = {entry.fact_id for entry in rest if entry.action == first.action != "imported"}
    alike = len({first.fact_id, *others})
    what = plural(alike, "fact") if alike > 1 else f"“{one_line(first.text, 60)}”"
    return f"{first.action} {what if first.text or alike > 1 else 'a forgotten fact'}"


def _settle_with(action: Action, restored: Fact, newcomers: set[int]) -> None:
    """Compares a fact that came back with what was said while it was away."""
    fact = get_fact(action.store, restored.id) if newcomers else None
    if fact and (fact.in_force or fact.is_listed):
        settle_clashes(action, fact, None if fact.id in newcomers else newcomers)
