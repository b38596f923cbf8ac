"""A history to put under strain, and what a store holds, in a form that compares."""

from collections import Counter

from memtui.core.maintenance.archive import archive, plan_archive, restore
from memtui.core.store.archive_file import archive_files, read_archive
from memtui.core.store.indexes import FILED_EVENTS, event_labels
from memtui.core.store.sessions import list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.core.text.terms import index_text
from support import Transcript, stored_bytes

SECRET = "quixotic zorblax"
STACK = ("MySQL", "PostgreSQL", "Redis", "React", "Go", "pytest")
QUERIES = {
    "events": """SELECT hex(uid), native_id, subagent, source_id, kind, at, e.tokens, text
        FROM events e JOIN sessions s ON s.id = session_id""",
    "sessions": """SELECT native_id, subagent, folder, branch, title, opening, started_at, ended_at,
        archived, event_count, tokens FROM sessions""",
    "facts": "SELECT text, kind, status, scope, project_path, times_said FROM fact_view",
    "receipts": """SELECT f.text, quote, r.at, native_id FROM receipts r
        JOIN facts f ON f.id = fact_id LEFT JOIN sessions s ON s.id = session_id""",
    "ledger": "SELECT actor, action, text, rationale FROM ledger",
    "words": "SELECT * FROM words",
}


def contents(store):
    """Counted, so that a row that is there twice shows."""
    return {name: Counter(map(tuple, store.db.execute(query))) for name, query in QUERIES.items()}


def write_history(logs, sessions=4, turns=8):
    """Each session states a fact, and has a sub-agent. Every other one holds the secret."""
    written = []
    for number in range(sessions):
        log = Transcript(logs, days_ago=300 - number, session=f"session-{number}")
        log.prompt(f"Look at part {number} of {SECRET if number % 2 else 'the shop'}")
        log.prompt(f"We use {STACK[number % len(STACK)]}.")
        for turn in range(turns):
            words = " ".join(f"w{number}x{turn}y{n}" for n in range(20))
            log.run(f"make step{turn}", "error: no rule", failed=True).reply(f"Step: {words}")
        log.prompt(f"Survey {number}", isSidechain=True, agentId="scout")
        written.append(log.reply("Surveyed.", isSidechain=True, agentId="scout"))
    return written


def archive_all(store, **choice):
    return archive(store, plan_archive(store, EVERYTHING, **choice))


def restore_all(store):
    return sum(restore(store, s) for s in list_sessions(store, EVERYTHING) if s.archived)


def record_ids(store):
    """Of the events in the store or in an archive."""
    held = {
        row[0].hex() for row in store.db.execute("SELECT uid FROM events WHERE kind != 'title'")
    }
    return held | {e.uid for path in archive_files(store.home) for e in read_archive(path).events}


def holds(store, *texts):
    """Which of the texts stand anywhere in the data folder, in any case, compressed or not."""
    unpacked = (read_archive(path) for path in store.home.data.rglob("*.jsonl.gz"))
    data = (stored_bytes(store) + repr([*unpacked]).encode()).lower()
    return [text for text in texts if text.lower().encode() in data]


def check_sound(store):
    """The file, its links, its counts and its index agree."""
    db = store.db
    assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    assert not db.execute("PRAGMA foreign_key_check").fetchall()
    assert not db.execute(
        """SELECT 1 FROM sessions s WHERE event_count !=
            (SELECT count(*) FROM events WHERE session_id = s.id AND kind != 'title')"""
    ).fetchall()
    events = db.execute(FILED_EVENTS).fetchall()
    db.execute("CREATE VIRTUAL TABLE temp.fresh USING fts5(terms, tokenize='porter unicode61')")
    rows = [(key, f"{event_labels(*filing)} {index_text(text)}") for key, text, *filing in events]
    db.executemany("INSERT INTO fresh (rowid, terms) VALUES (?, ?)", rows)
    terms = []
    for index in ("main, event_index", "temp, fresh"):
        db.execute(f"CREATE VIRTUAL TABLE temp.terms USING fts5vocab({index}, row)")
        terms.append([tuple(row) for row in db.execute("SELECT * FROM terms")])
        db.execute("DROP TABLE temp.terms")
    db.execute("DROP TABLE temp.fresh")
    assert terms[0] == terms[1]
