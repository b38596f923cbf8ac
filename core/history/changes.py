"""What changed between two moments: the net effect on each fact, not each step on the way."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass

from ..model import Fact, Scope, Status
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.view import View
from .snapshot import PastStore

# In the order in which they are listed.
VERBS = (
    *("new", "accepted", "restored", "replaced", "merged", "rejected", "taken back", "disputed"),
    *("settled", "reworded", "promoted", "demoted", "pinned", "unpinned", "annotated"),
    *("proposed", "expired"),
)


@dataclass(frozen=True)
class Difference:
    fact: Fact  # at the end; if it was taken back, at the start
    before: Fact | None
    verbs: tuple[str, ...]  # the first is the main one
    successor: Fact | None

    @property
    def id(self) -> int:
        return self.fact.id


def differences(store: Store, view: View, start: float, end: float | None) -> list[Difference]:
    """Returns each fact that differs between the two moments. An `end` of None is the present."""
    with ExitStack() as stack:
        first = stack.enter_context(closing(PastStore(store, start)))
        last = store if end is None else stack.enter_context(closing(PastStore(store, end)))
        ids = {row[0] for row in _outline(first, view) ^ _outline(last, view)}
        before, after = (_by_id(side, ids) for side in (first, last))
        successors = _by_id(last, {fact.superseded_by or 0 for fact in after.values()})
    found = []
    for fact_id in before.keys() | after.keys():
        old, new = before.get(fact_id), after.get(fact_id)
        if verbs := _verbs(old, new) if new else ("taken back",):
            successor = successors.get(new.superseded_by or 0) if new else None
            found.append(Difference(new or before[fact_id], old, verbs, successor))
    return sorted(found, key=lambda d: (VERBS.index(d.verbs[0]), -d.fact.valid_from, -d.id))


def tally(found: Iterable[Difference]) -> Counter[str]:
    return Counter(difference.verbs[0] for difference in found)


def _by_id(store: Store, ids: set[int]) -> dict[int, Fact]:
    return {fact.id: fact for fact in facts_by_id(store, ids)}


def _outline(store: Store, view: View) -> set[tuple[int, ...]]:
    """Returns enough of each fact to tell whether it is worth reading whole."""
    query = f"""SELECT id, text, kind, scope, status, pinned, rationale, outcome
        FROM fact_view f WHERE {view.facts("f")}"""
    return set(store.tuples(query))


def _verbs(old: Fact | None, new: Fact) -> tuple[str, ...]:
    if old is None:
        start = "new" if new.in_force else _ending(new)
        return (start, "disputed") if new.status is Status.DISPUTED else (start,)
    applies = {
        "accepted" if old.status is Status.PROPOSED else "restored": new.in_force > old.in_force,
        _ending(new): not new.in_force and new.status is not old.status,
        "disputed": new.status is Status.DISPUTED and old.status is not Status.DISPUTED,
        "settled": new.status is Status.CURRENT and old.status is Status.DISPUTED,
        "reworded": (new.text, new.kind) != (old.text, old.kind),
        "promoted" if new.scope is Scope.GLOBAL else "demoted": new.scope is not old.scope,
        "pinned" if new.pinned else "unpinned": new.in_force and new.pinned != old.pinned,
        "annotated": new.outcome != old.outcome
        or (new.text == old.text and new.rationale != old.rationale),
    }
    return tuple(verb for verb, holds in applies.items() if holds)


def _ending(fact: Fact) -> str:
    """Returns the verb for how a fact came to be out of force."""
    if fact.status is Status.SUPERSEDED:
        return "expired" if fact.expired else "merged" if fact.merged else "replaced"
    return "rejected" if fact.status is Status.REJECTED else "proposed"
