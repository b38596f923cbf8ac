"""Keeps each session's summary in step with its events, reading only the session's two ends."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from ...model import Event, EventKind
from ...store.database import Store
from ...store.rewinds import withdrawn
from ...store.sessions import EVENTS, event_from
from ...store.summaries import LATEST_EDITS, MOST_FILES
from .goal import goal_of
from .outcome import outcome_of

OPENING_EVENTS = 60
CLOSING_EVENTS = 80
LATEST_SUBAGENTS = 20
AGENTS_NOTES = re.compile(r"[/\\]\.claude[/\\](?:plans|projects)[/\\]")


def summarise(store: Store, session_id: int) -> None:
    """Call inside `store.writing()`. A sub-agent has no summary, but adds to its parent's files."""
    session = store.db.execute(
        """SELECT s.id, archived, goal, files, outcome, by_model, coalesce(event_id, 0) AS read_to
        FROM sessions s LEFT JOIN summaries ON summaries.session_id = s.id
        LEFT JOIN model_progress ON model_progress.session_id = s.id
        WHERE s.id = (SELECT coalesce(parent_id, id) FROM sessions WHERE id = ?)""",
        (session_id,),
    ).fetchone()
    main, archived = session["id"], session["archived"]
    own = f"{EVENTS} WHERE session_id = {main:d} AND kind != 'title'"
    own += f" AND NOT {withdrawn('e')} ORDER BY"
    opening = [*map(event_from, store.db.execute(f"{own} at, id LIMIT {OPENING_EVENTS}"))]
    latest = store.db.execute(f"{own} at DESC, id DESC LIMIT {CLOSING_EVENTS}")
    closing = [*map(event_from, latest)][::-1]
    # Of an archived session, only what came since is here to read.
    earlier_files = json.loads(session["files"] or "[]") if archived else []
    keeps_goal = archived or (session["by_model"] and closing)
    goal = (keeps_goal and session["goal"]) or goal_of(opening)
    is_read = session["by_model"] and closing and closing[-1].id <= session["read_to"]
    outcome = (is_read and session["outcome"]) or outcome_of(closing)
    if archived and not outcome:
        outcome = session["outcome"] or ""
    files = _ranked(earlier_files + _latest_edits(store, main))
    _save(store, main, goal, files, outcome, by_model=bool(keeps_goal and session["by_model"]))


def summarise_afresh(store: Store, session_id: int, events: Sequence[Event]) -> None:
    """From an archive's events, in order. Those of sub-agents have another `session_id`."""
    own = [event for event in events if event.session_id == session_id]
    files = _ranked([event.text for event in events if event.kind is EventKind.EDIT])
    goal, outcome = goal_of(own[:OPENING_EVENTS]), outcome_of(own[-CLOSING_EVENTS:])
    _save(store, session_id, goal, files, outcome, by_model=False)


def take_models_words(store: Store, session_id: int, goal: str, outcome: str) -> None:
    """The files stay ours: the edits say which they were."""
    store.db.execute(
        """INSERT INTO summaries VALUES (?, ?, '[]', ?, 1) ON CONFLICT (session_id) DO UPDATE
        SET goal = excluded.goal, outcome = excluded.outcome, by_model = 1""",
        (session_id, goal, outcome),
    )


def _latest_edits(store: Store, main: int) -> list[str]:
    query = "SELECT id FROM sessions WHERE parent_id = ? ORDER BY id DESC LIMIT ?"
    family = [main, *(row[0] for row in store.db.execute(query, (main, LATEST_SUBAGENTS)))]
    query = """SELECT text FROM events WHERE session_id = ? AND kind = 'edit'
        ORDER BY at DESC, id DESC LIMIT ?"""
    return [
        row[0]
        for member in family
        for row in store.db.execute(query, (member, LATEST_EDITS)).fetchall()[::-1]
    ]


def _ranked(edits: Sequence[str]) -> list[str]:
    counts = Counter(name for name in edits if not AGENTS_NOTES.search(name))
    return [name for name, _ in counts.most_common(MOST_FILES)]


def _save(
    store: Store, session_id: int, goal: str, files: list[str], outcome: str, by_model: bool
) -> None:
    if goal or files or outcome:
        row = (session_id, goal, json.dumps(files, ensure_ascii=False), outcome, by_model)
        store.db.execute("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?)", row)
    else:
        store.db.execute("DELETE FROM summaries WHERE session_id = ?", (session_id,))
