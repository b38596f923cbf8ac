"""Small, made-up stores in the shapes that other memory systems leave on disk."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from memtui.core.importers.destination import Destination
from memtui.core.importers.run import import_path
from memtui.core.model import Authority, Claim, Kind, Receipt, Statement
from memtui.core.resolve.resolver import learn
from memtui.core.store.journal import Action
from support import API_KEY, SHOP

SESSION = "7c1d0a52-0b3e-4f6a-9d27-5e8f1a2b3c4d"
MARCH, APRIL = "2026-03-02T09:00:00Z", "2026-04-06T09:00:00Z"
OPENING = "Bookings live in MariaDB. Why is the search slow?"


def bring(store, path, folder=SHOP, preview=False, **destination):
    return import_path(store, path, Destination(str(folder), **destination), preview=preview)


def agents_fact(store, text, project_id):
    receipt = Receipt(quote=text, speaker="claude", authority=Authority.AGENT, at=1e9)
    with store.writing():
        statement = Statement(Claim(text=text, kind=Kind.STACK), text)
        return learn(Action(store, "claude"), statement, receipt, project_id)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def claude_notes(project):
    """The folder of Claude Code's notes on a project."""
    return Path.home() / ".claude/projects" / re.sub("[^a-zA-Z0-9]", "-", str(project)) / "memory"


def database(path, **tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        for name, rows in tables.items():
            columns = [*dict.fromkeys(column for row in rows for column in row)] or ["id"]
            db.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            values = [[row.get(column) for column in columns] for row in rows]
            db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", values)
    return path


def claude_memory(folder):
    def fact(id, predicate, value, status="active", **more):
        known = {"subject_entity_id": 1, "valid_from": MARCH, "project_path": SHOP}
        return {"id": id, "predicate": predicate, "object_literal": value, "status": status} | (
            known | more
        )

    record = {"sessionId": SESSION, "cwd": SHOP, "timestamp": MARCH}
    log = "".join(
        json.dumps({**record, "type": type, "uuid": f"u{n}", "message": {"content": content}})
        + "\n"
        for n, (type, content) in enumerate(
            [("user", OPENING), ("assistant", [{"type": "text", "text": f"It used {API_KEY}"}])]
        )
    )
    item = {"source": "claude_code", "session_id": SESSION, "occurred_at": MARCH}
    return database(
        folder / "memory.sqlite3",
        entities=[{"id": 1, "canonical_name": "repo"}],
        facts=[
            fact(1, "uses_database", "MariaDB", "superseded", valid_to=APRIL),
            fact(2, "uses_database", "SQLite", valid_from=APRIL),
            fact(3, "auth_method", "passkeys"),
            fact(4, "auth_method", "magic links", "disputed", confidence=0.6, valid_from=APRIL),
            fact(5, "uses_framework", "Rails", polarity="negative"),
            fact(6, "has_convention", "Branch names are lower case", scope="global"),
            fact(7, "uses_language", "Perl", confidence=0.7),
            fact(8, "reference", "The wiki has the runbook", "rejected"),
        ],
        provenance=[
            {"fact_id": 1, "content_item_id": 1, "quote": "Bookings live in MariaDB."},
            {"fact_id": 2, "quote": "Move to SQLite."},
            {"fact_id": 2, "quote": "SQLite in CI as well."},
            {"fact_id": 7, "quote": "a perl one-liner", "strength": "inferred"},
        ],
        fact_links=[{"from_fact_id": 2, "to_fact_id": 1, "link_type": "supersedes"}],
        conflicts=[{"fact_a_id": 3, "fact_b_id": 4, "status": "open"}] * 2,
        content_items=[  # cut inside a line
            {"id": 1, **item, "raw_text": log[:50]},
            {"id": 2, **item, "raw_text": log[50:]},
            {"id": 3, "source": "mcp_extraction", "session_id": "mcp-1", "raw_text": "repo"},
        ],
    )


def epistemic(folder):
    def node(id, deleted=0, **properties):
        times = {"created_at": MARCH, "updated_at": APRIL}
        return {"id": id, "properties": json.dumps(properties), "is_deleted": deleted, **times}

    clash = {"key": "description", "old": "Mail goes out through Postmark", "timestamp": APRIL}
    turns = [("user", OPENING), ("assistant", "It lacks an index.")] * 2
    return database(
        folder / "graph_memory.sqlite",
        Nodes=[
            node("File_a", entity_type="File", project_root=SHOP, description="A module"),
            node("Mail", description="Mail goes out through Mailgun", conflicts=[clash]),
            node("Decision_1", description="Seats are held for ten minutes", rationale="Fairness"),
            node("Holds", 1, description="A basket keeps its tickets", merged_into="Decision_1"),
            node("Zones", description="Times are kept in UTC", observations=["Lisbon has DST"]),
            node("Fact_x", description="Automated distillation: the retry loop"),
            node("Fax", 1, description="Invoices are faxed"),
        ],
        Edges=[],
        Session_Logs=[
            {"session_id": SESSION, "role": role, "content": text, "timestamp": MARCH}
            for role, text in turns
        ],
    )


def memem(folder):
    def page(id, body, more="", project="shop"):
        head = f"id: {id}-aaaa\nschema_version: 1\nproject: {project}\ncreated: '{MARCH}'\n{more}"
        write(folder / "memem" / "memories" / f"page-{id}.md", f"---\n{head}\n---\n\n{body}")

    ended = f"status: active\ninvalid_at: '{APRIL}'\nreplaced_by: 22222222-aaaa"
    page("00000001", "Tickets are printed at the door.", ended)
    page("22222222", "Guests show a QR code.\n\n## Related\n- [[page-1]]", "paths:\n- gate/*.py")
    page("33333333", "Refunds take a week.", f"status: deprecated\nvalid_to: '{APRIL}'")
    page("44444444", "Likes short answers.", "source_type: user", project="general")
    page("55e55555", "Queues open at nine.")
    page("66666666", "Nobody waits outside.", "contradicts: [55e55555]")
    page("77777777", "=== BEGIN CONVERSATION === hello")
    page("88888888", "Fixed a typo on the poster.", "tags:\n- type:episodic")
    write(
        folder / "memem/profiles/profile_user.md", "# User\n\n## Preferences\n- Reads diffs first"
    )
    write(folder / "memem/_index.md", "- An index that only repeats")
    return folder


def mason(folder):
    root, raw = folder / "ai-knowledge", "_raw/2026-03-02/110000-7c1d0a52-001.md"
    write(
        root / raw,
        f"**session_id:** {SESSION}\n**source:** claude-code\n**project:** {SHOP}\n"
        f"**started:** {MARCH}\n\n**[11:00:00] UserPrompt**\n{OPENING}\n\n"
        '**[11:00:05] Bash**\n{"stdout": "3 passed in 0.1s", "stderr": ""}\n\n'
        "**[11:00:06] UserPrompt**\nprompt withheld: file-name:.env\n\n"
        "**[11:00:09] AssistantReply**\nIt lacks\n",
    )
    write(
        root / raw.replace("001", "002"),
        f"> [!continued]\nan index.\n\n## Session [2026-03-02T11:01:00] {SESSION} / claude-code\n\n"
        f"**User:** {OPENING}\n",
    )

    def concept(slug, points, more=""):
        head = f'title: Seats: all of it\ntype: concept\nsources: ["{raw}"]\ncreated: 2026-03-02'
        write(root / f"concepts/{slug}.md", f"---\n{head}\n{more}---\n## Key Points\n\n{points}\n")

    concept("paper", "- [fact] Tickets are on paper", 'superseded_by: "[[x/concepts/phones]]"\n')
    concept("phones", "- [decision] Guests bring their phones #gate")
    concept(
        "seats",
        "- Seats are numbered by row\n\n> \\[!contradiction\\] One log says by row, another that"
        " guests choose freely.\n\n- [gotcha] Balconies close in winter\n- Guests choose freely",
    )
    write(
        root / "sessions/2026-03-02-7c1d0a52.md",
        f"---\ntype: session\nsession_id: {SESSION}\noutcome: Found the cause.\n---\n"
        "## What happened\n\nThe search was profiled.\n\n## Decisions\n\n- Index the venue\n",
    )
    return folder


def mem0(folder):
    records = [
        {"id": "1", "memory": "Serves the crème brûlée menu", "metadata": {"project": "shop"}},
        {"id": "2", "memory": "Prefers dark themes", "created_at": MARCH, "updated_at": APRIL},
        {"id": "3", "memory": "Is on leave", "created_at": MARCH, "expiration_date": "2026-03-09"},
        {"id": "4", "memory": None},
    ]
    return write(folder / "export.json", json.dumps({"results": records, "next": "page 2"}))


ALL = (claude_memory, epistemic, memem, mason, mem0)
