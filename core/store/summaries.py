"""Reading and saving a session's summary. `capture/summary` words it."""

import json
import sqlite3
from dataclasses import dataclass

from ..model import Fact
from .database import Store
from .facts import select_facts

LATEST_EDITS = 400  # of the session, and of each of its latest sub-agents
MOST_FILES = 30


@dataclass(frozen=True)
class Summary:
    goal: str
    files: tuple[str, ...]  # the most edited first
    outcome: str
    decisions: tuple[Fact, ...]
    by_model: bool


def get_summary(store: Store, session_id: int) -> Summary | None:
    row = store.db.execute("SELECT * FROM summaries WHERE session_id = ?", (session_id,)).fetchone()
    if row is None:
        return None
    decisions = select_facts(
        store,
        """id IN (SELECT fact_id FROM receipts WHERE session_id = ?) AND kind = 'decision'
        AND status != 'rejected' ORDER BY valid_from, id""",
        (session_id,),
    )
    held = tuple(fact for fact in decisions if not fact.expired)
    files = tuple(json.loads(row["files"]))
    return Summary(row["goal"], files, row["outcome"], held, bool(row["by_model"]))


def summary_state(store: Store, session_id: int) -> sqlite3.Row:
    """Returns the summary of the session, or of a sub-agent's parent, with how far the model read.

    Where there is no summary yet, its columns are None.
    """
    row: sqlite3.Row = store.db.execute(
        """SELECT s.id, archived, goal, files, outcome, by_model, coalesce(event_id, 0) AS read_to
        FROM sessions s LEFT JOIN summaries ON summaries.session_id = s.id
        LEFT JOIN model_progress ON model_progress.session_id = s.id
        WHERE s.id = (SELECT coalesce(parent_id, id) FROM sessions WHERE id = ?)""",
        (session_id,),
    ).fetchone()
    return row


def save_summary(
    store: Store, session_id: int, goal: str, files: list[str], outcome: str, by_model: bool
) -> None:
    """Replaces a session's summary. An empty one removes it."""
    if goal or files or outcome:
        row = (session_id, goal, json.dumps(files, ensure_ascii=False), outcome, by_model)
        store.db.execute("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?)", row)
    else:
        store.db.execute("DELETE FROM summaries WHERE session_id = ?", (session_id,))


def save_model_summary(store: Store, session_id: int, goal: str, outcome: str) -> None:
    """Saves a model's goal and outcome. The files stay ours: the edits say which they were."""
    store.db.execute(
        """INSERT INTO summaries VALUES (?, ?, '[]', ?, 1) ON CONFLICT (session_id) DO UPDATE
        SET goal = excluded.goal, outcome = excluded.outcome, by_model = 1""",
        (session_id, goal, outcome),
    )
