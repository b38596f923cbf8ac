"""Search and recall. A query is words, never syntax, so no input is an error."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from .. import clock
from ..model import Event, Fact, Session
from ..recall.known import told_in
from ..store.database import Store
from ..store.facts import facts_by_id, select_facts
from ..store.sessions import EVENTS, count_archived, event_from, get_session
from ..store.view import View
from ..text import printable
from .archived import archived_events
from .question import Question
from .rank import lifted
from .scores import event_scores, fact_scores
from .terms import query_phrases, words

COMPLETIONS = 8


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


def recall(store: Store, view: View, query: str, limit: int = 10) -> list[Fact]:
    """Facts in force, best first, without the global ones that the project overrides."""
    question = Question(query, query_phrases(query), False, "0", told_in(view.project_id))
    return _facts(store, question, limit)


def search(
    store: Store,
    view: View,
    query: str,
    limit: int = 20,
    typing: bool = False,
    archived: bool = False,
) -> Results:
    """Facts and events, best first. While `typing`, the last word may be unfinished."""
    query = printable(query)
    phrases = query_phrases(query)
    if typing and query[-1:].isalnum():
        phrases += [more for more in _completions(store, query) if more not in phrases]
    findable = f"{view.facts('f')} AND f.status != 'rejected'"
    if phrases:
        question = Question(query, phrases, typing, view.sessions("s"), findable)
        facts, events = _facts(store, question, limit), _events(store, question, limit)
    elif symbols := query.strip():  # nothing that an index holds, such as `=>`
        phrases = [symbols]
        facts = select_facts(store, f"{findable} AND instr(text, ?)", (symbols,))
        events = _events_holding(store, view, symbols, limit)
    else:
        return Results([], [])
    sessions = {id_: get_session(store, id_) for id_ in {event.session_id for event in events}}
    hits = [EventHit(event, sessions[event.session_id]) for event in events]
    problems: list[str] = []
    if archived:  # the two rankings don't compare either, so they take turns
        inside = [
            EventHit(*found) for found in archived_events(store, view, phrases, limit, problems)
        ]
        hits = [hit for pair in zip_longest(hits, inside) for hit in pair if hit]
    facts.sort(key=lambda fact: not fact.in_force)
    # The two indexes' scores don't compare. Facts are the distillate, so the best few lead.
    lead = max(1, limit // 5)
    ordered: list[Fact | EventHit] = [*facts[:lead], *hits, *facts[lead:]]
    return Results(
        phrases, ordered[:limit], 0 if archived else count_archived(store, view), problems
    )


def _facts(store: Store, question: Question, limit: int) -> list[Fact]:
    scores = fact_scores(store, question, limit)
    ids = lifted(store.db, scores, clock.now(), store.config.general.half_life_days)
    return facts_by_id(store, ids[:limit])


def _events(store: Store, question: Question, limit: int) -> list[Event]:
    scores = event_scores(store, question, limit)
    query = f"{EVENTS} JOIN json_each(?) ranked ON e.id = ranked.value ORDER BY ranked.key"
    ids = json.dumps(sorted(scores, key=lambda id_: -scores[id_])[:limit])
    return [event_from(row) for row in store.db.execute(query, (ids,))]


def _events_holding(store: Store, view: View, symbols: str, limit: int) -> list[Event]:
    query = f"""{EVENTS} CROSS JOIN sessions s ON s.id = e.session_id
        WHERE instr(e.text, ?) AND {view.sessions("s")} ORDER BY e.id DESC LIMIT ?"""
    return [event_from(row) for row in store.db.execute(query, (symbols, limit))]


def _completions(store: Store, query: str) -> list[str]:
    """The last phrase with its commonest endings. A stemmed index loses `encodi*`; this doesn't."""
    *before, start = words(query.split()[-1]) or [""]
    if not start:
        return []
    query = "SELECT word FROM words WHERE word > ? AND word < ? ORDER BY events DESC LIMIT ?"
    found = [row[0] for row in store.db.execute(query, (start, start + "\uffff", COMPLETIONS))]
    in_facts = store.db.execute(
        "SELECT terms FROM facts WHERE instr(' ' || terms, ?) LIMIT ?", (f" {start}", COMPLETIONS)
    )
    found += [word for (terms,) in in_facts for word in terms.split() if word.startswith(start)]
    return [" ".join((*before, word)) for word in dict.fromkeys(found)]
