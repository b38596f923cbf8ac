"""A session, or a part of one, as Markdown. Messages stay as written; tool output is fenced."""

import re
from collections.abc import Iterator, Sequence

from ...core import clock
from ...core.model import Event, EventKind, Fact, Session
from ...core.store.database import Store
from ...core.store.sessions import list_events, list_subagents
from ...core.store.summaries import Summary, get_summary
from ...core.text.display import printable
from ...core.transcripts.labels import agent_label
from . import words
from .sessions import summary_rows

MARKUP = re.compile(r"[\\`*_\[\]<>#|~&]")
FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})(.*)")


def session_markdown(store: Store, session: Session) -> str:
    return "\n\n".join(_session(store, session, 1))


def events_markdown(events: Sequence[Event], host: str, level: int = 2) -> str:
    return printable("\n\n".join(_event(event, host, level) for event in events))


def facts_markdown(facts: Sequence[Fact]) -> str:
    return "\n".join(f"- {_plain(fact.text)} ({fact.kind}, m{fact.id})" for fact in facts)


def summary_markdown(summary: Summary) -> str:
    rows = summary_rows(summary, whole=True)
    return "\n".join(f"- **{label}:** {_plain(said)}" for label, said in rows)


def _session(store: Store, session: Session, level: int) -> Iterator[str]:
    yield f"{'#' * level} {'Sub-agent: ' * bool(session.subagent)}{_plain(session.title)}"
    if not session.subagent:
        began = f"{clock.local(session.started_at):%Y-%m-%d %H:%M}"
        about = (agent_label(session.host), session.project_path, session.branch, began)
        yield _plain(" · ".join(filter(None, (*about, session.native_id))))
    if (summary := get_summary(store, session.id)) and (rows := summary_markdown(summary)):
        yield rows
    if session.archived:
        yield "*Its raw log is archived.*"
    steps: list[Event | Session] = [*list_events(store, session.id)]
    steps += list_subagents(store, session.id)
    for step in sorted(steps, key=lambda s: s.at if isinstance(s, Event) else s.started_at):
        if isinstance(step, Event):
            yield events_markdown([step], session.host, level + 1)
        else:
            yield from _session(store, step, level + 1)


def _event(event: Event, host: str, level: int) -> str:
    if event.kind is EventKind.COMMAND:
        return _fenced(event.text, "sh")
    if event.kind in words.EVENT_MARKS:
        return f"{event.kind.capitalize()}:\n\n{_fenced(event.text, 'text')}"
    if event.kind is EventKind.NOTICE:
        return f"*{_plain(event.text)}*"
    heading = f"{words.event_label(event.kind, host)} · {words.time_of_day(event.at)}"
    return f"{'#' * level} {_plain(heading)}\n\n{_closed(event.text)}"


def _plain(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))


def _fenced(code: str, language: str) -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", code))]) + "`"
    return f"{fence}{language}\n{code}\n{fence}"


def _closed(message: str) -> str:
    """A message that was cut short inside a code block would swallow all that follows it."""
    opened = ""
    for fence in filter(None, map(FENCE.fullmatch, message.split("\n"))):
        if not opened:
            opened = fence[1]
        elif fence[1].startswith(opened) and not fence[2].strip():
            opened = ""
    return f"{message}\n{opened}" if opened else message
