"""Answers a query that has no words to rank by: only filters, a date, or symbols such as `=>`."""

from ..model import EventKind, Fact
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.index_labels import KIND, any_label
from .filters import time_labels
from .gather import among_sessions
from .question import Question

EVENTS_READ = {True: 3000, False: 200_000}  # for symbols, by whether the person is typing


def listed_facts(store: Store, question: Question, symbols: str, limit: int) -> list[Fact]:
    """The newest first."""
    said = f"EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id AND {_within(question)})"
    query = f"""SELECT id FROM facts f WHERE instr(text, ?) AND {question.fact_condition} AND {said}
        ORDER BY id DESC LIMIT ?"""
    return facts_by_id(store, [row[0] for row in store.db.execute(query, (symbols, limit))])


def listed_events(store: Store, question: Question, symbols: str, limit: int) -> list[int]:
    """Ids, the newest first. Unless a kind is named, a date lists what was asked and answered."""
    reach, period = question.reach, question.period
    if not reach.has_events:
        return []
    labels = time_labels(period.start, period.end) if period else []
    if not symbols and reach.kinds.issuperset(EventKind):
        labels += any_label(KIND, ["prompt", "reply", *["edit"] * bool(reach.files)])
    shortcut, values = among_sessions(store, question)
    within = f"{question.event_condition} AND {_within(question)}"
    most = EVENTS_READ[question.typing] if symbols else limit
    source, key = "events e", "e.id"
    if expression := question.narrowed(*labels):
        source = "event_index CROSS JOIN events e ON e.id = event_index.rowid"
        within, key = f"event_index MATCH ? AND {shortcut} AND {within}", "event_index.rowid"
    rows = store.db.execute(
        f"""SELECT id, at FROM (SELECT e.id, e.at, instr(e.text, ?) AS place FROM {source}
            CROSS JOIN sessions s ON s.id = e.session_id WHERE {within} ORDER BY {key} DESC LIMIT ?)
        WHERE place LIMIT ?""",
        (symbols, *((expression, *values) if expression else ()), most, limit),
    ).fetchall()
    if symbols and len(rows) < limit:
        beyond = "SELECT 1 FROM events WHERE id > ? LIMIT 1"
        question.cut_short |= bool(store.db.execute(beyond, (most,)).fetchone())
    return [row[0] for row in sorted(rows, key=lambda row: -row[1])]


def _within(question: Question) -> str:
    period = question.period
    return f"at >= {period.start!r} AND at < {period.end!r}" if period else "1"
