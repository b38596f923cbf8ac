"""Finds a turn and its neighbours, in the store or in an archive."""

from collections.abc import Collection
from dataclasses import dataclass

from ..model import ANSWERED, Event, EventKind, Receipt
from ..text.sentences import sentence_spans
from ..text.snippet import Span
from .archive_file import archive_path, read_archive
from .database import Store
from .events import is_withdrawn, withdrawn
from .sessions import EVENTS, event_from, get_session, list_subagents

ASKING = (EventKind.PROMPT, EventKind.ANSWER, EventKind.TASK)
ANSWERING = (EventKind.REPLY, EventKind.PLAN, EventKind.FINDING)
TOOLS = (EventKind.COMMAND, EventKind.EDIT, EventKind.ERROR, EventKind.TEST, EventKind.OUTPUT)


@dataclass(frozen=True)
class Turn:
    """One message of an exchange."""

    event: Event
    agent: str
    quoted: tuple[Span, ...] = ()  # where the fact's receipts stand in its text
    receipt: Receipt | None = None  # the fact's, if it has one from this message


@dataclass(frozen=True)
class Excerpt:
    """The lines of a file around a quote, as they are now, without secrets."""

    text: str
    quoted: Span
    line: int  # where the quote stands in the file
    heading: str  # the one that it stands under


def lines_of(event: Event) -> list[Span]:
    """Returns the parts of a turn that can be kept: its sentences, or a tool's lines."""
    is_form = event.kind is EventKind.ANSWER and ANSWERED in event.text
    return sentence_spans(event.text, by_line=is_form or event.kind in TOOLS)


def neighbour(
    store: Store, event: Event, kinds: Collection[EventKind], later: bool
) -> Event | None:
    """Returns the nearest event of these kinds. Only a rewound turn has rewound neighbours."""
    side, order = (">", "") if later else ("<", "DESC")
    stands = "1" if is_withdrawn(store, event.id) else f"NOT {withdrawn('e')}"
    row = store.execute(
        f"""{EVENTS} WHERE session_id = :session AND at {side}= :at
            AND (at != :at OR id {side} :id) AND {stands}
            AND kind IN ({", ".join(f"'{kind}'" for kind in kinds)})
        ORDER BY at {order}, id {order} LIMIT 1""",
        {"session": event.session_id, "at": event.at, "id": event.id},
    ).fetchone()
    return event_from(row) if row else None


def archived_events(store: Store, session_id: int) -> list[Event]:
    """Returns the archived events of a session and its sub-agents, with the ids that they had."""
    session = get_session(store, session_id)
    main = get_session(store, session.parent_id or session.id)
    if not main.archived:
        return []
    owners = {one.subagent: one.id for one in list_subagents(store, main.id)}
    query = "SELECT event_id FROM removed_events WHERE uid = ?"
    return [
        Event(event_id, owners.get(e.subagent, main.id), e.kind, e.text, e.at, e.source_id)
        for e in read_archive(archive_path(store.home, main.host, main.native_id)).events
        if (event_id := store.value(query, (bytes.fromhex(e.uid),)))
    ]
