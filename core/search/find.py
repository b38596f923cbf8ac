"""Search and recall. Every input is a query, so none is an error."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from ..model import Event, Fact, Session
from ..recall.known import told_in
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.sessions import EVENTS, count_archived, event_from, get_session
from ..store.view import View
from ..text.display import printable
from .archived import archived_events
from .filter_only import listed_events, listed_facts
from .plan import ask
from .question import Question
from .scores import event_scores, fact_scores
from .why import Why, explained

FEW_FACTS = 4


@dataclass(frozen=True)
class EventHit:
    event: Event
    session: Session


@dataclass(frozen=True)
class Results:
    phrases: list[str]  # what to highlight
    hits: list[Fact | EventHit]
    archived_left_out: int = 0  # sessions of which only the title was searched
    problems: Sequence[str] = ()  # archives that couldn't be read
    notes: Sequence[str] = ()  # how the query was read: a date, a corrected typo
    why: Mapping[int, Why] = field(default_factory=dict)  # by a fact's id
    cut_short: bool = False  # there were more matches than were ranked


def recall(store: Store, view: View, query: str, limit: int = 10) -> list[Fact]:
    return [hit for hit in recalled(store, view, query, limit).hits if isinstance(hit, Fact)]


def recalled(
    store: Store, view: View, query: str, limit: int = 10, roaming: bool = False
) -> Results:
    """Facts in force, best first, without the global ones that the project overrides."""
    question = ask(store, view, printable(query), False, told_in, roaming, events=False)
    facts, why = _facts(store, question, limit)
    return Results(_marked(question), [*facts], notes=question.notes, why=why)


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
    """Facts and events, best first.

    While `typing`, the last word may be unfinished, and unless `thorough` fewer matches are ranked.
    With `roaming`, `project:` may name a project outside the view.
    """
    findable = told_in if only_in_force else lambda _: "f.status != 'rejected'"
    question = ask(
        store,
        view,
        printable(query),
        typing,
        findable,
        roaming,
        thorough=thorough,
        literal=archived,
    )
    events = _events(store, question, limit)
    room = max(1, limit // 5)
    facts, why = _facts(store, question, max(room, limit - len(events)))
    leading, trailing = _around_events(question, facts, room)
    sessions = {id_: get_session(store, id_) for id_ in {event.session_id for event in events}}
    hits = [EventHit(event, sessions[event.session_id]) for event in events]
    phrases, problems = _marked(question), list[str]()
    if archived:  # the two rankings don't compare either, so they take turns
        inside = archived_events(store, question, phrases, limit, problems)
        pairs = zip_longest(hits, (EventHit(*found) for found in inside))
        hits = [hit for pair in pairs for hit in pair if hit]
    ordered: list[Fact | EventHit] = [*leading, *hits, *trailing]
    left_out = 0 if archived or _is_empty(question) else count_archived(store, view)
    return Results(
        phrases, ordered[:limit], left_out, problems, question.notes, why, question.cut_short
    )


def _around_events(
    question: Question, facts: list[Fact], room: int
) -> tuple[list[Fact], list[Fact]]:
    """The two indexes' scores don't compare. Facts are the distillate, so the best few lead.

    Beyond those, a fact that lacks a term would only push the events that hold all out of sight.
    """
    leading, trailing = list[Fact](), list[Fact]()
    for place, fact in enumerate(facts):
        has_every_term = len(question.shares.get(fact.id, ())) >= len(question.terms)
        leads = place < room and (place < FEW_FACTS or has_every_term)
        (leading if leads else trailing).append(fact)
    return leading, trailing


def _is_empty(question: Question) -> bool:
    return not (question.text or question.reach.filtered)


def _symbols(question: Question) -> str:
    """What no index holds, such as `=>`."""
    return "" if question.terms or question.period else question.text


def _marked(question: Question) -> list[str]:
    return [symbols] if (symbols := _symbols(question)) else question.phrases


def _facts(store: Store, question: Question, limit: int) -> tuple[list[Fact], dict[int, Why]]:
    if _is_empty(question):
        return [], {}
    if not question.terms:
        return listed_facts(store, question, _symbols(question), limit), {}
    why = explained(store, question, fact_scores(store, question, limit))
    query = f"SELECT id FROM facts WHERE status = 'current' AND id IN ({','.join(map(str, why))})"
    in_force = {row[0] for row in store.db.execute(query)}
    ids = sorted(why, key=lambda id_: (id_ not in in_force, -why[id_].score, -id_))
    facts = facts_by_id(store, ids if question.exact else ids[:limit])
    worded = ((fact, " ".join((fact.text, fact.rationale))) for fact in facts)
    return [fact for fact, text in worded if question.admits(text)][:limit], why


def _events(store: Store, question: Question, limit: int) -> list[Event]:
    if _is_empty(question):
        return []
    if question.terms:
        scores = event_scores(store, question, limit)
        ids = sorted(scores, key=lambda event_id: -scores[event_id])
    else:
        ids = listed_events(store, question, _symbols(question), limit)
    query = f"{EVENTS} JOIN json_each(?) ranked ON e.id = ranked.value ORDER BY ranked.key"
    rows = store.db.execute(query, (json.dumps(ids if question.exact else ids[:limit]),)).fetchall()
    return [*islice((event_from(row) for row in rows if question.admits(row["text"])), limit)]
