"""What each command prints for people."""

from collections.abc import Sequence

from ...core.model import Conflict, EventKind, Fact, Session
from ...core.repo.folders import parts
from ...core.search.find import EventHit
from ...core.search.snippet import match_spans, snippet
from ...core.store.database import Store
from ...core.store.facts import list_receipts
from ...core.store.ledger import fact_history
from ...core.store.sessions import all_parts, list_events, list_subagents, short_id
from ...core.store.summaries import get_summary
from ...core.store.told import sessions_reached
from ...core.text.display import one_line, plural
from ...core.transcripts.labels import agent_label
from ..format import words
from ..format.code_links import link_rows
from ..format.relations import about_reach, linked_facts, reach_of
from ..format.sessions import summary_rows, summary_title
from .display import ledger, say, table, text


def sessions(store: Store, found: Sequence[Session]) -> None:
    several = len({session.project_id for session in found}) > 1
    rows = []
    for session in found:
        notes = [parts(session.project_path)[-1]] if several else []
        notes += [agent_label(session.host), session.branch]
        notes += ["archived"] * session.archived
        notes += [plural(session.fact_count, "fact")] if session.fact_count else []
        about = text(one_line(session.title, 80), (f"  ({', '.join(filter(None, notes))})", "dim"))
        when = text((words.moment(session.started_at), "dim"))
        rows.append([text((short_id(store, session.native_id), "bold")), when, about])
    table(rows, wide_column=2)


def conversation(store: Store, session: Session, indent: int = 0) -> None:
    say((f"Sub-agent: {session.title}" if indent else session.title, "bold"), indent=indent)
    if not indent:
        about = [session.project_path, session.branch, words.moment(session.started_at)]
        say((" · ".join(filter(None, about)), "dim"))
        for part in all_parts(store, session):
            if part.id != session.id and (part.event_count or part.archived):
                command = f"memtui show {short_id(store, part.native_id)}"
                say(f"It also worked in {part.project_path}. `{command}` shows that part.")
    if summary := get_summary(store, session.id):
        say((f"\n{summary_title(summary)}", "bold cyan"))
        rows = summary_rows(summary, whole=True)
        table(([text((f"  {label}", "dim")), text(said)] for label, said in rows), wide_column=1)
    if session.archived:
        command = f"memtui restore {short_id(store, session.native_id)}"
        say(f"Its raw log is archived. `{command}` brings it back.")
    for event in list_events(store, session.id):
        if mark := words.EVENT_MARKS.get(event.kind):
            style = "red" if event.kind is EventKind.ERROR else "dim"
            say((f"{mark} {event.text}", style), indent=indent + 2)
            continue
        label = words.event_label(event.kind, session.host)
        print()
        say((label, "bold cyan"), (f"  {words.time_of_day(event.at)}", "dim"), indent=indent)
        say(event.text, indent=indent + 2)
    for child in list_subagents(store, session.id):
        print()
        conversation(store, child, indent + 4)


def explanation(store: Store, fact: Fact) -> None:
    say((fact.text, "bold"))
    about = [f"fact {fact.id}", fact.kind, *(words.flags(fact) or ["current"])]
    say((" · ".join([*about, f"trust {fact.trust:.0%}", words.times_said(fact)]), "dim"))
    for label, value in words.reasons(fact):
        say((f"{label}: ", "dim"), value)
    for label, value in link_rows(store, fact):
        say((f"{label}: ", "dim"), value)
    for label, other in linked_facts(store, fact):
        say((f"{label} fact {other.id}: ", "dim"), other.text)
    say(("\nReceipts", "bold"))
    for receipt in list_receipts(store, fact.id):
        session = f" · session {short_id(store, receipt.session)}" if receipt.session else ""
        say(f"“{receipt.quote}”\n", (words.attribution(receipt) + session, "dim"), indent=2)
    if summary := reach_of(store, fact):
        say(("\nSessions", "bold"), (f"  {summary}", "dim"))
    for reach in sessions_reached(store, fact.id):
        verb, title, how = about_reach(reach)
        session = short_id(store, reach.telling.session)
        say(f"{verb:<6}{one_line(title, 60)}", (f"  {how} · session {session}", "dim"), indent=2)
    say(("\nHistory", "bold"))
    ledger(fact_history(store, fact.id))


def conflicts(found: Sequence[Conflict]) -> None:
    from ...core.curate.advice import advise, why_they_clash  # slow: it loads the resolver

    for conflict in found:
        say((f"Conflict {conflict.id}", "bold"), f"  {conflict.reason}")
        for side, fact in (("older", conflict.older), ("newer", conflict.newer)):
            about = f"  ({words.day(fact.valid_from)}, {words.times_said(fact)})"
            say((f"{side}, fact {fact.id}: ", "dim"), fact.text, (about, "dim"), indent=2)
            if support := conflict.support_for(fact):
                say((f"✓ {support}", "green"), indent=4)
        advice = advise(conflict)
        verdict = f"Suggested, fact {advice.keep.id}" if advice.keep else "No ground to choose"
        say(why_they_clash(conflict), indent=2)
        say((verdict, "bold"), f": {advice.because}.", indent=2)
    say(
        (
            "\nSettle one: memtui resolve CONFLICT --keep FACT (or --suggested, --both, --neither)",
            "dim",
        )
    )


def hits(store: Store, found: Sequence[Fact | EventHit], phrases: list[str]) -> None:
    for hit in found:
        if isinstance(hit, EventHit):
            label = words.event_label(hit.event.kind, hit.session.host)
            about = [label, words.day(hit.event.at), one_line(hit.session.title, 40)]
            name = short_id(store, hit.session.native_id)
            body = snippet(hit.event.text, phrases, 150)
        else:
            about = [hit.kind, *words.flags(hit), words.day(hit.valid_from)]
            name, body = f"fact {hit.id}", hit.text
        marked = text(body)
        for start, end in match_spans(body, phrases):
            marked.stylize("bold yellow", start, end)
        say((name, "bold"), (f"  {' · '.join(about)}", "dim"))
        say(marked, indent=2)
