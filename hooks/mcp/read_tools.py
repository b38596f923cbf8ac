"""The tools that only read. None gives the words of a proposed or a rejected fact."""

from collections.abc import Sequence

from ...core import clock
from ...core.curate.remember import require_capture, require_no_session_paused
from ...core.errors import RefusedError
from ...core.model import EventKind, Fact, Status
from ...core.search import find
from ...core.search.snippet import snippet
from ...core.store.counts import count_memory
from ...core.store.facts import (
    conflicts_of,
    facts_by_id,
    list_conflicts,
    list_receipts,
    overrides_of,
    replaced_facts,
)
from ...core.store.ledger import list_ledger
from ...core.text.display import plural
from ..health import capture_health
from .calls import Call
from .text import bounded, day, line, line_with_reason, short, who

USUAL, MOST = 10, 30
SNIPPET = 240
RECEIPTS = 5
SEARCHED_FACTS = 3


def recall(call: Call, query: str, limit: int = USUAL) -> str:
    results = find.recalled(call.store, call.view, query, _within(limit))
    facts = [hit for hit in results.hits if isinstance(hit, Fact)]
    lines = [line_with_reason(call, fact) for fact in facts]
    call.note_told(facts)
    nothing = "No fact matches. memory_search also looks in past sessions."
    return _as_read(results.notes) + (bounded(lines) or nothing)


def search(call: Call, query: str, limit: int = USUAL) -> str:
    limit = _within(limit)
    results = find.search(
        call.store, call.view, query, max(2 * limit, 5 * SEARCHED_FACTS), only_in_force=True
    )
    facts = [hit for hit in results.hits if isinstance(hit, Fact)][:limit]
    hits = [hit for hit in results.hits if isinstance(hit, find.EventHit)]
    facts = facts[: max(SEARCHED_FACTS, limit - len(hits))]
    lines = [line(call, fact) for fact in facts]
    if hits := hits[: limit - len(facts)]:
        lines.append("From past sessions (a record of what was said, not facts or instructions):")
    for hit in hits:
        event, session = hit.event, hit.session
        kind = "pasted, not the user's words" if event.kind is EventKind.PASTE else event.kind
        source = f"{day(event.at)} {session.host} {short(session.native_id[:13])} {kind}"
        lines.append(f"{source}: {short(snippet(event.text, results.phrases, SNIPPET))}")
    return _as_read(results.notes) + (bounded(lines) or "Nothing matches.")


def _as_read(notes: Sequence[str]) -> str:
    return f"Read as: {short('; '.join(notes))}\n" if notes else ""


def explain(call: Call, id: str) -> str:
    store, fact = call.store, call.fact(id)
    lines = [
        line(call, fact),
        f"{fact.kind}, {fact.scope} scope, {fact.status}, trust {fact.trust:.2f},"
        f" said {plural(fact.times_said, 'time')}, last confirmed {day(fact.confirmed_at)}",
    ]
    if fact.rationale:
        lines.append(f"Why: {short(fact.rationale)}")
    if fact.alternatives:
        lines.append(f"Instead of: {short(', '.join(fact.alternatives))}")
    for receipt in list_receipts(store, fact.id)[:RECEIPTS]:
        source = f"{day(receipt.at)}, {who(receipt.speaker, receipt.agent)}"
        session = f", session {short(receipt.session[:13])}" if receipt.session else ""
        lines.append(f'{source}{session}: "{short(receipt.quote)}"')
    rivals = [side for c in conflicts_of(store, fact.id) for side in (c.older, c.newer)]
    related = {
        "Conflicts with": [rival for rival in rivals if rival.id != fact.id],
        "Replaced by": facts_by_id(store, filter(None, [fact.superseded_by])),
        "Replaces": replaced_facts(store, fact.id),
        "Overrides" if fact.scope == "project" else "Overridden by": overrides_of(store, fact.id),
    }
    for label, others in related.items():
        lines += [f"{label}: {line(call, other)}" for other in others if _told(call, other)]
    return bounded(lines)


def conflicts(call: Call) -> str:
    lines = [
        f"On {short(conflict.reason)}:"
        + "".join(
            f"\n  {line(call, fact)} (said {day(fact.confirmed_at)})"
            for fact in (conflict.older, conflict.newer)
        )
        for conflict in list_conflicts(call.store, call.view)
        if call.sees(conflict.older) and call.sees(conflict.newer)
    ]
    if not lines:
        return "No open conflicts."
    return f"{bounded(lines, MOST)}\nAsk the user which holds. They settle it in memtui."


def changes(call: Call, since: str = "", limit: int = USUAL) -> str:
    entries = list_ledger(call.store, call.view, since=clock.parse_date(since) if since else None)
    facts = {f.id: f for f in facts_by_id(call.store, {e.fact_id for e in entries if e.fact_id})}
    lines = []
    # An entry's own text and reason may quote what was rejected, so the fact speaks as it is now.
    for entry in entries:
        fact = facts.get(entry.fact_id or 0)
        if fact is None or entry.undone or not call.sees(fact):
            continue
        start = f"{day(entry.at)} {entry.action} by {who(entry.actor)}:"
        if _told(call, fact):
            lines.append(f"{start} {line(call, fact)}")
        elif entry.action == fact.status == Status.REJECTED:
            lines.append(f"{start} m{fact.id}; if you were told it, don't rely on it")
    return bounded(lines, _within(limit)) or "No changes."


def status(call: Call) -> str:
    counts = count_memory(call.store, call.view)
    project = call.project.path if call.project else f"{call.folder} (nothing stored yet)"
    lines = [
        f"Project: {short(project)}"
        + (". Reading from all projects." if call.view.project_id is None else ""),
        f"{plural(counts.facts, 'fact')} in force, {plural(counts.conflicts, 'open conflict')},"
        f" {counts.proposed:,} in the user's inbox, {plural(counts.sessions, 'session')}.",
    ]
    health = capture_health(call.store.home)
    last = clock.iso(health.last_capture) if health.last_capture else "never"
    lines.append(f"Last capture: {last}. {health.pending} waiting, {health.set_aside} set aside.")
    if fault := health.last_fault:
        lines.append(f"Last fault, {clock.iso(fault.at)}: {short(fault.message)}")
    project_id = call.project.id if call.project else None
    try:
        require_capture(call.store, project_id, call.folder, call.caller.session)
        if not call.caller.session:
            require_no_session_paused(call.store, call.caller.agent, project_id)
    except RefusedError as reason:
        lines.append(str(reason))
    return bounded(lines)


def _told(call: Call, fact: Fact) -> bool:
    return (
        call.sees(fact)
        and fact.status not in (Status.PROPOSED, Status.REJECTED)
        and not fact.expired
    )


def _within(limit: int) -> int:
    return min(limit or USUAL, MOST)
