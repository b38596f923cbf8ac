"""Format 1 didn't record who raised a conflict, so the upgrade reads that from its traces."""

import sqlite3
from contextlib import closing

import pytest

from memtui.core.store.migrations import MIGRATIONS

FACT = """INSERT INTO facts (id, uid, text, kind, scope, status, negated, subject, predicate,
    object, keywords, paths, rationale, alternatives, confidence, learned_at, terms)
    VALUES (?1, ?1, '', 'stack', 'global', 'current', 0, '', '', '', '', '', '', '', 1, 0, '')"""
RECEIPT = """INSERT INTO receipts (uid, fact_id, quote, speaker, authority, at, announces_change)
    VALUES ('r', 1, '', 'repository', 3, 0, 0)"""
CONFIRMED = "INSERT INTO confirmations VALUES (1, 'uv.lock', 1, '', 0)"
LEARNED = """INSERT INTO ledger (uid, action_id, at, actor, action, text, rationale, alternatives,
    fact_id) VALUES ('l', 1, 0, 'person', 'learned', '', '', '', 2)"""


@pytest.mark.parametrize(
    ("reason", "marked", "traces", "raiser"),
    [
        ("package manager", 0, (), "rules"),
        ("package manager", 1, (), "person"),
        ("marked in mem0", 1, (), "import"),
        ("replaced in mem0", 0, (), "import"),
        ("your model says both can't hold", 0, (), "model"),
        ("package manager", 0, (RECEIPT,), "repository"),
        ("package manager", 0, (CONFIRMED,), "repository"),
        ("package manager", 0, (CONFIRMED, LEARNED), "rules"),
    ],
)
def test_who_raised_it(reason, marked, traces, raiser):
    with closing(sqlite3.connect(":memory:")) as db:
        MIGRATIONS[0](db)
        db.executemany(FACT, [(1,), (2,)])
        db.execute("INSERT INTO conflicts VALUES (1, 'c', 1, 2, ?, 'open', ?)", (reason, marked))
        db.execute("INSERT INTO actions VALUES (1, 'a', 0, 0, NULL)")
        db.execute("INSERT INTO changes VALUES (1, 1, 'conflicts', 1, NULL, '{}')")
        for trace in traces:
            db.execute(trace)
        for migration in MIGRATIONS[1:]:
            migration(db)
        assert db.execute("SELECT raised_by FROM conflicts").fetchall() == [(raiser,)]
