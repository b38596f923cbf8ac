"""Keeps each session's summary in step with its events, reading only the session's two ends."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from ...model import Event, EventKind
from ...store.database import Store
from ...store.events import first_events, last_edits, last_events
from ...store.sessions import latest_subagent_ids
from ...store.summaries import LATEST_EDITS, MOST_FILES, save_summary, summary_state
from .goal import goal_of
from .outcome import outcome_of

OPENING_EVENTS = 60
CLOSING_EVENTS = 80
LATEST_SUBAGENTS = 20
AGENTS_NOTES = re.compile(r"[/\\]\.claude[/\\](?:plans|projects)[/\\]")


def summarise(store: Store, session_id: int) -> None:
    """Brings a session's summary up to date. Call inside `store.writing()`.

    A sub-agent has no summary, but adds to its parent's files.
    """
    session = summary_state(store, session_id)
    main, archived = session["id"], session["archived"]
    opening = first_events(store, main, OPENING_EVENTS)
    closing = last_events(store, main, CLOSING_EVENTS)
    # Of an archived session, only what came since is here to read.
    earlier_files = json.loads(session["files"] or "[]") if archived else []
    keeps_goal = archived or (session["by_model"] and closing)
    goal = (keeps_goal and session["goal"]) or goal_of(opening)
    is_read = session["by_model"] and closing and closing[-1].id <= session["read_to"]
    outcome = (is_read and session["outcome"]) or outcome_of(closing)
    if archived and not outcome:
        outcome = session["outcome"] or ""
    files = _ranked(earlier_files + _latest_edits(store, main))
    save_summary(
        store, main, goal, files, outcome, by_model=bool(keeps_goal and session["by_model"])
    )


def summarise_afresh(store: Store, session_id: int, events: Sequence[Event]) -> None:
    """Summarises a session from its archive's events, in order, with its sub-agents'."""
    own = [event for event in events if event.session_id == session_id]
    files = _ranked([event.text for event in events if event.kind is EventKind.EDIT])
    goal, outcome = goal_of(own[:OPENING_EVENTS]), outcome_of(own[-CLOSING_EVENTS:])
    save_summary(store, session_id, goal, files, outcome, by_model=False)


def _latest_edits(store: Store, main: int) -> list[str]:
    family = [main, *latest_subagent_ids(store, main, LATEST_SUBAGENTS)]
    return [file for member in family for file in last_edits(store, member, LATEST_EDITS)]


def _ranked(edits: Sequence[str]) -> list[str]:
    counts = Counter(name for name in edits if not AGENTS_NOTES.search(name))
    return [name for name, _ in counts.most_common(MOST_FILES)]
