"""Merging duplicates: one wording stays, and the others become its aliases."""

from collections.abc import Iterable, Sequence

from ..errors import RefusedError
from ..model import PERSON, Conflict, Fact, Scope
from ..resolve import resolver
from ..store.conflicts import conflicts_of
from ..store.database import Store
from ..store.facts import get_fact
from ..store.journal import Action
from .facts import require_live, require_unchanged, vouch


def best_first(facts: Iterable[Fact]) -> list[Fact]:
    """Sorts facts by their claim to be the wording that stays."""

    def standing(fact: Fact) -> tuple[float, ...]:
        vouched = (fact.in_force, fact.pinned, fact.scope is Scope.GLOBAL, fact.authority)
        return (*vouched, bool(fact.rationale), fact.times_said, fact.confidence, -fact.id)

    return sorted(facts, key=standing, reverse=True)


def merge(
    store: Store,
    kept: Fact,
    duplicates: Sequence[Fact],
    everywhere: bool = False,
) -> Fact:
    """Makes duplicates aliases of a fact, which gains their receipts, conflicts and scope.

    `everywhere` promotes it as well, which is the only way to join facts of several projects.
    """
    facts = [*{fact.id: fact for fact in (kept, *duplicates)}.values()]
    if len(facts) < 2:
        raise RefusedError("Merging needs two different facts.")
    for fact in facts:
        require_live(fact, "merge")
    everywhere = everywhere or any(fact.scope is Scope.GLOBAL for fact in facts)
    if not everywhere and len({fact.project_id for fact in facts}) > 1:
        raise RefusedError("These facts are of different projects. Promote one of them first.")
    with store.writing():
        require_unchanged(store, facts)
        action = Action(store)
        promoted = everywhere and kept.scope is Scope.PROJECT
        if promoted:
            action.change("facts", kept.id, scope=Scope.GLOBAL)
            action.log("promoted", get_fact(store, kept.id), "")
        inherited = [conflict for fact in facts[1:] for conflict in conflicts_of(store, fact.id)]
        for duplicate in facts[1:]:
            resolver.merge(action, duplicate, get_fact(store, kept.id), PERSON)
        vouch(action, kept)
        merged = get_fact(store, kept.id)
        inherit_conflicts(action, merged, facts[1:], inherited)
        if promoted or not kept.in_force:  # it has yet to meet the facts that it now stands among
            resolver.settle_clashes(action, merged)
        return get_fact(store, kept.id)


def inherit_conflicts(
    action: Action, kept: Fact, duplicates: Iterable[Fact], conflicts: Iterable[Conflict]
) -> None:
    """Sets the kept fact against the rivals that its duplicates had before the merge."""
    merged = {fact.id for fact in (kept, *duplicates)}
    for conflict in conflicts:
        for side in (conflict.older, conflict.newer):
            if side.id not in merged:
                resolver.record_clash(action, kept, side, conflict.reason)
