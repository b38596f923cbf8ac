"""Facts, sessions and the panes' other rows as Markdown, to paste into an issue or a chat."""

import re
from collections.abc import Iterator, Sequence

from ...core import clock
from ...core.agents import agent_label
from ...core.api import Memory
from ...core.api.sessions import Summary
from ...core.model import Conflict, Event, EventKind, Fact, LedgerEntry, Receipt, Session
from ...core.text.display import one_line, printable
from ...core.text.markdown import blocks, code_block
from . import words
from .sessions import summary_rows

MARKUP = re.compile(r"[\\`*_\[\]<>#|~&]")


def as_markdown(memory: Memory, item: object) -> str | None:
    """Returns a row of any pane as Markdown, or None if it has no such form.

    Dates are written out, since "today" won't stay true.
    """
    from ...core.api.repository import Related
    from ...core.api.review import Entry, Suggestion
    from ...core.api.search import EventHit
    from .brief import Row

    match item:
        case Fact():
            parts = _fact(memory, item)
        case Related() | Entry():
            parts = _fact(memory, item.fact)
        case Row(fact_id=int(fact_id)):
            parts = _facts(memory, memory.facts.get_many([fact_id]))
        case Suggestion(conflict=Conflict() as conflict) | (Conflict() as conflict):
            parts = [f"### Conflict {conflict.id}", conflict.reason]
            for label, side in (("Older", conflict.older), ("Newer", conflict.newer)):
                parts += [f"#### {label}", *_fact(memory, side)]
                if support := conflict.support_for(side):
                    parts.append(f"In the repository: {support}")
        case Suggestion():
            parts = [f"### {one_line(item.text)}", item.why, *_facts(memory, item.facts)]
        case LedgerEntry():
            who = words.who(item.actor, item.agent)
            about = [words.verb(item), who, clock.to_the_minute(item.at)]
            parts = [_headline(item.text, [*about, "undone"] if item.undone else about)]
            parts.append(_notes(words.entry_notes(item)))
        case EventHit(event=event, session=session):
            about = [words.event_label(event.kind, session.host), clock.to_the_minute(event.at)]
            parts = [_headline(session.title, about), _quoted(event.text)]
        case _:
            return None
    return printable("\n\n".join(filter(None, parts))) or None


def _facts(memory: Memory, facts: Sequence[Fact]) -> list[str]:
    return [block for fact in facts for block in _fact(memory, fact)]


def _fact(memory: Memory, fact: Fact) -> list[str]:
    about = [f"fact {fact.id}", fact.kind, *(words.flags(fact) or ["current"])]
    return [
        _headline(fact.text, [*about, f"trust {fact.trust:.0%}"]),
        _notes(words.reasons(fact)),
        *map(_receipt, memory.facts.receipts(fact)),
    ]


def _receipt(receipt: Receipt) -> str:
    source = f"{words.source_of(receipt)}, {clock.to_the_minute(receipt.at)}"
    return _quoted(f"{receipt.quote}\n\n— {source}")


def _headline(title: str, about: Sequence[str]) -> str:
    parts = one_line(title).split("`")
    parts[::2] = [part.replace("*", r"\*") for part in parts[::2]]  # "*.py" would end the bold
    return f"**{'`'.join(parts)}** ({', '.join(about)})"


def _notes(notes: Sequence[tuple[str, str]]) -> str:
    lines = (f"{label}: {note}" if label else note for label, note in notes)
    return "\n".join(f"- {one_line(line)}" for line in lines)


def _quoted(said: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in said.strip().splitlines())


def session_markdown(memory: Memory, session: Session) -> str:
    """Returns a whole session. Messages stay as written, and tool output is fenced."""
    return "\n\n".join(_session(memory, session, 1))


def events_markdown(events: Sequence[Event], host: str, level: int = 2) -> str:
    return printable("\n\n".join(_event(event, host, level) for event in events))


def facts_markdown(facts: Sequence[Fact]) -> str:
    return "\n".join(f"- {_plain(fact.text)} ({fact.kind}, m{fact.id})" for fact in facts)


def summary_markdown(summary: Summary) -> str:
    rows = summary_rows(summary, whole=True)
    return "\n".join(f"- **{label}:** {_plain(said)}" for label, said in rows)


def _session(memory: Memory, session: Session, level: int) -> Iterator[str]:
    title = f"Sub-agent: {session.title}" if session.subagent else session.title
    yield f"{'#' * level} {_plain(title)}"
    if not session.subagent:
        began = clock.to_the_minute(session.started_at)
        about = (agent_label(session.host), session.project_path, session.branch, began)
        yield _plain(" · ".join(filter(None, (*about, session.native_id))))
    if (summary := memory.sessions.summary(session)) and (rows := summary_markdown(summary)):
        yield rows
    if session.archived:
        yield "*Its raw log is archived.*"
    steps: list[Event | Session] = [*memory.sessions.events(session)]
    steps += memory.sessions.subagents(session)
    for step in sorted(steps, key=lambda s: s.at if isinstance(s, Event) else s.started_at):
        if isinstance(step, Event):
            yield events_markdown([step], session.host, level + 1)
        else:
            yield from _session(memory, step, level + 1)


def _event(event: Event, host: str, level: int) -> str:
    if event.kind is EventKind.COMMAND:
        return code_block(event.text, "sh")
    if event.kind in words.EVENT_MARKS:
        return f"{event.kind.capitalize()}:\n\n{code_block(event.text, 'text')}"
    if event.kind is EventKind.NOTICE:
        return f"*{_plain(event.text)}*"
    heading = f"{words.event_label(event.kind, host)} · {words.time_of_day(event.at)}"
    return f"{'#' * level} {_plain(heading)}\n\n{_closed(event.text)}"


def _plain(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))


def _closed(message: str) -> str:
    """Closes a code block in which a message was cut short, or it would swallow the rest."""
    last = blocks(message)[-1]
    is_at_the_margin = last.lead in ("", " ", "  ", "   ")  # else its list or quotation ends it
    return f"{message}\n{last.fence}" if last.is_open and is_at_the_margin else message
