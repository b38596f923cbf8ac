"""Drafts a fact from a part of a turn. It writes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..capture.clean import safe_text
from ..capture.learn import SCRIPT, event_receipt
from ..distill.choices import approves, read_choice
from ..distill.claims import names_everywhere, parse_fact
from ..errors import NotFoundError, RefusedError
from ..model import (
    ANSWERED,
    LIVE,
    PASTED,
    PERSON,
    Authority,
    Event,
    EventKind,
    Fact,
    Kind,
    Receipt,
    Scope,
    Session,
    Status,
)
from ..store.database import Store
from ..store.events import events_by_id, is_withdrawn
from ..store.facts import facts_by_id, list_receipts
from ..store.sessions import get_session, list_events, list_subagents, sessions_by_id
from ..store.turns import ANSWERING, ASKING, TOOLS, Turn, archived_events, lines_of, neighbour
from ..text.display import one_line
from ..text.sentences import find_words, likeliest, overlap, quoted_spans, trimmed
from ..text.snippet import Span
from ..text.stems import stems
from . import wording

LONGEST_QUOTE = 4000
LONGEST_ANSWER = 160  # a longer prompt speaks for itself
WORDS_OF_ITS_OWN = 4
MOST_LISTED = 3
GONE = "That turn has been erased or changed, so nothing was kept."


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A fact as a part of a turn would give it. Nothing is stored until it is kept."""

    text: str
    kind: Kind
    everywhere: bool
    session: Session
    event: Event
    span: Span  # the part of the event's text that was chosen
    turns: tuple[Turn, ...]  # those that get a receipt: this one, after any that it answers
    reason: str = ""
    alternatives: tuple[str, ...] = ()
    given: tuple[Fact, ...] = ()  # the facts that these words have given already
    rewound: bool = False

    @property
    def settles(self) -> Fact | None:
        """The proposal that keeping it would settle."""
        return next((fact for fact in self.given if fact.status is Status.PROPOSED), None)


def draft_from(
    store: Store, seen: Event, span: Span | None = None, matching: Sequence[str] = ()
) -> Draft:
    """Drafts from a span or, with none, from the sentence that matches best or reads best."""
    event = as_it_stands(store, seen)
    if event.kind is EventKind.TITLE:
        raise RefusedError("That is a session's title. Open the session, and keep a line of it.")
    chosen = trimmed(event.text, _checked(event, span)) if span else _best_line(event, matching)
    session, reason = get_session(store, event.session_id), ""
    others: tuple[str, ...] = ()
    quoted = wording.widened(event.text, chosen) if event.kind not in TOOLS else chosen
    if answer := _answer(store, event, span and chosen):
        reply, spans, reason, others = answer
        texts = (wording.without_option_label(wording.worded(reply.text, one)) for one in spans)
        text, kind = "; ".join(texts), Kind.DECISION
        chosen = (span and chosen) or (0, len(event.text))
        turns = [_turn(session, reply, spans), _turn(session, event, [chosen])]
    else:
        text, kind = _worded(store, event, quoted)
        turns = [_turn(session, event, [quoted])]
    is_own = event.kind is EventKind.PROMPT and not session.scripted
    given = (*dict.fromkeys(fact for turn in turns for fact in facts_given(store, turn)),)
    # An approval says little by itself, and whoever read it with its proposal has worded both.
    if agreed := [fact for fact in given if answer or _was_approved_in(store, fact, event)]:
        text, kind = agreed[0].text, agreed[0].kind
    is_global = any(fact.scope is Scope.GLOBAL and fact.in_force for fact in given)
    return Draft(
        text=safe_text(text),
        kind=kind,
        everywhere=is_global or (is_own and names_everywhere(event.text[slice(*quoted)])),
        session=session,
        event=event,
        span=chosen,
        turns=(*turns,),
        reason=reason,
        alternatives=others,
        given=given,
        rewound=is_withdrawn(store, event.id),
    )


def draft_from_receipt(store: Store, receipt: Receipt) -> Draft:
    if not (receipt.event_id and receipt.session_id):
        raise RefusedError("That wasn't said in a session, so there is no turn to keep from.")
    events = events_by_id(store, [receipt.event_id]) or _archived(store, receipt.session_id)
    if not (event := next((one for one in events if one.id == receipt.event_id), None)):
        raise NotFoundError("The turn that said it is no longer in the store.")
    spans = quoted_spans(event.text, receipt.pieces)
    return draft_from(store, event, _whole_lines(event, spans[-1]) if spans else None)


def draft_from_words(store: Store, session: Session, words: str) -> Draft:
    """Drafts from the sentence of a session, or of its sub-agents, that holds these words."""
    family = [session, *list_subagents(store, session.id)]
    events = [*archived_events(store, session.id)]
    events += (event for one in family for event in list_events(store, one.id))
    found: dict[str, tuple[Event, Span]] = {}
    for event in sorted(events, key=lambda event: (event.at, event.id)):
        for span in find_words(event.text, words):
            if any(overlap(line, span) for line in lines_of(event)):  # not a list's own number
                span = _whole_lines(event, span)
                found.setdefault(event.text[slice(*span)], (event, span))
    if not found:
        raise NotFoundError(f"Nobody said “{one_line(words, 60)}” in that session.")
    whole = [place for said, place in found.items() if said.strip(".") == words.strip(" .")]
    if len(found) > 1 and not whole:
        listed = "".join(f"\n  {one_line(said, 100)}" for said in [*found][:MOST_LISTED])
        raise RefusedError(f"{len(found)} sentences hold those words. Give more of one:{listed}")
    return draft_from(store, *(whole or [*found.values()])[0])


def as_it_stands(store: Store, seen: Event) -> Event:
    """Reads an event again, also from its archive. Refuses if its words are no longer the same.

    A search inside archives makes its ids up, so there the time and the words tell the event.
    """
    found = events_by_id(store, [seen.id])
    if not found:
        found = [event for event in _archived(store, seen.session_id) if event.at == seen.at]
        family = [seen.session_id, *(one.id for one in list_subagents(store, seen.session_id))]
        found += (e for one in family for e in list_events(store, one) if e.at == seen.at)
    for event in found:
        if (event.kind, event.text) == (seen.kind, seen.text):
            return event
    raise RefusedError(GONE)


def facts_given(store: Store, turn: Turn) -> Iterator[Fact]:
    """Yields the proposals and the facts in force that came from a turn's quoted words."""
    event = turn.event
    rows = store.tuples(
        """SELECT fact_id, quote, event_id FROM receipts WHERE session_id = :session
            AND (event_id = :id OR (at >= :at AND instr(quote, :answered)))""",
        {"session": event.session_id, "id": event.id, "at": event.at, "answered": ANSWERED},
    )
    said = stems(" ".join(event.text[start:end] for start, end in turn.quoted))
    for fact_id, quote, event_id in rows:
        own = quote if event_id == event.id else quote.rpartition(ANSWERED)[0]
        spans = quoted_spans(event.text, own.replace(ANSWERED, "\n").split("\n"))
        if not any(overlap(ours, its) for ours in turn.quoted for its in spans):
            continue
        # A quote may hold a heading or a second clause, from which that fact didn't come.
        covers = any(a <= spans[-1][0] + 4 and spans[-1][1] <= b + 4 for a, b in turn.quoted)
        for fact in facts_by_id(store, [fact_id]):
            its = stems(fact.text)
            is_given = fact.status in LIVE and not fact.listed
            if is_given and (covers or 2 * len(its & said) >= len(its)):
                yield fact


def _was_approved_in(store: Store, fact: Fact, event: Event) -> bool:
    said = [r for r in list_receipts(store, fact.id) if r.session_id == event.session_id]
    return event.kind in ASKING and any(r.speaker == r.agent and r.at <= event.at for r in said)


def _archived(store: Store, session_id: int) -> list[Event]:
    return archived_events(store, session_id) if sessions_by_id(store, [session_id]) else []


def _checked(event: Event, span: Span) -> Span:
    start, end = span
    if not (0 <= start < end <= len(event.text) and any(map(str.isalnum, event.text[start:end]))):
        raise RefusedError("There are no words there to keep.")
    if end - start > LONGEST_QUOTE:
        raise RefusedError(f"That is too much for one fact: {end - start:,} characters.")
    return span


def _best_line(event: Event, matching: Sequence[str]) -> Span:
    if not (lines := lines_of(event)):
        raise RefusedError("There are no words there to keep.")
    return likeliest(event.text, lines, matching)


def _whole_lines(event: Event, span: Span) -> Span:
    touched = [line for line in lines_of(event) if overlap(line, span)] or [span]
    return touched[0][0], touched[-1][1]


def _before(store: Store, event: Event, kinds: Sequence[EventKind]) -> Event | None:
    if events_by_id(store, [event.id]):
        return neighbour(store, event, kinds, later=False)
    earlier = [e for e in _archived(store, event.session_id) if (e.at, e.id) < (event.at, event.id)]
    own = (e for e in reversed(earlier) if e.session_id == event.session_id and e.kind in kinds)
    return next(own, None)


def _answer(
    store: Store, prompt: Event, span: Span | None
) -> tuple[Event, list[Span], str, tuple[str, ...]] | None:
    """For a "yes" or a pick: the reply, what was accepted in it, why, and the other options."""
    said = prompt.text[slice(*span)] if span else prompt.text
    opens = not span or span[0] <= lines_of(prompt)[0][0]
    if prompt.kind is not EventKind.PROMPT or len(said) > LONGEST_ANSWER or not opens:
        return None
    reply = _before(store, prompt, (*ANSWERING, EventKind.PROMPT))
    if reply is None or reply.kind is EventKind.PROMPT:
        return None
    if choice := read_choice(reply.text, said):
        spans = [wording.option_head(reply.text, (one.start, one.end)) for one in choice.picked]
        return reply, spans, choice.reason, (*(one.name for one in choice.others),)
    is_bare = len(stems(said)) < WORDS_OF_ITS_OWN and approves(said)
    offered = wording.offered(reply.text) if is_bare else None
    return (reply, [offered], "", ()) if offered else None


def _worded(store: Store, event: Event, span: Span) -> tuple[str, Kind]:
    said = event.text[slice(*span)]
    if event.kind is EventKind.COMMAND:
        return f"Run {wording.as_code(said)}", Kind.CONVENTION
    if event.kind in TOOLS:
        last = (
            _before(store, event, (*TOOLS, *ANSWERING)) if event.kind is EventKind.ERROR else None
        )
        ran = last.text if last and last.kind is EventKind.COMMAND else ""
        is_short = 0 < len(ran) <= LONGEST_ANSWER and "\n" not in ran
        cause = f"{wording.as_code(ran)} fails with: " if is_short else ""
        return cause + " ".join(said.split()), Kind.LESSON
    if event.kind is EventKind.ANSWER and ANSWERED in said:
        return "; ".join(map(wording.form_answer, said.splitlines())), Kind.DECISION
    text = wording.worded(event.text, span) or " ".join(said.split())
    is_agents = event.kind in ANSWERING
    return text, wording.kind_of_agents(said) if is_agents else parse_fact(text).claim.kind


def _turn(session: Session, event: Event, spans: Sequence[Span]) -> Turn:
    """Returns the turn with its receipt, in the name and on the authority of whoever spoke."""
    agent = (session.host, Authority.INFERRED if event.kind in TOOLS else Authority.AGENT)
    typed = (SCRIPT, Authority.INFERRED) if session.scripted else (PERSON, Authority.PERSON)
    speaker, authority = {
        EventKind.PROMPT: typed,
        EventKind.ANSWER: typed,
        EventKind.PASTE: (PASTED, Authority.INFERRED),
    }.get(event.kind, agent)
    quote = safe_text("\n".join(event.text[start:end] for start, end in spans))
    receipt = event_receipt(event, session.host, quote, speaker, authority)
    return Turn(event, session.host, (*spans,), replace(receipt, session=session.native_id))
