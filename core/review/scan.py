"""The slow half of a review: comparing facts, and reading sessions. It writes nothing."""

from dataclasses import dataclass, field
from itertools import islice

from ..distill.claims import parse_fact
from ..model import EventKind
from ..resolve.compare import compare
from ..resolve.neighbours import neighbours
from ..store.database import Store
from ..store.events import event_holds
from ..store.review import quotes_in_use
from ..store.view import NO_PROJECT, View
from . import failures, instructions
from .overlap import MATCHES, Overlaps, find_overlaps
from .recurrences import Recurrence

MOST_RECURRENCES = 40
MOST_CHECKED = 500  # those that are facts already don't take the others' places


@dataclass(frozen=True)
class Candidate:
    recurrence: Recurrence
    said_by: tuple[int, ...]  # facts that say it already, for as long as they last


@dataclass(frozen=True)
class Scan:
    """What a scan found. It stays of use, as `suggestions` checks it against the store."""

    overlaps: Overlaps = field(default_factory=lambda: Overlaps([], [], {}))
    candidates: list[Candidate] = field(default_factory=list)


def scan(store: Store, view: View) -> Scan:
    """Finds duplicates, facts that hold in many projects, and what recurs in sessions."""
    found = instructions.recurring_instructions(store, view)
    found += failures.recurring_failures(store, view)
    found = [r for r in found if view.project_id is None or r.project_id in (None, view.project_id)]
    found.sort(key=lambda recurrence: (-len(recurrence.sightings), -recurrence.sightings[-1].at))
    checked = (Candidate(r, _said_by(store, r)) for r in found[:MOST_CHECKED] if is_open(store, r))
    candidates = [*islice(checked, MOST_RECURRENCES)]
    return Scan(find_overlaps(store, view), candidates)


def is_open(store: Store, recurrence: Recurrence) -> bool:
    """Whether its words are still stored, and no fact, not even a dismissed one, rests on them."""
    sightings = recurrence.sightings
    if not all(event_holds(store, seen.event_id, seen.quote) for seen in sightings):
        return False
    if recurrence.command and failures.is_learnt(store, recurrence):
        return False
    # By quote too, as the sightings that made the fact may be out of the scan's reach by now.
    events, quotes = [s.event_id for s in sightings], [s.quote for s in sightings]
    in_use = quotes_in_use(store, recurrence.project_id, events, quotes)
    key_of = instructions.key_of if recurrence.source is EventKind.PROMPT else failures.key_of
    return {*map(key_of, quotes)}.isdisjoint(map(key_of, in_use))


def _said_by(store: Store, recurrence: Recurrence) -> tuple[int, ...]:
    claim = parse_fact(recurrence.text).claim
    cause = recurrence.sightings[-1].quote if recurrence.source is EventKind.ERROR else None
    return tuple(
        fact.id
        for fact in neighbours(store, claim, View(recurrence.project_id or NO_PROJECT))
        if not fact.expired
        and ((cause and cause in fact.text) or compare(claim, fact).relation in MATCHES)
    )
