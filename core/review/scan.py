"""The slow half of a review: comparing facts, and reading sessions. It writes nothing."""

import json
from dataclasses import dataclass, field
from itertools import islice

from ..distill import describe
from ..model import EventKind
from ..resolve.compare import compare
from ..resolve.neighbours import neighbours
from ..store.database import Store
from ..store.view import NO_PROJECT, View
from . import failures, instructions
from .overlap import MATCHES, Overlaps, find_overlaps
from .recurrences import Recurrence

MOST_RECURRENCES = 40
MOST_WEIGHED = 500  # those that are facts already don't take the others' places


@dataclass(frozen=True)
class Candidate:
    recurrence: Recurrence
    said_by: tuple[int, ...]  # facts that say it already, for as long as they last


@dataclass(frozen=True)
class Scan:
    """It stays of use while the person curates: `suggestions` checks it against the store."""

    overlaps: Overlaps = field(default_factory=lambda: Overlaps([], [], {}))
    candidates: list[Candidate] = field(default_factory=list)


def scan(store: Store, view: View) -> Scan:
    found = instructions.recurring_instructions(store, view)
    found += failures.recurring_failures(store, view)
    found = [r for r in found if view.project_id is None or r.project_id in (None, view.project_id)]
    found.sort(key=lambda recurrence: (-len(recurrence.sightings), -recurrence.sightings[-1].at))
    weighed = (Candidate(r, _said_by(store, r)) for r in found[:MOST_WEIGHED] if is_open(store, r))
    candidates = [*islice(weighed, MOST_RECURRENCES)]
    return Scan(find_overlaps(store, view), candidates)


def is_open(store: Store, recurrence: Recurrence) -> bool:
    """Its words are still stored, and no fact rests on them. A dismissed rule is a fact too."""
    sightings = recurrence.sightings
    stands = "SELECT 1 FROM events WHERE id = ? AND instr(text, ?)"
    if not all(store.db.execute(stands, (s.event_id, s.quote)).fetchone() for s in sightings):
        return False
    if recurrence.command and failures.is_learnt(store, recurrence):
        return False
    covers = View(recurrence.project_id or NO_PROJECT).facts("f")
    rejected_anywhere = "0" if recurrence.project_id else "status = 'rejected'"
    # By quote too, as the sightings that made the fact may be out of the scan's reach by now.
    quotes = store.db.execute(
        f"""SELECT quote FROM receipts CROSS JOIN facts f ON f.id = fact_id
        WHERE (event_id IN (SELECT value FROM json_each(?))
            OR quote IN (SELECT value FROM json_each(?)))
        AND ({covers} OR {rejected_anywhere})
        AND (status != 'superseded' OR valid_to OR superseded_by)""",
        (json.dumps([s.event_id for s in sightings]), json.dumps([s.quote for s in sightings])),
    )
    key_of = instructions.key_of if recurrence.source is EventKind.PROMPT else failures.key_of
    return {key_of(s.quote) for s in sightings}.isdisjoint(key_of(row[0]) for row in quotes)


def _said_by(store: Store, recurrence: Recurrence) -> tuple[int, ...]:
    claim = describe(recurrence.text).claim
    cause = recurrence.sightings[-1].quote if recurrence.source is EventKind.ERROR else None
    return tuple(
        fact.id
        for fact in neighbours(store, claim, View(recurrence.project_id or NO_PROJECT))
        if not fact.expired
        and ((cause and cause in fact.text) or compare(claim, fact).relation in MATCHES)
    )
