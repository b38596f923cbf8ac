"""What a stored event teaches, and on whose authority.

Most teach nothing, so the resolver is imported by the first that does.
"""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import partial

from ..distill.agreement import Exchange, agreed_decisions, chosen_decisions, retracts
from ..distill.distiller import distill, distill_paste
from ..distill.lessons import (
    confirmed_lessons,
    makes_the_same_point,
    reported_lessons,
    retells,
    workaround_lessons,
)
from ..distill.qualifiers import afterthought, with_afterthought
from ..distill.replies import READ_OF_A_REPLY
from ..model import (
    ANSWERED,
    APPROVED_PLAN,
    PASTED,
    PERSON,
    SURE,
    Authority,
    Doubt,
    Event,
    EventKind,
    Fact,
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
from ..store.facts import claim_columns, get_fact, list_receipts
from ..store.journal import MEMTUI, Action
from ..store.view import View
from ..text.stems import stems
from ..transcripts.fields import unquoted
from .corrections import corrections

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

    def found_by_the_agent(statements: list[Statement]) -> Iterator[Teaching]:
        for statement in () if source.subagent else statements:
            is_unsure = statement.claim.confidence < SURE or is_a_script
            yield from said_by(source.host, Authority.AGENT, [statement], is_unsure)

    is_a_script = source.scripted and not source.trust_scripted
    if is_withdrawn(store, event.id):
        return
    exchange = exchange_before(store, event)
    if event.kind is EventKind.REPLY:
        yield from found_by_the_agent(reported_lessons(event.text, exchange))
        if follows_a_result(store, event, LOOK_BACK):  # cheaper than reading each turn
            lessons = list(workaround_lessons(exchange.turn[::-1]))
            yield from said_by(source.host, Authority.INFERRED, lessons)
        return
    if event.kind is EventKind.ANSWER:  # a tool relayed it, so it is not surely the person's word
        is_choice = ANSWERED in event.text
        found = [*chosen_decisions(event.text)] if is_choice else distill(event.text, exchange)
        yield from said_by(source.host, Authority.INFERRED, found)
        return
    if event.kind is EventKind.PROMPT and event.text.startswith(APPROVED_PLAN):
        yield from found_by_the_agent(reported_lessons(event.text[:READ_OF_A_REPLY]))
        return
    if event.kind is EventKind.PASTE:
        found = distill_paste(event.text, exchange)
    else:
        prompt = unquoted(event.text) if source.scripted else event.text
        if found := distill(prompt, exchange):
            found = _as_reconsidered(store, event, exchange) or found
        found = found or corrections(store, event, prompt, source.project_id)
        found = _with_decision(store, event, found, agreed_decisions(prompt, exchange))
        yield from found_by_the_agent(confirmed_lessons(prompt, exchange))
    if is_a_script:
        yield from said_by(SCRIPT, Authority.INFERRED, found)
    else:
        yield from said_by(PERSON, Authority.PERSON, found, only_propose=False)


def learn_from(store: Store, event: Event, source: Source) -> None:
    """Stores all that a new event teaches. An afterthought also revises the prompt before it."""
    if event.kind is EventKind.PROMPT and (afterthought(event.text) or retracts(event.text)):
        from .rewind import take_back_facts

        last = previous_prompt(store, event)
        if last and _is_revised_by(store, last, event):
            take_back_facts(store, last.session_id, last.at, last.at)
            store_teachings(store, last, source)
    store_teachings(store, event, source)


def store_teachings(store: Store, event: Event, source: Source) -> None:
    for teaching in teachings(store, event, source):
        store_teaching(store, teaching)


def store_teaching(store: Store, teaching: Teaching) -> None:
    """Gives a teaching to the resolver. Call inside `store.writing()`."""
    from ..resolve.resolver import add_receipt, learn
    from ..resolve.settle import settle_clashes

    receipt = teaching.receipt
    is_said = receipt.speaker in (PERSON, SCRIPT)
    if (teaching.statement.doubt or not is_said) and is_known_repeat(store, teaching):
        return
    actor = receipt.speaker if is_said else MEMTUI
    action = Action(store, actor, agent=receipt.agent, said_at=receipt.at)
    if told := _told_before(store, teaching):
        add_receipt(action, told.id, receipt)
        action.log("repeated", told, "")
        return
    fact = learn(action, teaching.statement, receipt, teaching.project_id, teaching.only_propose)
    if _is_borne_out(teaching) and _is_an_agents_proposal(fact):
        claim = teaching.statement.claim
        columns = claim_columns(claim) | {"confidence": claim.confidence}
        action.change("facts", fact.id, **columns, status=Status.CURRENT)
        action.log("accepted", get_fact(store, fact.id), "The fix worked.")
        settle_clashes(action, get_fact(store, fact.id))


def is_known_repeat(store: Store, teaching: Teaching) -> bool:
    """Whether it repeats a known fact, or one of its own session: from an agent, no evidence."""
    from ..resolve.compare import Relation, compare
    from ..resolve.neighbours import neighbours

    claim, session_id = teaching.statement.claim, teaching.receipt.session_id
    # What sets the person's wording apart may be a limit, which must reach the inbox.
    is_typed = teaching.receipt.speaker == PERSON
    repeats = (Relation.SAME,) if is_typed else (Relation.SAME, Relation.ALIKE)

    def is_of_this_session(fact: Fact) -> bool:
        return any(receipt.session_id == session_id for receipt in list_receipts(store, fact.id))

    def covers(fact: Fact) -> bool:
        if _is_borne_out(teaching) and _is_an_agents_proposal(fact):
            return False
        if compare(claim, fact).relation in repeats:
            return fact.status is not Status.PROPOSED or is_of_this_session(fact)
        # An agent tells one finding many times over, in new words each time.
        is_retold = teaching.receipt.authority is Authority.AGENT is fact.authority
        return (
            is_retold and makes_the_same_point(claim.text, fact.text) and is_of_this_session(fact)
        )

    near = neighbours(store, claim, View(teaching.project_id))
    return any(covers(fact) for fact in near if not fact.expired)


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


def _told_before(store: Store, teaching: Teaching) -> Fact | None:
    """Returns the waiting finding that an agent has made again, in other words."""
    from ..resolve.compare import may_clash
    from ..resolve.neighbours import neighbours

    claim = teaching.statement.claim
    if teaching.receipt.authority is not Authority.AGENT or _is_borne_out(teaching):
        return None
    near = neighbours(store, claim, View(teaching.project_id))
    told = (f for f in near if _is_an_agents_proposal(f) and retells(claim.text, f.text))
    return next((f for f in told if not may_clash(claim, f)), None)


def _is_borne_out(teaching: Teaching) -> bool:
    return teaching.receipt.authority is Authority.AGENT and not teaching.only_propose


def _is_an_agents_proposal(fact: Fact) -> bool:
    return fact.status is Status.PROPOSED and fact.authority is Authority.AGENT


def _with_decision(
    store: Store, prompt: Event, said: list[Statement], agreed: list[Statement]
) -> list[Statement]:
    """Adds what a prompt picks or approves to what it says, unless the next prompt retracts it."""
    if not agreed or retracts(next_prompt_start(store, prompt)):
        return said
    # "Let's go with Redis" is the same decision, with less to it.
    decided = stems(agreed[0].claim.text)
    return [*agreed, *(one for one in said if not _only_picks(one, decided))]


def _only_picks(statement: Statement, decided: Set[str]) -> bool:
    return stems(statement.claim.text) <= decided | stems("let's go with use option")


def _is_revised_by(store: Store, last: Event, prompt: Event) -> bool:
    exchange = exchange_before(store, last)
    is_retracted = retracts(prompt.text) and agreed_decisions(last.text, exchange)
    return bool(is_retracted or _as_reconsidered(store, last, exchange))


def _as_reconsidered(store: Store, prompt: Event, exchange: Exchange) -> list[Statement]:
    """Returns what a prompt says with the next, if that limits or takes back its last fact."""
    following = next_prompt_start(store, prompt)
    if not (words := afterthought(following)):
        return []
    found = distill(with_afterthought(prompt.text, following), exchange)
    return found if any(statement.quote.endswith(words) for statement in found) else []
