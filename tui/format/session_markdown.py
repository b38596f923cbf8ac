"""A session, or a part of one, as Markdown. Messages stay as written; tool output is fenced."""

import re
from collections.abc import Iterator, Sequence

from ...core import clock
from ...core.agents import agent_label
from ...core.api import Memory
from ...core.api.sessions import Summary
from ...core.model import Event, EventKind, Fact, Session
from ...core.text.display import printable
from ...core.text.markdown import blocks, code_block
from . import words
from .sessions import summary_rows

MARKUP = re.compile(r"[\\`*_\[\]<>#|~&]")


def session_markdown(memory: Memory, session: Session) -> str:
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
