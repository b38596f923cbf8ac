"""Every table and column of the store is either exported or listed here as staying behind."""

import pytest

from memtui.core.exporters.json_format import LISTS, RECEIPT, SUMMARY
from support import ROOT

# These are derived from the rest, or belong to one machine.
STAYS = {
    "sources",
    "claims",
    "words",
    "actions",
    "changes",
    "model_calls",
    "lost_store",
    "published",
    "vaults",
}
STAYS |= {"code_links", "confirmations", "fact_vectors", "event_vectors"}
INDEXES = ("event_index", "fact_index", "sqlite_")  # with the tables that SQLite keeps for them
FIELDS = {name: fields for name, fields in LISTS.items() if name != "forgotten_records"}
FIELDS |= {"receipts": RECEIPT, "summaries": SUMMARY, "removed_events": LISTS["forgotten_records"]}
FIELDS |= {"project_marks": {}, "model_progress": {}}
# A column with no field of its name: the field that carries it, or None if it stays behind.
COLUMNS = {
    "projects": {"id": None},
    "project_marks": {"mark": "projects.marks", "project_id": "projects.marks"},
    "sessions": {
        **dict.fromkeys(("id", "event_count", "tokens")),
        "parent_id": "sessions.parent",
        "project_id": "sessions.project",
    },
    "summaries": {"session_id": "sessions.summary"},
    "model_progress": {
        **dict.fromkeys(("session_id", "event_id"), "sessions.read_by_model"),
        "failures": None,
    },
    "events": {"id": None, "tokens": None, "session_id": "events.session"},
    "removed_events": {"event_id": None},  # an archived event is exported as an event
    "facts": {"id": None, "terms": None, "project_id": "facts.project"},
    "receipts": {
        "id": None,
        "fact_id": "facts.receipts",
        "session_id": "receipts.session",
        "event_id": "receipts.event",
    },
    "conflicts": {"id": None, "fact_a": "conflicts.facts", "fact_b": "conflicts.facts"},
    "dismissals": {"id": None, "fact_ids": "dismissals.facts"},
    "ledger": {
        "id": None,
        "action_id": "ledger.undone",
        "fact_id": "ledger.fact",
        "project_id": "ledger.project",
    },
    "tellings": {"fact_id": "tellings.fact"},
    "pauses": {**dict.fromkeys(("id", "automatic", "seen_at")), "project_id": "pauses.project"},
}
# Fields that are worked out, and are no column's.
COMPUTED = {"sessions.uid", "facts.changed_at"}


def unaccounted(store):
    """What the store has and this file doesn't, and the other way round."""
    names = store.tuples("SELECT name FROM sqlite_master WHERE type = 'table'")
    tables = {name for (name,) in names if not name.startswith(INDEXES)}
    columns = {
        f"{table}.{row[1]}"
        for table in FIELDS
        for row in store.tuples(f"PRAGMA table_info({table})")
    }
    fields = {f"{table}.{name}" for table in FIELDS for name in FIELDS[table]}
    listed = {f"{table}.{name}": by for table in COLUMNS for name, by in COLUMNS[table].items()}
    carriers = {*listed.values()} - {None}
    return (
        (tables ^ {*FIELDS, *STAYS})
        | (columns ^ {*fields - carriers - COMPUTED, *listed})
        | (carriers - fields)
    )


def test_every_table_and_column_is_accounted_for(store):
    assert not unaccounted(store)


@pytest.mark.parametrize(
    ("change", "missed"),
    [
        ("CREATE TABLE notes (text TEXT)", {"notes"}),
        ("DROP TABLE claims", {"claims"}),
        ("ALTER TABLE facts ADD COLUMN owner_id INTEGER", {"facts.owner_id"}),
        ("ALTER TABLE project_marks ADD COLUMN at REAL", {"project_marks.at"}),
        ("ALTER TABLE summaries RENAME goal TO aim", {"summaries.goal", "summaries.aim"}),
    ],
)
def test_a_change_to_the_schema_is_noticed(store, change, missed):
    store.db.execute(change)
    assert unaccounted(store) == missed


def test_every_field_is_in_the_manual():
    page = (ROOT / "docs" / "import-export.md").read_text(encoding="utf-8")
    assert not [name for fields in FIELDS.values() for name in fields if f"`{name}`" not in page]
