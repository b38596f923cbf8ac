"""The chain of a fact: what it replaced, and what replaced it."""

from dataclasses import dataclass

from ..model import Fact
from ..store.database import Store
from ..store.facts import facts_by_id, replaced_facts

LONGEST = 6  # each fact at the end leads on, to its own chain


@dataclass(frozen=True)
class Link:
    fact: Fact
    onward: list["Link"]


def predecessors(store: Store, fact: Fact, seen: tuple[int, ...] = ()) -> list[Link]:
    """Returns what it replaced, merged duplicates aside. Only the first, the newest, leads on."""
    if len(seen := (*seen, fact.id)) > LONGEST:
        return []
    older = [f for f in replaced_facts(store, fact.id) if not f.merged and f.id not in seen]
    older.sort(key=lambda other: (other.valid_from, other.id), reverse=True)
    return [Link(f, predecessors(store, f, seen) if f is older[0] else []) for f in older]


def successors(store: Store, fact: Fact, seen: tuple[int, ...] = ()) -> list[Link]:
    if len(seen := (*seen, fact.id)) > LONGEST or fact.superseded_by in (None, *seen):
        return []
    newer = facts_by_id(store, [fact.superseded_by or 0])
    return [Link(other, successors(store, other, seen)) for other in newer]
