"""The record of the clean-up after an upgrade: how far it is, and what it has done."""

from dataclasses import dataclass

from .database import Store
from .journal import STANDING


@dataclass(frozen=True)
class Cleaned:
    """How many of the earlier distiller's guesses went where."""

    dropped: int  # from force
    doubted: int  # from force to the inbox
    cleared: int  # from the inbox
    revised: int  # they stay where they were, as they read today


def next_fact(store: Store) -> int:
    """Returns the highest id that is still to be judged, or 0 if no clean-up is due."""
    return store.value("SELECT next_fact FROM clean_up") or 0


def set_next_fact(store: Store, fact_id: int) -> None:
    """It only goes down, so a clean-up that an undo has ended stays so."""
    store.execute("UPDATE clean_up SET next_fact = min(next_fact, ?)", (fact_id,))


def count_one(store: Store, outcome: str) -> None:
    """Adds to a field of `Cleaned`."""
    store.execute(f"UPDATE clean_up SET {outcome} = {outcome} + 1")


def clean_up_action(store: Store) -> int | None:
    """Returns its step of undo, if it has changed anything and isn't undone."""
    query = f"SELECT a.id FROM clean_up JOIN actions a ON a.uid = job WHERE {STANDING}"
    action_id: int | None = store.value(query)
    return action_id


def cleaned(store: Store) -> Cleaned | None:
    """Returns what it did, once it has ended, if that is anything and still stands."""
    query = "SELECT dropped, doubted, cleared, revised FROM clean_up WHERE NOT next_fact"
    row = store.execute(query).fetchone()
    return Cleaned(*row) if row and clean_up_action(store) else None


def is_unmentioned(store: Store) -> bool:
    return store.exists("SELECT 1 FROM clean_up WHERE NOT mentioned") and bool(cleaned(store))


def note_mention(store: Store) -> bool:
    """Returns whether this is the first."""
    with store.writing():
        return bool(store.execute("UPDATE clean_up SET mentioned = 1 WHERE NOT mentioned").rowcount)
