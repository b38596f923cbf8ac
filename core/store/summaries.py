"""Reading a session's summary. `core/summary` writes it."""

import json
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
