"""What a stored event teaches, and on whose authority.

Most teach nothing, so the resolver is imported by the first that does.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ..distill.agreement import Exchange, agreed_decisions, chosen_decisions
from ..distill.distiller import distill, distill_paste
from ..distill.lessons import reported_lessons, workaround_lessons
from ..distill.qualifiers import afterthought, with_afterthought
from ..model import (
    ANSWERED,
    PASTED,
    PERSON,
    Authority,
    Doubt,
    Event,
    EventKind,
    Receipt,
    Statement,
    Status,
)
from ..store.database import Store
from ..store.events import (
    events_before,
    follows_a_result,
    is_withdrawn,
    next_prompt_start,
    previous_prompt,
)
from ..store.facts import list_receipts
from ..store.journal import MEMTUI, Action
from ..store.view import View
from ..transcripts.fields import unquoted

SCRIPT = "script"  # the speaker of a prompt that a program sent
LOOK_BACK = 12  # events


@dataclass(frozen=True, slots=True)
class Source:
    """The session that an event belongs to."""

    host: str
    project_id: int
    scripted: bool
    trust_scripted: bool
    subagent: bool


@dataclass(frozen=True)
class Teaching:
    """A statement found in an event, with its receipt."""

    statement: Statement
    receipt: Receipt
    project_id: int
    only_propose: bool


def teachings(store: Store, event: Event, source: Source) -> Iterator[Teaching]:
    """Yields what an event states, on the authority of whoever said it. It stores nothing."""

    def said_by(
        speaker: str, authority: Authority, statements: list[Statement], only_propose: bool = True
    ) -> Iterator[Teaching]:
        for statement in statements:
            doubt = statement.doubt
            who = PASTED if doubt is Doubt.PASTED and speaker == PERSON else speaker
            weight = Authority.INFERRED if doubt and doubt > Doubt.LIMITED else authority
            receipt = event_receipt(event, source.host, statement.quote, who, weight)
            yield Teaching(statement, receipt, source.project_id, only_propose or bool(doubt))

    if is_withdrawn(store, event.id):
        return
    exchange = exchange_before(store, event)
    if event.kind is EventKind.REPLY:
        if not source.subagent:
            yield from said_by(source.host, Authority.AGENT, reported_lessons(event.text))
        if follows_a_result(store, event, LOOK_BACK):  # cheaper than reading each turn
            lessons = list(workaround_lessons(exchange.turn[::-1]))
            yield from said_by(source.host, Authority.INFERRED, lessons)
        return
    if event.kind is EventKind.ANSWER:  # a tool relayed it, so it is not surely the person's word
        is_choice = ANSWERED in event.text
        found = chosen_decisions(event.text) if is_choice else distill(event.text, exchange)
        yield from said_by(source.host, Authority.INFERRED, found)
        return
    if event.kind is EventKind.PASTE:
        found = distill_paste(event.text, exchange)
    else:
        prompt = unquoted(event.text) if source.scripted else event.text
        if found := distill(prompt, exchange):
            found = _as_reconsidered(store, event, exchange) or found
        else:
            found = agreed_decisions(prompt, exchange)
    if source.scripted and not source.trust_scripted:
        yield from said_by(SCRIPT, Authority.INFERRED, found)
    else:
        yield from said_by(PERSON, Authority.PERSON, found, only_propose=False)


def learn_from(store: Store, event: Event, source: Source) -> None:
    """Stores all that a new event teaches. An afterthought also revises the prompt before it."""
    if event.kind is EventKind.PROMPT and afterthought(event.text):
        from .rewind import take_back_facts

        last = previous_prompt(store, event)
        if last and _as_reconsidered(store, last, exchange_before(store, last)):
            take_back_facts(store, last.session_id, last.at, last.at)
            store_teachings(store, last, source)
    store_teachings(store, event, source)


def store_teachings(store: Store, event: Event, source: Source) -> None:
    for teaching in teachings(store, event, source):
        store_teaching(store, teaching)


def store_teaching(store: Store, teaching: Teaching) -> None:
    """Gives a teaching to the resolver. Call inside `store.writing()`."""
    from ..resolve.resolver import learn

    receipt = teaching.receipt
    is_said = receipt.speaker in (PERSON, SCRIPT)
    if (teaching.statement.doubt or not is_said) and is_known_repeat(store, teaching):
        return
    actor = receipt.speaker if is_said else MEMTUI
    action = Action(store, actor, agent=receipt.agent, said_at=receipt.at)
    learn(action, teaching.statement, receipt, teaching.project_id, teaching.only_propose)


def is_known_repeat(store: Store, teaching: Teaching) -> bool:
    """Whether it repeats a known fact, or one of its own session: from an agent, no evidence."""
    from ..resolve.compare import Relation, compare
    from ..resolve.neighbours import neighbours

    claim, session_id = teaching.statement.claim, teaching.receipt.session_id
    # What sets the person's wording apart may be a limit, which must reach the inbox.
    is_typed = teaching.receipt.speaker == PERSON
    repeats = (Relation.SAME,) if is_typed else (Relation.SAME, Relation.ALIKE)
    return any(
        fact.status is not Status.PROPOSED
        or any(receipt.session_id == session_id for receipt in list_receipts(store, fact.id))
        for fact in neighbours(store, claim, View(teaching.project_id))
        if not fact.expired and compare(claim, fact).relation in repeats
    )


def exchange_before(store: Store, event: Event) -> Exchange:
    return Exchange(partial(events_before, store, event, LOOK_BACK))


def event_receipt(
    event: Event, host: str, quote: str, speaker: str, authority: Authority
) -> Receipt:
    return Receipt(
        quote=quote,
        speaker=speaker,
        authority=authority,
        at=event.at,
        agent=host,
        event_id=event.id,
        session_id=event.session_id,
    )


def _as_reconsidered(store: Store, prompt: Event, exchange: Exchange) -> list[Statement]:
    """Returns what a prompt says with the next, if that limits or takes back its last fact."""
    following = next_prompt_start(store, prompt)
    if not (words := afterthought(following)):
        return []
    found = distill(with_afterthought(prompt.text, following), exchange)
    return found if any(statement.quote.endswith(words) for statement in found) else []
