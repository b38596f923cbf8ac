"""The tools that write, and what they tell the agent about the outcome."""

import time
from collections.abc import Sequence

from ...core.curate import facts
from ...core.curate.quote_check import hear
from ...core.curate.remember import Stored, held, remember_for, require_capture, typed_statement
from ...core.model import Authority, Kind, Scope, Statement, Status
from ...core.store.facts import conflicts_of, replaced_facts
from ...core.store.project_identity import ensure_project
from ..health import capture_health
from .calls import Call
from .text import bounded, line, short

CAPTURE_WAIT_SECONDS = 3.0


def remember(
    call: Call, text: str, kind: str = "", quote: str = "", everywhere: bool = False
) -> str:
    return _store(call, typed_statement(text, Kind(kind) if kind else None), quote, everywhere)


def decide(
    call: Call, what: str, why: str = "", alternatives: Sequence[str] = (), quote: str = ""
) -> str:
    return _store(call, typed_statement(what, Kind.DECISION, why, alternatives), quote)


def promote(call: Call, id: str) -> str:
    store = call.store
    with store.writing():
        _admit(call)
        fact = call.fact(id)
        if fact.in_force and (known := held(store, fact, None)):
            return _outcome(call, Stored(known, known=True))
        (proposal,) = facts.promote(store, [fact], call.caller.agent, call.caller.session)
    return _outcome(call, Stored(proposal, waits_because="only the user can make a fact global"))


def _store(call: Call, statement: Statement, quote: str, everywhere: bool = False) -> str:
    store, agent, session = call.store, call.caller.agent, call.caller.session
    if quote:
        _await_prompt(call, statement.claim.text, quote)
    with store.writing():
        project_id = _admit(call)
    stored = remember_for(agent, store, statement, project_id, everywhere, quote, session)
    outcome = _outcome(call, stored)
    if stored.left_out:
        outcome += (
            "\nA reason or an alternative that the user didn't give was left out of the fact."
            " They can see it in the fact's history."
        )
    if quote and not stored.known and stored.fact.authority < Authority.PERSON:
        outcome += (
            "\nThe quote didn't count as the user's word. It must be in a prompt of theirs that"
            " has been captured, and the fact must say the same, no more and no less."
        )
    return outcome


def _await_prompt(call: Call, text: str, quote: str) -> None:
    """The quoted prompt may be on its way in. Wait without the lock, which the worker needs."""
    deadline = time.monotonic() + CAPTURE_WAIT_SECONDS
    while capture_health(call.store.home).pending and time.monotonic() < deadline:
        if call.project and hear(call.store, text, quote, call.project.id):
            return
        time.sleep(0.1)


def _admit(call: Call) -> int:
    """The project to write to. Inside a transaction, so a refusal leaves no trace."""
    project_id = ensure_project(call.store, call.folder).id
    require_capture(call.store, project_id, call.folder, call.caller.session)
    return project_id


def _outcome(call: Call, stored: Stored) -> str:
    fact = stored.fact
    if fact.status is Status.REJECTED:
        return "Not stored: the user has rejected this before."
    if fact.status is Status.PROPOSED:
        state = "already waits" if stored.known else "waits"
        reason = f", because {stored.waits_because}" if stored.waits_because else ""
        return f"Not in memory yet: m{fact.id} {state} in the user's memtui inbox{reason}."
    if fact.status is Status.SUPERSEDED:
        return f"Not stored, as something later replaced it: {line(call, fact)}"
    verb = "Already known" if stored.known else "Stored"
    where = " for all projects" if fact.scope is Scope.GLOBAL else ""
    voice = ", on the user's word" if fact.authority >= Authority.PERSON else ""
    lines = [f"{verb}{where}{voice}: {line(call, fact)}"]
    if stored.confirmed_by:
        lines.append(f"Confirmed: {short(stored.confirmed_by)}")
    if not stored.known:
        lines += [f"Replaces: {line(call, old)}" for old in replaced_facts(call.store, fact.id)]
    for conflict in conflicts_of(call.store, fact.id):
        other = conflict.rival_of(fact)
        lines.append(f"Conflicts with: {line(call, other)}")
    return bounded(lines)
