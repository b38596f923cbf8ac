"""The slow half of a review: comparing facts, and reading sessions. It writes nothing."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import islice

from ..distill.claims import parse_fact
from ..model import EventKind, Fact, Kind, Scope, Status
from ..resolve.compare import Relation, compare, may_clash
from ..resolve.neighbours import neighbours
from ..store.conflicts import conflict_pairs
from ..store.database import Store
from ..store.events import event_holds
from ..store.facts import newest_facts
from ..store.judged import likenesses
from ..store.review import dismissed_promotions, quotes_in_use
from ..store.view import EVERYTHING, NO_PROJECT, View
from ..text.stems import stem
from ..text.terms import STOP_WORDS, words
from . import recurrences
from .recurrences import Recurrence, failure_key, instruction_key

MOST_FACTS = 10_000
MOST_COMPARED = 2_000
MOST_GROUPS = 25
RAREST_WORDS = 4  # of each fact, under which it looks for partners
CROWD = 40  # a word that more facts share tells too little, so only the newest are paired by it
LEAST_OVERLAP = 0.25
MATCHES = (Relation.SAME, Relation.ALIKE)
# A way of working travels with the person. Two projects on one database are a coincidence.
PROJECTS_NEEDED = {Kind.PREFERENCE: 2, Kind.RULE: 2, Kind.CONVENTION: 2}
PROJECTS_NEEDED_OTHERWISE = 3
MOST_RECURRENCES = 40
MOST_CHECKED = 500  # those that are facts already don't take the others' places

Pair = tuple[Fact, Fact]


@dataclass(frozen=True)
class Scan:
    """What a scan found. It stays of use, as `suggestions` checks it against the store."""

    candidates: list[Recurrence] = field(default_factory=list)
    duplicates: list[Pair] = field(default_factory=list)
    widespread: list[list[Fact]] = field(default_factory=list)  # one fact from each project


def scan(store: Store, view: View) -> Scan:
    """Finds duplicates, facts that hold in many projects, and what recurs in sessions."""
    found = recurrences.recurring_instructions(store, view)
    found += recurrences.recurring_failures(store, view)
    found = [r for r in found if view.project_id is None or r.project_id in (None, view.project_id)]
    found.sort(key=lambda recurrence: (-len(recurrence.sightings), -recurrence.sightings[-1].at))
    still_open = islice((r for r in found[:MOST_CHECKED] if is_open(store, r)), MOST_RECURRENCES)
    candidates = [replace(r, said_by=_said_by(store, r)) for r in still_open]
    facts, judged = newest_facts(store, EVERYTHING, MOST_FACTS), conflict_pairs(store)
    alike = [
        (a, b)
        for a, b in _likely_pairs(facts, view)
        if (a.id, b.id) not in judged and compare(a, b).relation in MATCHES
    ]
    by_id = {fact.id: fact for fact in facts}
    by_judge = [(by_id[a], by_id[b]) for a, b in likenesses(store) if a in by_id and b in by_id]
    pairs = dict.fromkeys((*by_judge, *alike))
    duplicates = [(a, b) for a, b in pairs if not _in_different_projects(a, b)]
    return Scan(candidates, duplicates, _widespread(store, alike))


def is_open(store: Store, recurrence: Recurrence) -> bool:
    """Whether its words are still stored, and no fact, not even a dismissed one, rests on them."""
    sightings = recurrence.sightings
    if not all(event_holds(store, seen.event_id, seen.quote) for seen in sightings):
        return False
    if recurrence.command and recurrences.is_learnt(store, recurrence):
        return False
    # By quote too, as the sightings that made the fact may be out of the scan's reach by now.
    events, quotes = [s.event_id for s in sightings], [s.quote for s in sightings]
    in_use = quotes_in_use(store, recurrence.project_id, events, quotes)
    key_of = instruction_key if recurrence.source is EventKind.PROMPT else failure_key
    return {*map(key_of, quotes)}.isdisjoint(map(key_of, in_use))


def is_in_view(fact: Fact, view: View) -> bool:
    return fact.scope is Scope.GLOBAL or view.project_id in (None, fact.project_id)


def _said_by(store: Store, recurrence: Recurrence) -> tuple[int, ...]:
    claim = parse_fact(recurrence.text).claim
    cause = recurrence.sightings[-1].quote if recurrence.source is EventKind.ERROR else None
    return tuple(
        fact.id
        for fact in neighbours(store, claim, View(recurrence.project_id or NO_PROJECT))
        if not fact.expired
        and ((cause and cause in fact.text) or compare(claim, fact).relation in MATCHES)
    )


def _likely_pairs(facts: list[Fact], view: View) -> list[Pair]:
    """Returns the pairs that share most words. Asking `neighbours` of each takes minutes."""
    by_id = {fact.id: fact for fact in facts}
    terms = {
        fact.id: {
            stem(w) for w in words(" ".join((fact.text, *fact.keywords))) if w not in STOP_WORDS
        }
        for fact in facts
    }
    holders = defaultdict(list)
    for fact_id in sorted(terms):
        for term in terms[fact_id]:
            holders[term].append(fact_id)
    overlap: dict[tuple[int, int], float] = {}
    for fact in (fact for fact in facts if is_in_view(fact, view)):
        own = terms[fact.id]
        shared = sorted((len(holders[term]), term) for term in own if len(holders[term]) > 1)
        partners = {n for _, term in shared[:RAREST_WORDS] for n in holders[term][-CROWD:]}
        for partner in partners - {fact.id}:
            common = len(own & terms[partner])
            if (share := common / (len(own) + len(terms[partner]) - common)) >= LEAST_OVERLAP:
                overlap[min(fact.id, partner), max(fact.id, partner)] = share
    best = sorted(overlap, key=lambda pair: (overlap[pair], pair), reverse=True)
    return [(by_id[a], by_id[b]) for a, b in best[:MOST_COMPARED]]


def _in_different_projects(a: Fact, b: Fact) -> bool:
    return a.scope is b.scope is Scope.PROJECT and a.project_id != b.project_id


def _widespread(store: Store, alike: list[Pair]) -> list[list[Fact]]:
    """Groups each fact with its direct matches: likeness doesn't carry along a chain."""
    matches: dict[Fact, list[Fact]] = defaultdict(list)
    for a, b in alike:
        if _in_different_projects(a, b):
            matches[a].append(b)
            matches[b].append(a)
    groups: list[list[Fact]] = []
    taken = dismissed_promotions(store)
    for fact in sorted(matches, key=lambda fact: (-len(matches[fact]), fact.id)):
        group = [*{f.project_id: f for f in (*matches[fact][::-1], fact)}.values()]
        needed = min(PROJECTS_NEEDED.get(f.kind, PROJECTS_NEEDED_OTHERWISE) for f in group)
        if len(group) >= needed and taken.isdisjoint(f.id for f in group):
            groups.append(group)
            taken.update(f.id for f in (fact, *matches[fact]))
    return [group for group in groups[:MOST_GROUPS] if _could_hold_everywhere(store, group[0])]


def _could_hold_everywhere(store: Store, fact: Fact) -> bool:
    """False if any project says otherwise, or if it is global already or was rejected so."""
    for other in neighbours(store, fact, EVERYTHING):
        if other.in_force or (other.scope is Scope.GLOBAL and other.status is Status.REJECTED):
            if other.in_force and may_clash(fact, other):
                return False
            if compare(fact, other).relation in MATCHES and other.scope is Scope.GLOBAL:
                return False
    return True
