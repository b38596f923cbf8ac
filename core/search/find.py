"""Searches facts and events, and on request the archives. Any text is a valid query."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from ..errors import StoreError
from ..model import Event, EventKind, Fact, Session
from ..recall.facts import in_force_in
from ..store.archive_file import ArchivedEvent, archive_path, read_archive
from ..store.database import Store
from ..store.events import events_by_id
from ..store.facts import facts_by_id
from ..store.indexes import KIND, any_label
from ..store.sessions import archived_sessions, count_archived, get_session
from ..store.view import EVERYTHING, View
from ..text.snippet import match_spans
from .filters import time_labels
from .plan import Plan, Scores, make_plan
from .query import phrase_of
from .rank_events import SPOKEN, among_sessions, rank_events
from .rank_facts import Why, explain_scores, term_shares
from .similarity import events_with_meaning, facts_with_meaning

CANDIDATES = 200
SPARE_FACTS = 12  # that a bonus may lift past the others
FEW_FACTS = 4


@dataclass(frozen=True)
class EventHit:
    event: Event
    session: Session


@dataclass(frozen=True)
class Results:
    """The hits of a search, best first, with notes on how it went."""

    phrases: list[str]  # what to highlight
    hits: list[Fact | EventHit]
    archived_left_out: int = 0  # sessions of which only the title was searched
    problems: Sequence[str] = ()  # archives that couldn't be read
    notes: Sequence[str] = ()  # how the query was read: a date, a corrected typo
    why: Mapping[int, Why] = field(default_factory=dict)  # by a fact's id
    cut_short: bool = False  # there were more matches than were ranked

    def __iter__(self) -> Iterator[Fact | EventHit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)


def search(
    store: Store,
    view: View,
    query: str,
    limit: int = 20,
    typing: bool = False,
    archived: bool = False,
    roaming: bool = False,
    thorough: bool = False,
    only_in_force: bool = False,
) -> Results:
    """Returns the facts and events that match, best first.

    While `typing`, the last word may be unfinished, and unless `thorough` fewer matches are ranked.
    With `roaming`, `project:` may name a project outside the view.
    """
    findable = in_force_in if only_in_force else lambda _: "f.status != 'rejected'"
    listed = not (only_in_force or store.hides_listed)
    plan = make_plan(
        store, view, query, typing, findable, roaming, thorough, literal=archived, listed=listed
    )
    events = _events(store, plan, limit)
    room = max(1, limit // 5)
    facts, why = _facts(store, plan, max(room, limit - len(events)))
    leading, trailing = _around_events(plan, facts, room)
    sessions = {id_: get_session(store, id_) for id_ in {event.session_id for event in events}}
    hits = [EventHit(event, sessions[event.session_id]) for event in events]
    phrases, problems = plan.phrases, list[str]()
    if archived:  # the two rankings don't compare either, so they take turns
        pairs = zip_longest(hits, _archived_hits(store, plan, limit, problems))
        hits = [hit for pair in pairs for hit in pair if hit]
    ordered: list[Fact | EventHit] = [*leading, *hits, *trailing]
    left_out = 0 if archived or plan.is_empty else count_archived(store, view)
    return Results(phrases, ordered[:limit], left_out, problems, plan.notes, why, plan.cut_short)


def search_facts(
    store: Store, view: View, query: str, limit: int = 10, roaming: bool = False
) -> Results:
    """Searches the facts in force, without the global ones that the project overrides."""
    plan = make_plan(store, view, query, False, in_force_in, roaming, events=False)
    facts, why = _facts(store, plan, limit)
    return Results(plan.phrases, [*facts], notes=plan.notes, why=why)


def _around_events(plan: Plan, facts: list[Fact], room: int) -> tuple[list[Fact], list[Fact]]:
    """Splits the facts into those that go before the events and those that go after.

    The two indexes' scores don't compare, so the best few facts lead. Beyond those, a fact that
    lacks a term would only push the events that hold all out of sight.
    """
    leading, trailing = list[Fact](), list[Fact]()
    for place, fact in enumerate(facts):
        has_every_term = len(plan.shares.get(fact.id, ())) >= len(plan.terms)
        leads = place < room and (place < FEW_FACTS or has_every_term)
        (leading if leads else trailing).append(fact)
    return leading, trailing


def _facts(store: Store, plan: Plan, limit: int) -> tuple[list[Fact], dict[int, Why]]:
    """Ranks facts by their words and meaning. Trust, scope and paths lift them afterwards."""
    if plan.is_empty:
        return [], {}
    if not plan.terms:
        return _newest_facts(store, plan, limit), {}
    most = limit + SPARE_FACTS if plan.quick else max(limit, CANDIDATES)
    by_words: Scores = {}
    for index in reversed(plan.indexes):  # each has its own room, and a fact's own words count
        plan.shares |= (shares := term_shares(store, plan, index))
        totals = sorted(((sum(own.values()), id_) for id_, own in shares.items()), reverse=True)
        by_words |= _scaled({id_: total for total, id_ in totals[:most]})
    why = explain_scores(store, plan, _scaled(facts_with_meaning(store, plan, by_words)))
    query = f"SELECT id FROM facts WHERE status = 'current' AND id IN ({','.join(map(str, why))})"
    in_force = set(store.column(query))
    ids = sorted(why, key=lambda id_: (id_ not in in_force, -why[id_].score, -id_))
    facts = facts_by_id(store, ids if plan.exact else ids[:limit])
    worded = ((fact, " ".join((fact.text, fact.rationale))) for fact in facts)
    return [fact for fact, text in worded if plan.allows(text)][:limit], why


def _events(store: Store, plan: Plan, limit: int) -> list[Event]:
    if plan.is_empty or not plan.bounds.has_events:
        return []
    if plan.terms:
        by_words = _scaled(rank_events(store, plan, limit))
        scores = _scaled(events_with_meaning(store, plan, by_words))
        ids = sorted(scores, key=lambda event_id: -scores[event_id])
    else:
        ids = _listed_events(store, plan, limit)
    events = events_by_id(store, ids if plan.exact else ids[:limit])
    return [*islice((event for event in events if plan.allows(event.text)), limit)]


def _scaled(scores: Scores) -> Scores:
    """Scales scores to a best of 1."""
    best = max(scores.values(), default=0) or 1
    return {id_: score / best for id_, score in scores.items()}


def _newest_facts(store: Store, plan: Plan, limit: int) -> list[Fact]:
    """Returns the newest facts for a query with no words: only filters, a date or symbols."""
    said = f"EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id AND {plan.period_condition})"
    query = f"""SELECT id FROM facts f WHERE instr(text, ?) AND {plan.fact_condition} AND {said}
        ORDER BY listed, id DESC LIMIT ?"""
    return facts_by_id(store, store.column(query, (plan.symbols, limit)))


def _listed_events(store: Store, plan: Plan, limit: int) -> list[int]:
    """Returns the newest events' ids for such a query. A date alone lists prompts and replies."""
    bounds, period, symbols = plan.bounds, plan.period, plan.symbols
    labels = time_labels(period.start, period.end) if period else []
    if not symbols and bounds.kinds.issuperset(EventKind):
        labels += any_label(KIND, [*SPOKEN, "edit"] if bounds.files else SPOKEN)
    shortcut, values = among_sessions(store, plan)
    within = f"{plan.event_condition} AND {plan.period_condition}"
    most = plan.budget.scanned if symbols else limit
    source, key = "events e", "e.id"
    if expression := plan.match_expression(*labels):
        source = "event_index CROSS JOIN events e ON e.id = event_index.rowid"
        within, key = f"event_index MATCH ? AND {shortcut} AND {within}", "event_index.rowid"
    rows = store.db.execute(
        f"""SELECT id, at FROM (SELECT e.id, e.at, instr(e.text, ?) AS place FROM {source}
            CROSS JOIN sessions s ON s.id = e.session_id WHERE {within} ORDER BY {key} DESC LIMIT ?)
        WHERE place LIMIT ?""",
        (symbols, *((expression, *values) if expression else ()), most, limit),
    ).fetchall()
    if symbols and len(rows) < limit:
        beyond = "SELECT 1 FROM events WHERE id > ? LIMIT 1"
        plan.cut_short |= store.exists(beyond, (most,))
    return [row[0] for row in sorted(rows, key=lambda row: -row[1])]


def _archived_hits(store: Store, plan: Plan, limit: int, problems: list[str]) -> list[EventHit]:
    """Returns the archived events with the most of the phrases, then the newest.

    Archives have no index, so each is read and matched like a snippet. The ids are made up.
    """
    bounds, phrases = plan.bounds, plan.phrases

    def events_of(session: Session) -> list[ArchivedEvent]:
        try:
            events = read_archive(archive_path(store.home, session.host, session.native_id)).events
        except StoreError as error:
            problems.append(str(error))
            return []
        edits = [event.text for event in events if event.kind is EventKind.EDIT]
        names = [phrase_of(path) for path in bounds.files]
        return events if not names or any(match_spans(edit, names) for edit in edits) else []

    def wanted(event: ArchivedEvent) -> bool:
        return (
            event.kind in bounds.kinds
            and bounds.start <= event.at < bounds.end
            and bool(match_spans(event.text, phrases))
            and plan.allows(event.text)
            and not match_spans(event.text, plan.without)
        )

    query = f"SELECT id FROM sessions s WHERE {' AND '.join(('archived', *bounds.of_sessions))}"
    in_bounds = set(store.column(query))
    found = (
        (sum(bool(match_spans(e.text, [phrase])) for phrase in phrases), e.at, n, e, session)
        for session in archived_sessions(store, EVERYTHING)
        if session.id in in_bounds
        for n, e in enumerate(events_of(session))
        if wanted(e)
    )
    best = heapq.nlargest(limit, found, key=lambda hit: hit[:3])
    return [
        EventHit(Event(-rank, session.id, e.kind, e.text, e.at, e.source_id), session)
        for rank, (*_, e, session) in enumerate(best, 1)
    ]
