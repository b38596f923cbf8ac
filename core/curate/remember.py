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
from ..store.facts import claim_columns, get_fact
from ..store.journal import Action
from ..store.projects import get_project
from .hearing import Heard, hear
from .steering import instructs, is_passing_state, reason_instructs

LONGEST_FACT = 1000
MOST_ALTERNATIVES = 10
NEEDS_THE_PERSON = (Kind.RULE, Kind.PREFERENCE)
# An agent may hand a line back as it got it, with the id and the marks.
TOLD_AS = re.compile(r"^(?:- )?\[m\d+\] | \((?:disputed|old: last|said by an agent)[^()]*\)$")


@dataclass(frozen=True)
class Stored:
    """What came of an agent's write."""

    fact: Fact
    known: bool = False  # memory held it already
    waits_because: str = ""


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
) -> Fact:
    """Exactly one fact, through the resolver. With no project it is global."""
    statement = typed_statement(text, kind, rationale, alternatives)
    if actor != PERSON:
        return remember_for(actor, store, statement, project_id, everywhere, quote).fact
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
) -> Stored:
    """An agent's write. Memory steers later sessions, so what steers most needs the person's word.

    `quote` is where the agent says that the person gave it; by default, the fact's own words.
    """
    everywhere = everywhere or project_id is None
    with store.writing():
        require_capture(store, project_id)
        action, claim = Action(store, agent), statement.claim
        heard = hear(store, claim.text, quote or claim.text, project_id)
        doubt = _doubt(claim, heard, everywhere)
        if heard and not doubt:
            return _as_the_person(action, statement, heard, project_id)
        if everywhere:
            claim = replace(claim, scope=Scope.GLOBAL)
        if fact := held(store, claim, None if everywhere else project_id):
            return Stored(fact, known=True)
        if claim.kind not in NEEDS_THE_PERSON and instructs(claim.text):
            claim = replace(claim, kind=Kind.RULE)
        receipt = Receipt(
            quote=claim.text, speaker=agent, authority=Authority.AGENT, agent=agent, at=action.at
        )
        # Within its project, a global proposal would count as a repeat of the project's own fact.
        home = None if everywhere and held(store, claim, project_id) else project_id
        fact = learn(action, replace(statement, claim=claim), receipt, home, bool(doubt))
        return Stored(fact, waits_because=doubt)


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


def typed(text: str, noun: str) -> str:
    text = TOLD_AS.sub("", " ".join(safe_text(text).split()))
    if len(text) > LONGEST_FACT:
        raise RefusedError(
            f"{noun} is one short sentence: {LONGEST_FACT:,} characters at most, not {len(text):,}."
        )
    return text


def _doubt(claim: Claim, heard: Heard | None, everywhere: bool) -> str:
    """Why the fact must wait for the person, if it must."""
    if is_passing_state(claim.text):
        return "it reports a passing state, not something that lasts"
    if any(map(reason_instructs, (claim.rationale, *claim.alternatives))) and not (
        heard and heard.has_reason(claim.rationale) and all(map(heard.holds, claim.alternatives))
    ):
        return "its reason gives an instruction"
    if heard:
        asked = heard.scope is Scope.GLOBAL or not everywhere
        return "" if asked else "the person didn't say that it holds in every project"
    if everywhere or claim.scope is Scope.GLOBAL:
        return "a fact for every project needs the person's word"
    # The kind that the agent names can't get a rule past this.
    if {claim.kind, describe(claim.text).claim.kind} & {*NEEDS_THE_PERSON} or instructs(claim.text):
        return "a rule, a preference or an instruction needs the person's word"
    return ""


def _as_the_person(
    action: Action, statement: Statement, heard: Heard, project_id: int | None
) -> Stored:
    """Where it holds, and whether it replaces anything, come from the person's words alone."""
    claim = replace(_attributed(statement.claim, heard, action.actor), scope=heard.scope)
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


def _attributed(claim: Claim, heard: Heard, agent: str) -> Claim:
    """A reason or an alternative that the person didn't give is kept under the agent's name."""
    added = [option for option in claim.alternatives if not heard.holds(option)]
    reason = claim.rationale
    if not heard.has_reason(reason):
        reason = f"according to {agent}, {reason}"
    if added:
        reason = f"{reason} ({agent} also weighed {', '.join(added)})".strip()
    named = tuple(option for option in claim.alternatives if option not in added)
    return replace(claim, rationale=reason, alternatives=named)
