"""`sessions`, `show` and `resume`."""

from argparse import Namespace
from collections.abc import Sequence
from functools import partial

from ...core.agents import agent_label
from ...core.api import Memory, folder_parts
from ...core.errors import MemtuiError
from ...core.model import EventKind, Session
from ...core.text.display import one_line, plural
from ...hooks.memory import resumption_of
from ..format import words
from ..format.markdown import session_markdown
from ..format.sessions import summary_rows, summary_title
from . import display, json_output
from .context import opened
from .display import say, table, text


def sessions(options: Namespace) -> None:
    with opened(options) as memory:
        found, report = memory.sessions.list(), partial(print_sessions, memory)
        display.listing(options, found, "sessions", json_output.session, report)


def show(options: Namespace) -> None:
    with opened(options) as memory:
        session = memory.sessions.get(options.session)
        if options.json:
            json_output.emit(json_output.whole_session(memory, session))
        elif options.markdown:
            print(session_markdown(memory, session))
        else:
            _print_session(memory, session)


def resume(options: Namespace) -> None:
    with opened(options) as memory:
        way = resumption_of(memory, memory.sessions.get(options.session))
    if options.json:
        json_output.emit({**vars(way), "line": way.line})
    elif options.print:
        print(way.line)
    elif code := way.run():
        raise MemtuiError(f"{way.agent} ended with code {code}.")


def print_sessions(memory: Memory, found: Sequence[Session]) -> None:
    """Prints a row for each session, with its project if they aren't all of one."""
    several = len({session.project_id for session in found}) > 1
    rows: list[list[display.Cell]] = []
    for session in found:
        notes = [folder_parts(session.project_path)[-1]] if several else []
        notes += [agent_label(session.host), session.branch]
        if session.archived:
            notes.append("archived")
        if session.fact_count:
            notes.append(plural(session.fact_count, "fact"))
        about = text(one_line(session.title, 80), display.aside(notes))
        name = memory.sessions.short_id(session.native_id)
        rows.append([(name, "bold"), (words.moment(session.started_at), "dim"), about])
    table(rows, wide_column=2)


def _print_session(memory: Memory, session: Session, indent: int = 0) -> None:
    say((f"Sub-agent: {session.title}" if indent else session.title, "bold"), indent=indent)
    if not indent:
        about = [session.project_path, session.branch, words.moment(session.started_at)]
        say((" · ".join(filter(None, about)), "dim"))
        for part in memory.sessions.parts(session):
            if part.id != session.id and (part.event_count or part.archived):
                command = f"memtui show {memory.sessions.short_id(part.native_id)}"
                say(f"It also worked in {part.project_path}. `{command}` shows that part.")
    if summary := memory.sessions.summary(session):
        say((f"\n{summary_title(summary)}", "bold cyan"))
        rows = summary_rows(summary, whole=True)
        table(([(f"  {label}", "dim"), said] for label, said in rows), wide_column=1)
    if session.archived:
        command = f"memtui restore {memory.sessions.short_id(session.native_id)}"
        say(f"Its raw log is archived. `{command}` brings it back.")
    for event in memory.sessions.events(session):
        if mark := words.EVENT_MARKS.get(event.kind):
            style = "red" if event.kind is EventKind.ERROR else "dim"
            say((f"{mark} {event.text}", style), indent=indent + 2)
            continue
        label = words.event_label(event.kind, session.host)
        print()
        say((label, "bold cyan"), (f"  {words.time_of_day(event.at)}", "dim"), indent=indent)
        say(event.text, indent=indent + 2)
    for child in memory.sessions.subagents(session):
        print()
        _print_session(memory, child, indent + 4)
