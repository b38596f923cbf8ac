"""What a session's row says of its events: when it ran, and how it opened."""

import re
from collections.abc import Callable

from ..model import EventKind
from ..store.database import Store
from ..store.rewinds import withdrawn
from ..text.display import one_line
from ..transcripts.spans import gist
from .summary import summarise

PLEASANTRIES = re.compile(
    r"^(?:(?:ok|okay|so|oh|well|hey|hi|claude,|please|(?:can|could) you)[,!]? )+", re.IGNORECASE
)
OPENERS = (EventKind.TASK, EventKind.NOTICE, EventKind.COMMAND, EventKind.REPLY)


def describe_session(store: Store, session_id: int) -> None:
    """Brings a session's times and opening words into step with its events."""
    events = "FROM events e WHERE session_id = :id AND kind != 'title'"
    values: dict[str, object] = {"id": session_id}

    def first(kind: EventKind) -> str | None:
        query = f"SELECT text {events} AND kind = '{kind}' AND NOT {withdrawn('e')}"
        query += " ORDER BY at, id LIMIT 1"
        return next((str(row[0]) for row in store.db.execute(query, values)), None)

    latest = f"coalesce((SELECT at {events} ORDER BY at DESC LIMIT 1), ended_at)"
    family = "SELECT coalesce(parent_id, id) FROM sessions WHERE id = :id"
    query = f"SELECT archived FROM sessions WHERE id = ({family})"
    if store.db.execute(query, values).fetchone()[0]:
        # How it began is in its archive.
        assignments = f"ended_at = max(ended_at, {latest}), opening = coalesce(opening, :opening)"
    else:
        earliest = f"coalesce((SELECT at {events} ORDER BY at LIMIT 1), started_at)"
        assignments = f"ended_at = {latest}, started_at = {earliest}, opening = :opening"
    values["opening"] = opening_of(first)
    store.db.execute(f"UPDATE sessions SET {assignments} WHERE id = :id", values)
    summarise(store, session_id)


def opening_of(first: Callable[[EventKind], str | None]) -> str | None:
    """A list shows only a title's first words, so those shouldn't be "Can you please"."""
    prompt = first(EventKind.PROMPT) or ""
    text = gist(prompt) or gist(prompt, first(EventKind.PASTE) or "")
    if not (text := text or next(filter(None, map(first, OPENERS)), "")):
        return None
    line = one_line(text, 200)
    rest = PLEASANTRIES.sub("", line, count=1)
    return one_line(line if len(rest) < 8 or rest == line else rest[0].upper() + rest[1:], 120)
