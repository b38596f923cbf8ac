"""Storing a fact on purpose, as the person or as an agent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .. import clock
from ..capture.clean import safe_text
from ..distill.claims import parse_fact
from ..errors import RefusedError
from ..model import PERSON, Authority, Claim, Fact, Kind, Receipt, Scope, Statement, Status
from ..resolve.resolver import find_twin, learn
from ..store.database import Store
from ..store.facts import AGENTS_WORD_ALONE, claim_columns, get_fact, select_facts
from ..store.journal import Action
from ..store.ledger import fact_history
from ..store.pauses import pause_covering, paused_session
from ..store.projects import get_project
from ..store.sessions import main_session_id
from ..text.terms import words
from .agent_guard import is_passing_state
from .evidence import evidence_for
from .quote_check import Quoted, find_quote

LONGEST_FACT = 1000
MOST_ALTERNATIVES = 10
WORDS_LOOKED_FOR = 2  # to find the prompt behind a fact that comes with no quote
NEEDS_THE_PERSON = (Kind.RULE, Kind.PREFERENCE)
# An agent may hand a line back as it got it, with the id and the marks.
TOLD_AS = re.compile(
    r"^(?:- )?\[m\d+\] | \((?:disputed|old: (?:last|\d{4}-)|said by an agent)[^()]*\)$"
)


@dataclass(frozen=True)
class Stored:
    """What came of an agent's write."""

    fact: Fact
    known: bool = False  # memory held it already
    waits_because: str = ""
    confirmed_by: str = ""  # what shows an agent's own fact to be true
    left_out: bool = False  # a reason or an alternative that the person didn't give


def typed_statement(
    text: str, kind: Kind | None = None, rationale: str = "", alternatives: Sequence[str] = ()
) -> Statement:
    """Returns a fact as someone typed it, without its secrets."""
    if not (text := clean_typed(text, "A fact")):
        raise RefusedError("A fact needs some text.")
    statement = parse_fact(text)
    claim = statement.claim
    added = [clean_typed(option, "An alternative") for option in alternatives]
    options = (*claim.alternatives, *added)
    claim = replace(
        claim,
        kind=kind or claim.kind,
        rationale=clean_typed(rationale, "A reason") or claim.rationale,
        alternatives=tuple(dict.fromkeys(filter(None, options)))[:MOST_ALTERNATIVES],
    )
    return replace(statement, claim=claim)


def remember(
    store: Store,
    text: str,
    project_id: int | None,
    *,
    everywhere: bool = False,
    kind: Kind | None = None,
    actor: str = PERSON,
    quote: str = "",
    rationale: str = "",
    alternatives: Sequence[str] = (),
    session: str = "",
) -> Fact:
    """Stores exactly one fact, through the resolver. With no project it is global."""
    statement = typed_statement(text, kind, rationale, alternatives)
    if actor != PERSON:
        return remember_for(actor, store, statement, project_id, everywhere, quote, session).fact
    if everywhere or project_id is None:
        statement = replace(statement, claim=replace(statement.claim, scope=Scope.GLOBAL))
    with store.writing():
        action = Action(store)
        fact = learn(action, statement, own_receipt(action, statement.claim.text), project_id)
        if kind and action.change("facts", fact.id, **claim_columns(replace(fact, kind=kind))):
            return get_fact(store, fact.id)  # a repeat, now of the kind that was asked for
        return fact


def remember_for(
    agent: str,
    store: Store,
    statement: Statement,
    project_id: int | None,
    everywhere: bool = False,
    quote: str = "",
    session: str = "",
) -> Stored:
    """Stores an agent's fact. It waits, unless the person said it or evidence shows all of it.

    `quote` is where the agent says that the person gave it. `session` is the agent's own id for
    its session, if it names one.
    """
    claim = statement.claim
    everywhere = everywhere or project_id is None
    quoted = _quoted(store, claim.text, quote, project_id)
    now = store.now()
    evidence = "" if quoted or project_id is None else evidence_for(store, claim, project_id, now)
    doubt = _doubt(claim, quoted, evidence, everywhere)
    with store.writing():
        require_capture(store, project_id, session=session)
        if not session:
            require_no_session_paused(store, agent, project_id, quoted.receipt.at if quoted else 0)
        action = Action(store, agent)
        if quoted and not doubt:
            return _as_the_person(action, claim, quoted, project_id)
        if everywhere:
            claim = replace(claim, scope=Scope.GLOBAL)
        elif evidence and claim.kind in NEEDS_THE_PERSON:  # evidence shows only how things are
            claim = replace(claim, kind=Kind.CONVENTION)
        if fact := repeated_fact(store, claim, None if everywhere else project_id):
            return Stored(fact, known=True)
        receipt = own_receipt(action, claim.text, main_session_id(store, session))
        # Within its project, a global proposal would count as a repeat of the project's own fact.
        home = None if everywhere and repeated_fact(store, claim, project_id) else project_id
        fact = learn(action, replace(statement, claim=claim), receipt, home, bool(doubt))
        return Stored(fact, waits_because=doubt, confirmed_by="" if doubt else safe_text(evidence))


def unconfirmed_facts(store: Store) -> list[Fact]:
    """Returns the facts in force on an agent's word alone, which would wait if stored now."""
    return [
        fact
        for fact in select_facts(store, AGENTS_WORD_ALONE)
        if fact.project_id is None
        or not (
            evidence_for(store, fact, fact.project_id, fact.valid_from)
            or _quoted(store, fact.text, "", fact.project_id)
        )
    ]


def own_receipt(action: Action, quote: str, session_id: int | None = None) -> Receipt:
    """Returns the receipt for words that the action's own actor typed or sent."""
    return Receipt(
        quote=quote,
        speaker=action.actor,
        authority=Authority.CURATED if action.actor == PERSON else Authority.AGENT,
        agent=action.agent,
        at=action.at,
        session_id=session_id,
    )


def repeated_fact(store: Store, claim: Claim, project_id: int | None) -> Fact | None:
    """Returns the fact that an agent would only repeat, in a project or (None) a global one."""
    now = Receipt(quote="", speaker="", authority=Authority.AGENT, at=clock.now())
    return find_twin(store, claim, now, project_id)


def require_capture(
    store: Store, project_id: int | None, folder: str = "", session: str = ""
) -> None:
    """Refuses an agent's write where capture is off or paused, which it must not get around."""
    settings = store.config.general
    if root := get_project(store, project_id).path if project_id else folder:
        settings = store.config.for_folder(folder or root, root)
    if not settings.sync:
        raise RefusedError("Capture is off here (sync = false), so agents store nothing.")
    if paused := pause_covering(store, project_id, session):
        where = "this project" if paused.project_id else "everything"
        where = "this session" if paused.session else where
        raise RefusedError(f"Capture is paused for {where}, so agents store nothing.")


def require_no_session_paused(
    store: Store, agent: str, project_id: int | None, quoted_at: float = 0
) -> None:
    """Refuses an agent that names no session, while one that may be its own is paused.

    A prompt that was captured at `quoted_at` comes from none that was paused by then.
    """
    if (session := paused_session(store, agent, project_id, quoted_at)) is not None:
        raise RefusedError(
            f"Capture is paused for session {session}, which may be this one, so agents store"
            f" nothing. The user can end that with `memtui unpause --session {session}`."
        )


def clean_typed(text: str, noun: str) -> str:
    """Returns typed text on one line, without secrets. `noun` names it if it is too long."""
    text = TOLD_AS.sub("", " ".join(safe_text(text).split()))
    if len(text) > LONGEST_FACT:
        raise RefusedError(
            f"{noun} is one short sentence: {LONGEST_FACT:,} characters at most, not {len(text):,}."
        )
    return text


def _quoted(store: Store, text: str, quote: str, project_id: int | None) -> Quoted | None:
    """Finds the person's words by the quote or, with none, by the fact or its longest words."""
    longest = sorted(dict.fromkeys(words(text)), key=len, reverse=True)[:WORDS_LOOKED_FOR]
    quotes = [quote] if quote else [text, *longest]
    return next(filter(None, (find_quote(store, text, said, project_id) for said in quotes)), None)


def _doubt(claim: Claim, quoted: Quoted | None, evidence: str, everywhere: bool) -> str:
    """Says why the fact must wait for the person, if it must."""
    if not evidence and is_passing_state(claim.text):
        return "it reports a passing state, not something that lasts"
    if quoted:
        asked = quoted.scope is Scope.GLOBAL or not everywhere
        return "" if asked else "the user didn't say that it holds in every project"
    if everywhere or claim.scope is Scope.GLOBAL:
        return "a fact for every project needs the user's word"
    return "" if evidence else "the user didn't say it, and the repository doesn't show all of it"


def _as_the_person(action: Action, claim: Claim, quoted: Quoted, project_id: int | None) -> Stored:
    """Stores it on the person's word. What the agent added goes only into the fact's history."""
    has_reason = quoted.has_reason(claim.rationale)
    theirs = replace(
        claim,
        scope=quoted.scope,
        rationale=claim.rationale if has_reason else parse_fact(claim.text).claim.rationale,
        alternatives=tuple(filter(quoted.holds, claim.alternatives)),
    )
    stored = _learn_quoted(action, theirs, quoted, project_id)
    notes = [] if has_reason else [f"Reason, by {action.actor}: {claim.rationale}"]
    if added := [option for option in claim.alternatives if option not in theirs.alternatives]:
        notes.append(f"Also weighed by {action.actor}: {', '.join(added)}")
    if not (notes and stored.fact.in_force):
        return stored
    note = "; ".join(notes)
    if all(entry.rationale != note for entry in fact_history(action.store, stored.fact.id)):
        action.log("suggested", stored.fact, note)
    return replace(stored, left_out=True)


def _learn_quoted(action: Action, claim: Claim, quoted: Quoted, project_id: int | None) -> Stored:
    """Stores the claim. Whether it replaces anything comes from the person's words alone."""
    used = quoted.used_for
    if used is None:
        known = repeated_fact(action.store, claim, project_id)
        said = Statement(claim, quoted.receipt.quote, quoted.receipt.announces_change)
        fact = learn(action, said, quoted.receipt, project_id)
        return Stored(fact, known is not None and known.authority >= Authority.PERSON)
    # These words are a receipt already. They can still be given a reason, or leave the inbox.
    explains = claim.kind is Kind.DECISION and used.kind not in NEEDS_THE_PERSON
    adds_reason = claim.rationale and not used.rationale
    adds = adds_reason or (claim.alternatives and not used.alternatives)
    if used.status is not Status.PROPOSED and not (used.in_force and explains and adds):
        return Stored(used, known=True)
    fuller = used if used.in_force else replace(used, confidence=claim.confidence)
    if explains:
        fuller = replace(
            fuller, kind=claim.kind, rationale=claim.rationale, alternatives=claim.alternatives
        )
    said = Statement(fuller, quoted.receipt.quote, quoted.receipt.announces_change)
    return Stored(learn(action, said, quoted.receipt, project_id))
