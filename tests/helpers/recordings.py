"""Checks that each agent's reader must pass, on what that agent really wrote."""

import json
import shutil
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st

from memtui.core.capture.ingest import ingest
from memtui.core.paths import Home
from memtui.core.store.open import open_store
from memtui.core.store.sessions import list_events
from memtui.core.transcripts.base import Position, Purpose, Said, ToolCall, ToolResult
from memtui.core.transcripts.readers import reader_for
from support import SAMPLES, line

RULE = "We use PostgreSQL for orders."


class Recording:
    def __init__(self, name):
        self.folder = SAMPLES / name
        self.expected = json.loads((self.folder / "expected.json").read_text())
        self.sessions = self.expected["sessions"]
        self.files = list(dict.fromkeys(self.folder / s["file"] for s in self.sessions))

    def check_store(self, store):
        for expected in self.sessions:
            session = store.db.execute(
                "SELECT s.*, path FROM sessions s JOIN projects p ON p.id = project_id"
                " WHERE iif(subagent = '', native_id, subagent) = ?",
                (expected["session_id"],),
            ).fetchone()
            asked = "task" if expected["kind"] == "subagent" else "prompt"
            stored = list_events(store, session["id"])
            assert [e.text for e in stored if e.kind == asked] == expected["user_prompts"]
            assert [e.text for e in stored if e.kind == "reply"] == expected["assistant_replies"]
            assert session["path"] == self.expected["cwd"]
            assert (session["parent_id"] is not None) == (asked == "task")
            if expected["kind"] != "fork":
                assert bool(session["compacted_at"]) == bool(expected["compaction_summaries"])
            if any(call["failed"] for call in expected["tool_calls"]):
                assert [(e.kind, e.text) for e in stored[2:5]] == [
                    ("command", "cat config/database.yml"),
                    ("error", "cat: config/database.yml: No such file or directory"),
                    ("edit", "db.toml"),
                ]
            for unwanted in self.expected["never_in_prompts_or_replies"]:
                assert not any(unwanted in event.text for event in stored)
        assert store.db.execute("SELECT count(*) FROM sessions").fetchone()[0] == len(self.sessions)
        for (position,) in store.db.execute("SELECT position FROM sources"):
            assert "PostgreSQL" not in position

    def check_parts(self, expected, path=None):
        """A fork's copies are left out, as they are in the store."""
        path = path or self.folder / expected["file"]
        parts = [
            part
            for record in reader_for(path).read(path, Position())
            if (record.origin.subagent or record.origin.session) == expected["session_id"]
            if record.at >= record.origin.opened_at
            for part in record.parts
        ]
        failed = {part.call_id: part.failed for part in parts if isinstance(part, ToolResult)}
        calls = [part for part in parts if isinstance(part, ToolCall)]
        assert expected["tool_calls"] == [
            {"name": c.name, "input": c.input.get("input", c.input), "failed": failed[c.call_id]}
            for c in calls
        ]
        for call in calls:
            assert (call.purpose is Purpose.MEMTUI) == ("database port" in str(call.input))
        summaries = [part for part in parts if isinstance(part, Said) and part.kind == "summary"]
        assert len(summaries) == expected["compaction_summaries"]

    def check_hooks_name_its_sessions(self, store):
        reported = {
            payload.get("session_id") or payload["sessionId"]
            for path in self.folder.glob("hook-payloads*")
            if "claude-settings" not in path.name  # of a session that was not kept
            for payload in (json.loads(text)["payload"] for text in path.read_text().splitlines())
            if not payload.get("agentId")
        }
        stored = {name for (name,) in store.db.execute("SELECT native_id FROM sessions")}
        assert reported and reported <= stored

    def check_any_split(self, store, logs):
        """Each line arrives in two halves, with a pass after each."""
        shutil.copytree(self.folder, logs, dirs_exist_ok=True)
        for source in self.files:
            path = logs / source.relative_to(self.folder)
            first, *rest = source.read_bytes().splitlines(keepends=True)
            path.write_bytes(first)
            for piece in (half for text in rest for half in (text[:40], text[40:])):
                with path.open("ab") as file:
                    file.write(piece)
                assert ingest(store, [path]).skipped_lines == 0
        with another_store(logs) as other:
            for source in self.files:
                ingest(other, [source])
            assert contents(store) == contents(other)


@contextmanager
def another_store(parent):
    folder = Path(tempfile.mkdtemp(dir=parent.parent))
    with open_store(Home.at(folder)) as store:
        yield store


def contents(store):
    queries = (
        "SELECT native_id, subagent, folder, branch, scripted, title, opening, compacted_at,"
        " uid, kind, at, text FROM events JOIN sessions s ON s.id = session_id ORDER BY uid",
        "SELECT text, status, times_said FROM fact_view ORDER BY text",
    )
    return [[tuple(row) for row in store.db.execute(query)] for query in queries]


def append(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(b"".join(map(line, records)))


def read_records(path):
    return [json.loads(text) for text in path.read_text().splitlines()]


ODD_VALUES = [None, True, 0, -1, 10**400, 1e999, "", "x", [], [None], [[]], {}, {"text": 1}, [{}]]


@st.composite
def damaged(draw, value):
    """The value, with something inside it replaced by a value of another shape."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 4)) == 4:
        return draw(st.sampled_from(ODD_VALUES))
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[key] = draw(damaged(value[key]))
    return copy


def check_damage_stops_nothing(store, logs, data, records, last):
    """`last` makes a sound reply, to follow some damaged records."""
    picked = data.draw(st.sets(st.sampled_from(range(1, len(records))), min_size=1, max_size=20))
    records = [data.draw(damaged(r)) if n in picked else r for n, r in enumerate(records)]
    text = f"reply {uuid.uuid4()}"
    append(path := logs / f"{text}.jsonl", *records, *last(text))
    ingest(store, [path])
    assert store.db.execute("SELECT count(*) FROM events WHERE text = ?", (text,)).fetchone()[0]


fuzzed = settings(max_examples=settings.default.max_examples // 2)  # each example is an ingest
