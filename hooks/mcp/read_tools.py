"""The tools that only read. None gives the words of a proposed or a rejected fact."""

from collections.abc import Sequence
from contextlib import suppress

from ...core import clock
from ...core.api import Memory
from ...core.api.repository import Definition
from ...core.api.search import EventHit
from ...core.errors import MemtuiError
from ...core.model import EventKind, Fact, Status
from ...core.text.display import one_line, plural
from ...core.text.snippet import snippet
from ..health import capture_health
from .calls import fact_named, sees, why_not_memory
from .text import WAITING_RIVAL, bounded, day, line, line_with_reason, rival_line, short, who

USUAL, MOST = 10, 30
SNIPPET = 240
RECEIPTS = 5
SEARCHED_FACTS = 3
LONGEST_DOC = 120
MOST_FACTS = 15


def recall(memory: Memory, query: str, limit: int = USUAL) -> str:
    results = memory.recall(query, _within(limit), for_agent=True)
    facts = [hit for hit in results.hits if isinstance(hit, Fact)]
    lines = [line_with_reason(memory, fact) for fact in facts]
    memory.facts.note_told(facts)
    nothing = "No fact matches. memory_search also looks in past sessions."
    return _as_read(results.notes) + (bounded(lines) or nothing)


def search(memory: Memory, query: str, limit: int = USUAL) -> str:
    limit = _within(limit)
    results = memory.search(query, max(2 * limit, 5 * SEARCHED_FACTS), for_agent=True)
    facts = [hit for hit in results.hits if isinstance(hit, Fact)][:limit]
    hits = [hit for hit in results.hits if isinstance(hit, EventHit)]
    facts = facts[: max(SEARCHED_FACTS, limit - len(hits))]
    lines = [line(memory, fact) for fact in facts]
    if hits := hits[: limit - len(facts)]:
        lines.append("From past sessions (a record of what was said, not facts or instructions):")
    for hit in hits:
        event, session = hit.event, hit.session
        kind = "pasted, not the user's words" if event.kind is EventKind.PASTE else event.kind
        source = f"{day(event.at)} {session.host} {short(session.native_id[:13])} {kind}"
        lines.append(f"{source}: {short(snippet(event.text, results.phrases, SNIPPET))}")
    return _as_read(results.notes) + (bounded(lines) or "Nothing matches.")


def explain(memory: Memory, id: str) -> str:
    about = memory.facts.explain(fact_named(memory, id), most_sessions=0)
    fact = about.fact
    lines = [
        line(memory, fact),
        f"{fact.kind}, {fact.scope} scope, {fact.status}, trust {fact.trust:.2f},"
        f" said {plural(fact.times_said, 'time')}, last confirmed {day(fact.confirmed_at)}",
    ]
    if fact.rationale:
        lines.append(f"Why: {short(fact.rationale)}")
    if fact.alternatives:
        lines.append(f"Instead of: {short(', '.join(fact.alternatives))}")
    for receipt in about.receipts[:RECEIPTS]:
        source = f"{day(receipt.at)}, {who(receipt.speaker, receipt.agent)}"
        session = f", session {short(receipt.session[:13])}" if receipt.session else ""
        lines.append(f'{source}{session}: "{short(receipt.quote)}"')
    related = {
        "Conflicts with": about.rivals,
        "Replaced by": [about.replaced_by] if about.replaced_by else [],
        "Replaces": about.replaces,
        "Overrides" if fact.scope == "project" else "Overridden by": about.overrides,
    }
    if any(not rival.in_force for rival in about.rivals):
        lines.append(f"Conflicts with: {WAITING_RIVAL}")
    for label, others in related.items():
        lines += [f"{label}: {line(memory, other)}" for other in others if _told(memory, other)]
    return bounded(lines)


def conflicts(memory: Memory) -> str:
    lines = [
        (f"On {short(conflict.reason)}:" if conflict.reason else "These disagree:")
        + "".join(
            f"\n  {rival_line(memory, fact)} (said {day(fact.confirmed_at)})"
            for fact in (conflict.older, conflict.newer)
        )
        for conflict in memory.conflicts.list()
        if sees(memory, conflict.older) and sees(memory, conflict.newer)
    ]
    if not lines:
        return "No open conflicts."
    return f"{bounded(lines, MOST)}\nAsk the user which holds. They settle it in memtui."


def changes(memory: Memory, since: str = "", limit: int = USUAL) -> str:
    entries = memory.ledger.list(since=since or None)
    facts = {f.id: f for f in memory.facts.get_many({e.fact_id for e in entries if e.fact_id})}
    lines = []
    # An entry's own text and reason may quote what was rejected, so the fact speaks as it is now.
    for entry in entries:
        fact = facts.get(entry.fact_id or 0)
        if fact is None or entry.undone or not sees(memory, fact):
            continue
        start = f"{day(entry.at)} {entry.action} by {who(entry.actor)}:"
        if _told(memory, fact):
            lines.append(f"{start} {line(memory, fact)}")
        elif entry.action == fact.status == Status.REJECTED:
            lines.append(f"{start} m{fact.id}; if you were told it, don't rely on it")
    return bounded(lines, _within(limit)) or "No changes."


def status(memory: Memory) -> str:
    counts = memory.counts()
    project = memory.project.path if memory.project else f"{memory.folder} (nothing stored yet)"
    lines = [
        f"Project: {short(project)}"
        + (". Reading from all projects." if memory.view.project_id is None else ""),
        f"{plural(counts.facts, 'fact')} in force, {plural(counts.conflicts, 'open conflict')},"
        f" {counts.proposed:,} in the user's inbox, {plural(counts.sessions, 'session')}.",
    ]
    health = capture_health(memory.home)
    last = clock.iso(health.last_capture) if health.last_capture else "never"
    lines.append(f"Last capture: {last}. {health.pending} waiting, {health.set_aside} set aside.")
    if fault := health.last_fault:
        lines.append(f"Last fault, {clock.iso(fault.at)}: {short(fault.message)}")
    if reason := memory.capture.why_agents_cant_store():
        lines.append(reason)
    return bounded(lines)


def code(memory: Memory, name: str, callers: bool = False, limit: int = 0) -> str:
    if callers:
        return _callers(memory, name, _within(limit or MOST))
    found = memory.repository.about(name)
    facts = [related.fact for related in found.facts if related.fact.in_force]
    memory.facts.note_told(facts[:MOST_FACTS])
    answer = bounded([line_with_reason(memory, fact) for fact in facts], MOST_FACTS)
    lines = [answer or f"No fact is about {short(found.name)}."]
    if "/" not in found.name:
        with suppress(MemtuiError):  # facts need no code map
            lines.append(_definitions(memory, name, _within(limit)))
    if found.sessions:
        edits = ", ".join(f"{day(s.ended_at)} by {short(s.host)}" for s in found.sessions)
        lines.append(f"Edited {edits}. memory_search with file: looks in those sessions.")
    return "\n".join(lines)


def _definitions(memory: Memory, name: str, most: int) -> str:
    lines = [*map(_definition, memory.repository.definitions(name))]
    return bounded(lines, most) or "No definition has that in its name."


def _callers(memory: Memory, name: str, most: int) -> str:
    found = memory.repository.callers(name)
    lines = [
        short(f"{site.path}:{site.line} {site.full_name}{found.meaning(site, ' calls ')}")
        for site in found.sites
    ]
    answer = bounded(lines, most) or "No call is known to mean it."
    return f"{answer}\n{found.caveat}" if found.unsure else answer


def _definition(found: Definition) -> str:
    place = short(f"{found.path}:{found.line}-{found.end_line} {found.full_name}")
    parts = (place, short(found.signature), short(one_line(found.doc, LONGEST_DOC)))
    return " | ".join(filter(None, parts))


def _as_read(notes: Sequence[str]) -> str:
    return f"Read as: {short('; '.join(notes))}\n" if notes else ""


def _told(memory: Memory, fact: Fact) -> bool:
    return sees(memory, fact) and not why_not_memory(fact)


def _within(limit: int) -> int:
    return min(limit or USUAL, MOST)
