"""The session that captured events go into: its row, its times and its opening words."""

import re
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..model import EventKind
from ..store.database import Store
from ..store.events import change_to_tasks, event_ids, first_text
from ..store.indexes import EventWriter, refiling
from ..store.projects import ensure_project, find_project, project_root
from ..store.sessions import (
    PART,
    find_session_row,
    session_row,
    update_session,
    update_span,
)
from ..text.display import one_line
from ..transcripts.base import Origin
from ..transcripts.fields import digest
from ..transcripts.spans import gist
from .clean import safe_text
from .summary import summarise

PLEASANTRIES = re.compile(
    r"^(?:(?:ok|okay|so|oh|well|hey|hi|claude,|please|(?:can|could) you)[,!]? )+", re.IGNORECASE
)
OPENERS = (EventKind.TASK, EventKind.NOTICE, EventKind.COMMAND, EventKind.REPLY)


def stored_name(origin: Origin) -> tuple[str, str]:
    """Returns the `native_id` and `subagent` that a session is stored under."""
    return safe_text(origin.session), safe_text(origin.subagent)


def main_row(store: Store, host: str, origin: Origin) -> sqlite3.Row | None:
    return find_session_row(store, host, safe_text(origin.session))


def part_name(store: Store, host: str, origin: Origin) -> str:
    """Returns what is added to a session's id in another project than it began in, or nothing."""
    main = main_row(store, host, origin)
    if not main or main["imported_from"] or not origin.folder:
        return ""
    if main["folder"] in ("", origin.folder):
        return ""
    project = find_project(store, origin.folder)
    if project and project.id == main["project_id"]:
        return ""
    return PART + digest(project.path if project else project_root(origin.folder))[:6]


def ensure_session(
    store: Store, writer: EventWriter, host: str, origin: Origin, at: float
) -> tuple[int, int]:
    """Returns the session's id and its project's, and creates it if it is new."""
    native_id, subagent = stored_name(origin)
    known = find_session_row(store, host, native_id, subagent)
    if known and (known["folder"] or not origin.folder):
        return known["id"], known["project_id"]
    parent_id = None
    if subagent:  # it works for its parent's project, wherever it runs
        parent = replace(origin, subagent="")
        parent_id, project_id = ensure_session(store, writer, host, parent, at)
    else:
        project_id = ensure_project(store, origin.folder).id
    place = {
        "project_id": project_id,
        "folder": origin.folder,
        "branch": one_line(safe_text(origin.branch), 200),
        "scripted": origin.scripted,
    }
    if not known:
        name = {"host": host, "native_id": native_id, "subagent": subagent, "parent_id": parent_id}
        times = {"opened_at": origin.opened_at, "started_at": at, "ended_at": at}
        return store.insert("sessions", {**name, **place, **times}), project_id
    # A folder that comes late changes the session's project.
    writer.catch_up()
    with refiling(store, event_ids(store, known["id"])):
        update_session(store, known["id"], **place)
    return known["id"], project_id


def prompt_kind(
    store: Store, writer: EventWriter, session_id: int, scripted: bool, trusted: bool
) -> EventKind:
    """Returns the kind to store a prompt as, and keeps the session's `scripted` mark true to it.

    Later readers go by that mark, so a prompt that it would pass off as the person's is a task.
    """
    row = session_row(store, session_id)
    if row["scripted"] == scripted or (row["archived"] and row["scripted"]):
        return EventKind.PROMPT
    earlier = event_ids(store, session_id, EventKind.PROMPT)
    if scripted and (earlier or row["archived"]):
        return EventKind.PROMPT if trusted else EventKind.TASK
    if earlier and not trusted:  # the person takes over from a script
        writer.catch_up()
        change_to_tasks(store, earlier)
    update_session(store, session_id, scripted=scripted)
    return EventKind.PROMPT


def describe_session(store: Store, session_id: int) -> None:
    """Brings a session's times, opening words and summary into step with its events."""
    update_span(store, session_id, opening_of(partial(first_text, store, session_id)))
    summarise(store, session_id)


def opening_of(first: Callable[[EventKind], str | None]) -> str | None:
    """Returns a session's opening words, without "Can you please": a list shows only a few."""
    prompt = first(EventKind.PROMPT) or ""
    text = gist(prompt) or gist(prompt, first(EventKind.PASTE) or "")
    if not (text := text or next(filter(None, map(first, OPENERS)), "")):
        return None
    line = one_line(text, 200)
    rest = PLEASANTRIES.sub("", line, count=1)
    return one_line(line if len(rest) < 8 or rest == line else rest[0].upper() + rest[1:], 120)
