"""The tools that write, and what they tell the agent about the outcome."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...core.api import Memory
from ...core.model import Authority, Kind, Scope, Status
from ..health import capture_health
from .calls import fact_named
from .text import bounded, line, rival_line, short

if TYPE_CHECKING:
    from ...core.api.facts import Stored

CAPTURE_WAIT_SECONDS = 3.0


def remember(
    memory: Memory, text: str, kind: str = "", quote: str = "", everywhere: bool = False
) -> str:
    _await_prompt(memory, text, quote)
    stored = memory.facts.suggest(text, kind=kind, everywhere=everywhere, quote=quote)
    return _outcome(memory, stored) + _caveats(stored, quote)


def decide(
    memory: Memory, what: str, why: str = "", alternatives: Sequence[str] = (), quote: str = ""
) -> str:
    _await_prompt(memory, what, quote)
    stored = memory.facts.suggest(
        what, kind=Kind.DECISION, quote=quote, reason=why, alternatives=alternatives
    )
    return _outcome(memory, stored) + _caveats(stored, quote)


def promote(memory: Memory, id: str) -> str:
    return _outcome(memory, memory.facts.suggest_everywhere(fact_named(memory, id)))


def _caveats(stored: Stored, quote: str) -> str:
    outcome = ""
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


def _await_prompt(memory: Memory, text: str, quote: str) -> None:
    """Waits a little for a quoted prompt that is still being captured. It holds no lock."""
    deadline = time.monotonic() + CAPTURE_WAIT_SECONDS
    while quote and capture_health(memory.home).pending and time.monotonic() < deadline:
        if memory.facts.was_said(text, quote):
            return
        time.sleep(0.1)


def _outcome(memory: Memory, stored: Stored) -> str:
    fact = stored.fact
    if fact.status is Status.REJECTED:
        return "Not stored: the user has rejected this before."
    if fact.status is Status.PROPOSED:
        state = "already waits" if stored.known else "waits"
        reason = f", because {stored.waits_because}" if stored.waits_because else ""
        return f"Not in memory yet: m{fact.id} {state} in the user's memtui inbox{reason}."
    if fact.status is Status.SUPERSEDED:
        return f"Not stored, as something later replaced it: {line(memory, fact)}"
    verb = "Already known" if stored.known else "Stored"
    where = " for all projects" if fact.scope is Scope.GLOBAL else ""
    voice = ", on the user's word" if fact.authority >= Authority.PERSON else ""
    lines = [f"{verb}{where}{voice}: {line(memory, fact)}"]
    if stored.confirmed_by:
        lines.append(f"Confirmed: {short(stored.confirmed_by)}")
    about = memory.facts.explain(fact, most_sessions=0)
    if not stored.known:
        lines += [f"Replaces: {line(memory, old)}" for old in about.replaces]
    lines += [f"Conflicts with: {rival_line(memory, other)}" for other in about.rivals]
    return bounded(lines)
