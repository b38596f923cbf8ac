"""Gives the turns that a fork copied to the session that first held them."""

from collections import defaultdict
from typing import Any

from ..model import Event
from ..store.database import Store
from ..store.events import events_by_id, move_events, session_of_event, withdrawn_among
from ..store.sessions import has_session, seniority, session_row
from ..store.sources import source_paths
from ..transcripts.base import Record
from ..transcripts.fields import digest
from .clean import safe_text
from .gate import Gate
from .sessions import describe_session
from .write import TEACHING


def takes_copy(store: Store, gate: Gate, host: str, record: Record, state: dict[str, Any]) -> bool:
    """Whether to read a fork's copy of a turn whose own transcript is gone.

    Not if that transcript was read in its time: what is missing of it was paused or forgotten.
    `state` keeps the answer, which the copy's own first events would change.
    """
    origin, answers = record.origin, state.setdefault("parents", {})
    if (name := digest(origin.session)) not in answers:
        answers[name] = not _was_read(store, host, record)
    if not answers[name] or not gate.admit(record):
        return False
    # The copy's times can't be trusted, so any pause before it was made keeps its words out.
    return not (record.parts and gate.pauses.cover(origin, record.copied_at, origin.opened_at))


def settle_copies(store: Store, copies: list[tuple[int, int]]) -> None:
    """Gives shared events to the session whose file began first, or else went on first.

    `copies` pairs a session with an event of its file that another session holds.
    """
    shared = defaultdict(list)
    for claimant, event_id in copies:
        if holder := session_of_event(store, event_id):
            shared[claimant, holder].append(event_id)
    for (claimant, holder), ids in shared.items():
        if seniority(store, claimant, ids) < seniority(store, holder, ids):
            rewound = withdrawn_among(store, ids)
            move_events(store, ids, claimant)
            describe_session(store, claimant)
            describe_session(store, holder)
            if rewound:
                _learn_again(store, claimant, events_by_id(store, rewound))


def _learn_again(store: Store, session_id: int, events: list[Event]) -> None:
    """Learns from turns that stand here, though a fork that was read first rewound them."""
    from .learn import Source, store_teachings

    row = session_row(store, session_id)
    source = Source(row["host"], row["project_id"], row["scripted"], False, bool(row["subagent"]))
    for event in sorted(events, key=lambda event: event.at):
        if event.kind in TEACHING:
            store_teachings(store, event, source)


def _was_read(store: Store, host: str, copy: Record) -> bool:
    """Finds the original by its session's name or, where a fork gives none, by the turn's time."""
    name = safe_text(copy.origin.session)
    return has_session(store, host, name, or_event_at=copy.at) or bool(
        source_paths(store, host, name)
    )
