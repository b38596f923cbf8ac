"""What changed between two moments: the net effect on each fact, not each step on the way."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import timedelta

from .. import clock
from ..clock import end_of_day, start_of_day
from ..errors import MemtuiError
from ..model import Fact, Scope, Status
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.ledger import nearest_entry_time
from ..store.view import View
from .snapshot import PastStore

# In the order in which they are listed.
VERBS = (
    *("new", "accepted", "restored", "replaced", "merged", "rejected", "taken back", "disputed"),
    *("settled", "reworded", "promoted", "demoted", "pinned", "unpinned", "annotated"),
    *("proposed", "expired"),
)
TICK = 0.001
WEEK = timedelta(days=7)
EARLIEST = 2 * clock.DAY  # not every system can tell an earlier local time
HAS_A_TIME = re.compile(r"\d[Tt ]\d")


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
    return {fact.id: fact for fact in facts_by_id(store, ids) if not fact.listed}


def _outline(store: Store, view: View) -> set[tuple[int, ...]]:
    """Returns enough of each fact to tell whether it is worth reading whole."""
    query = f"""SELECT id, text, kind, scope, status, pinned, rationale, outcome
        FROM fact_view f WHERE {view.facts("f")} AND NOT listed"""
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


def last_moment(typed: str) -> float:
    """Returns the end of a typed day, or now for today. An exact time is taken as it is."""
    at = _in_the_past(typed)
    return at if HAS_A_TIME.search(typed) else min(end_of_day(at), clock.now())


def span(since: str, until: str = "") -> tuple[float, float | None]:
    """Returns the moments to compare, so that both days are included. None is the present."""
    start, end = _in_the_past(since) - TICK, last_moment(until) if until else None
    if end is not None and start >= end:
        raise MemtuiError(f"{since!r} comes after {until!r}. Give the earlier date first.")
    return start, end


def day_before(store: Store, view: View, moment: float | None) -> float | None:
    """Returns the end of the last earlier day with a change. `moment` is None for the present."""
    at = nearest_entry_time(store, view, start_of_day(moment or clock.now()), later=False)
    return end_of_day(at) if at and at > EARLIEST else None


def day_after(store: Store, view: View, moment: float) -> float | None:
    """Returns the end of the next day with a change, if there is one before today."""
    at = nearest_entry_time(store, view, moment, later=True)
    return end_of_day(at) if at and at < start_of_day(clock.now()) else None


def _in_the_past(typed: str) -> float:
    at = clock.parse_date(typed)
    if at > clock.now():
        raise MemtuiError(f"{typed.strip()!r} is in the future. Give today or an earlier date.")
    if at < EARLIEST:
        raise MemtuiError(f"{typed.strip()!r} is too long ago. Give a date after 1970.")
    return at
