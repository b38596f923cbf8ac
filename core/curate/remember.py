"""Storing a fact on purpose, as the person or as an agent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .. import clock
from ..capture.clean import safe_text
from ..distill import describe
from ..errors import RefusedError
from ..model import PERSON, Authority, Claim, Fact, Kind, Receipt, Scope, Statement, Status
from ..resolve.resolver import find_twin, learn
from ..store.database import Store
from ..store.facts import claim_columns, get_fact, select_facts
from ..store.journal import Action
from ..store.ledger import fact_history
from ..store.projects import get_project
from ..text.terms import words
from .agent_guard import is_passing_state
from .evidence import evidence_for
from .quote_check import Heard, hear

LONGEST_FACT = 1000
MOST_ALTERNATIVES = 10
WORDS_LOOKED_FOR = 2  # to find the prompt behind a fact that comes with no quote
NEEDS_THE_PERSON = (Kind.RULE, Kind.PREFERENCE)
# An agent may hand a line back as it got it, with the id and the marks.
TOLD_AS = re.compile(r"^(?:- )?\[m\d+\] | \((?:disputed|old: last|said by an agent)[^()]*\)$")
# Not from a transcript or an import, and the person has done nothing to it.
AGENTS_WORD_ALONE = f"""status IN ('current', 'disputed') AND authority = {Authority.AGENT:d}
    AND NOT pinned
    AND NOT EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id
        AND (event_id IS NOT NULL OR source != '' OR speaker IS NOT agent))
    AND NOT EXISTS (SELECT 1 FROM ledger WHERE fact_id = f.id AND actor = '{PERSON}')
    AND NOT EXISTS (SELECT 1 FROM conflicts WHERE f.id IN (fact_a, fact_b) AND state = 'both')"""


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
    """A fact as someone typed it, minus its secrets."""
    if not (text := typed(text, "A fact")):
        raise RefusedError("A fact needs some text.")
    statement = describe(text)
    claim = statement.claim
    options = (*claim.alternatives, *(typed(option, "An alternative") for option in alternatives))
    claim = replace(
        claim,
        kind=kind or claim.kind,
        rationale=typed(rationale, "A reason") or claim.rationale,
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
    """Exactly one fact, through the resolver. With no project it is global."""
    statement = typed_statement(text, kind, rationale, alternatives)
    if actor != PERSON:
        return remember_for(actor, store, statement, project_id, everywhere, quote, session).fact
    if everywhere or project_id is None:
        statement = replace(statement, claim=replace(statement.claim, scope=Scope.GLOBAL))
    with store.writing():
        action = Action(store)
        receipt = Receipt(
            quote=statement.claim.text, speaker=PERSON, authority=Authority.CURATED, at=action.at
        )
        fact = learn(action, statement, receipt, project_id)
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
    """An agent's write. It waits, unless the person said it or there is evidence for all of it.

    `quote` is where the agent says that the person gave it. `session` is the agent's own id for
    its session, if it names one.
    """
    claim = statement.claim
    everywhere = everywhere or project_id is None
    heard = _heard(store, claim.text, quote, project_id)
    now = store.now()
    evidence = "" if heard or project_id is None else evidence_for(store, claim, project_id, now)
    doubt = _doubt(claim, heard, evidence, everywhere)
    with store.writing():
        require_capture(store, project_id, session=session)
        if not session:
            require_no_session_paused(store, agent, project_id, heard.receipt.at if heard else 0)
        action = Action(store, agent)
        if heard and not doubt:
            return _as_the_person(action, claim, heard, project_id)
        if everywhere:
            claim = replace(claim, scope=Scope.GLOBAL)
        elif evidence and claim.kind in NEEDS_THE_PERSON:  # evidence shows only how things are
            claim = replace(claim, kind=Kind.CONVENTION)
        if fact := held(store, claim, None if everywhere else project_id):
            return Stored(fact, known=True)
        query = "SELECT max(id) FROM sessions WHERE native_id = ? AND subagent = ''"
        receipt = Receipt(
            quote=claim.text,
            speaker=agent,
            authority=Authority.AGENT,
            agent=agent,
            at=action.at,
            session_id=store.db.execute(query, (session,)).fetchone()[0],
        )
        # Within its project, a global proposal would count as a repeat of the project's own fact.
        home = None if everywhere and held(store, claim, project_id) else project_id
        fact = learn(action, replace(statement, claim=claim), receipt, home, bool(doubt))
        return Stored(fact, waits_because=doubt, confirmed_by="" if doubt else safe_text(evidence))


def unconfirmed_facts(store: Store) -> list[Fact]:
    """Those in force on an agent's word alone, which would wait if it stored them now."""
    return [
        fact
        for fact in select_facts(store, AGENTS_WORD_ALONE)
        if fact.project_id is None
        or not (
            evidence_for(store, fact, fact.project_id, fact.valid_from)
            or _heard(store, fact.text, "", fact.project_id)
        )
    ]


def held(store: Store, claim: Claim, project_id: int | None) -> Fact | None:
    """The fact that an agent would only be repeating, in a project or (None) among global ones."""
    now = Receipt(quote="", speaker="", authority=Authority.AGENT, at=clock.now())
    return find_twin(store, claim, now, project_id)


def require_capture(
    store: Store, project_id: int | None, folder: str = "", session: str = ""
) -> None:
    """What is kept from capture must not reach memory by way of an agent instead."""
    settings = store.config.general
    if root := get_project(store, project_id).path if project_id else folder:
        settings = store.config.for_folder(folder or root, root)
    if not settings.sync:
        raise RefusedError("Capture is off here (sync = false), so agents store nothing.")
    pause = store.db.execute(
        """SELECT project_id, session FROM pauses WHERE ended_at IS NULL
            AND (project_id IS NULL OR project_id = ?) AND (session IS NULL OR session = ?)""",
        (project_id, session),
    ).fetchone()
    if pause:
        where = "this session" if pause[1] else "this project" if pause[0] else "everything"
        raise RefusedError(f"Capture is paused for {where}, so agents store nothing.")


def require_no_session_paused(
    store: Store, agent: str, project_id: int | None, heard_at: float = 0
) -> None:
    """For an agent that doesn't name its session, which could be any of its paused ones here.

    A prompt that was captured at `heard_at` comes from none that was paused by then.
    """
    paused = store.db.execute(
        """SELECT p.session FROM pauses p
        LEFT JOIN sessions s ON s.native_id = p.session AND s.subagent = ''
        WHERE p.session IS NOT NULL AND p.ended_at IS NULL AND NOT automatic AND began_at > :heard
            AND (s.id IS NULL OR s.host = :agent AND coalesce(s.project_id = :project, 1))""",
        {"agent": agent, "project": project_id, "heard": heard_at},
    ).fetchone()
    if paused:
        raise RefusedError(
            f"Capture is paused for session {paused[0]}, which may be this one, so agents store"
            f" nothing. The user can end that with `memtui unpause --session {paused[0]}`."
        )


def typed(text: str, noun: str) -> str:
    text = TOLD_AS.sub("", " ".join(safe_text(text).split()))
    if len(text) > LONGEST_FACT:
        raise RefusedError(
            f"{noun} is one short sentence: {LONGEST_FACT:,} characters at most, not {len(text):,}."
        )
    return text


def _heard(store: Store, text: str, quote: str, project_id: int | None) -> Heard | None:
    """With no quote, the prompts that hold the fact, or one of its longest words, are tried."""
    longest = sorted(dict.fromkeys(words(text)), key=len, reverse=True)[:WORDS_LOOKED_FOR]
    quotes = [quote] if quote else [text, *longest]
    return next(filter(None, (hear(store, text, said, project_id) for said in quotes)), None)


def _doubt(claim: Claim, heard: Heard | None, evidence: str, everywhere: bool) -> str:
    """Why the fact must wait for the person, if it must."""
    if not evidence and is_passing_state(claim.text):
        return "it reports a passing state, not something that lasts"
    if heard:
        asked = heard.scope is Scope.GLOBAL or not everywhere
        return "" if asked else "the user didn't say that it holds in every project"
    if everywhere or claim.scope is Scope.GLOBAL:
        return "a fact for every project needs the user's word"
    return "" if evidence else "the user didn't say it, and the repository doesn't show all of it"


def _as_the_person(action: Action, claim: Claim, heard: Heard, project_id: int | None) -> Stored:
    """What the agent added stays out of the fact. The person finds it in the fact's history."""
    has_reason = heard.has_reason(claim.rationale)
    theirs = replace(
        claim,
        scope=heard.scope,
        rationale=claim.rationale if has_reason else describe(claim.text).claim.rationale,
        alternatives=tuple(filter(heard.holds, claim.alternatives)),
    )
    stored = _learn_heard(action, theirs, heard, project_id)
    notes = [] if has_reason else [f"Reason, by {action.actor}: {claim.rationale}"]
    if added := [option for option in claim.alternatives if option not in theirs.alternatives]:
        notes.append(f"Also weighed by {action.actor}: {', '.join(added)}")
    if not (notes and stored.fact.in_force):
        return stored
    note = "; ".join(notes)
    if all(entry.rationale != note for entry in fact_history(action.store, stored.fact.id)):
        action.log("suggested", stored.fact, note)
    return replace(stored, left_out=True)


def _learn_heard(action: Action, claim: Claim, heard: Heard, project_id: int | None) -> Stored:
    """Whether it replaces anything comes from the person's words alone."""
    used = heard.used_for
    if used is None:
        known = held(action.store, claim, project_id)
        said = Statement(claim, heard.receipt.quote, heard.receipt.announces_change)
        fact = learn(action, said, heard.receipt, project_id)
        return Stored(fact, known is not None and known.authority >= Authority.PERSON)
    # These words are a receipt already. They can still be given a reason, or leave the inbox.
    explains = claim.kind is Kind.DECISION and used.kind not in NEEDS_THE_PERSON
    adds = (claim.rationale and not used.rationale) or (
        claim.alternatives and not used.alternatives
    )
    if used.status is not Status.PROPOSED and not (used.in_force and explains and adds):
        return Stored(used, known=True)
    fuller = used if used.in_force else replace(used, confidence=claim.confidence)
    if explains:
        fuller = replace(
            fuller, kind=claim.kind, rationale=claim.rationale, alternatives=claim.alternatives
        )
    said = Statement(fuller, heard.receipt.quote, heard.receipt.announces_change)
    return Stored(learn(action, said, heard.receipt, project_id))
