"""The record of each clean-up: how far it is, and what it has done.

One follows an upgrade. Another follows the judge's arrival, when every fact waits for it.
"""

import uuid
from dataclasses import dataclass, fields, replace

from .database import Store
from .journal import STANDING
from .judged import note_judged, waiting_ids

UPGRADE = 0  # in place of the judge's version
_STANDS = f"FROM clean_up JOIN actions a ON a.uid = job WHERE {STANDING}"


@dataclass(frozen=True)
class Cleaned:
    """How many of the earlier distiller's guesses went where, and what became of pairs."""

    dropped: int = 0  # from force
    doubted: int = 0  # from force to the inbox
    cleared: int = 0  # from the inbox
    revised: int = 0  # they stay where they were, as they read today
    closed: int = 0  # conflicts that were none
    raised: int = 0  # conflicts
    merged: int = 0
    replaced: int = 0
    overridden: int = 0  # global facts, each in one project
    judge: int = UPGRADE  # the version of the judge that did it
    later: int = 0  # clean-ups since, which `undo_clean_up` reverses first


def open_job(store: Store, judge: int = UPGRADE) -> tuple[str, int]:
    """Returns the uid of the clean-up that is due and the highest id that it must judge, or 0."""
    query = "SELECT job, next_fact FROM clean_up WHERE judge = ? AND next_fact"
    row = store.execute(query, (judge,)).fetchone()
    return (row[0], row[1]) if row else ("", 0)


def next_fact(store: Store) -> int:
    """Returns the highest id that the upgrade's clean-up must still judge, or 0 if none is due."""
    return open_job(store)[1]


def has_met(store: Store, judge: int) -> bool:
    return store.exists("SELECT 1 FROM clean_up WHERE judge = ?", (judge,))


def begin_second_look(store: Store, judge: int, highest: int) -> None:
    """It stands before all else in undo, so it takes none that the person means for their own."""
    store.execute("UPDATE clean_up SET next_fact = 0 WHERE judge != ?", (UPGRADE,))
    row = {"job": uuid.uuid4().hex, "place": 0, "next_fact": highest, "judge": judge}
    store.insert("clean_up", row)


def set_next_fact(store: Store, job: str, fact_id: int) -> None:
    """It only goes down, so a clean-up that an undo has ended stays so."""
    store.execute("UPDATE clean_up SET next_fact = min(next_fact, ?) WHERE job = ?", (fact_id, job))


def call_off(store: Store, job: str) -> None:
    """Ends a clean-up early. What the judge had yet to see is left as it is, too."""
    query = "SELECT judge, next_fact FROM clean_up WHERE job = ? AND judge != ?"
    for judge, highest in store.tuples(query, (job, UPGRADE)):
        note_judged(store, [id_ for id_ in waiting_ids(store, judge) if id_ <= highest], judge)
    set_next_fact(store, job, 0)


def count_one(store: Store, job: str, outcome: str) -> None:
    """Adds to a field of `Cleaned`."""
    store.execute(f"UPDATE clean_up SET {outcome} = {outcome} + 1 WHERE job = ?", (job,))


def clean_up_action(store: Store) -> int | None:
    """Returns the step of undo of the last one that has changed anything and isn't undone."""
    action_id: int | None = store.value(f"SELECT max(a.id) {_STANDS}")
    return action_id


def is_second_look(store: Store, action_id: int) -> bool:
    query = "SELECT 1 FROM clean_up JOIN actions a ON a.uid = job WHERE a.id = ? AND judge != ?"
    return store.exists(query, (action_id, UPGRADE))


def cleaned(store: Store, job: str) -> Cleaned | None:
    """Returns what it did, once it has ended, if that is anything and still stands."""
    columns = ", ".join(field.name for field in fields(Cleaned)[:-1])
    query = f"SELECT a.id, {columns} {_STANDS} AND job = ? AND NOT next_fact"
    for action_id, *counts in store.tuples(query, (job,)):
        later = store.value(f"SELECT count(*) {_STANDS} AND a.id > ?", (action_id,))
        return replace(Cleaned(*counts), later=later)
    return None


def take_news(store: Store) -> Cleaned | None:
    """Returns what a clean-up did that nobody has been told of, and notes that they now have."""
    query = f"SELECT job {_STANDS} AND NOT next_fact AND NOT mentioned ORDER BY a.id"
    if not store.exists(query):
        return None
    with store.writing():
        job = store.value(query)
        store.execute("UPDATE clean_up SET mentioned = 1 WHERE job = ?", (job,))
        return cleaned(store, job)
