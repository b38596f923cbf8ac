"""The plain transcript format."""

import json

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.errors import MemtuiError
from memtui.core.store.sessions import list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.core.transcripts.plain import PlainReader
from support import SHOP, Transcript, events, line, memtui, memtui_json

LINES = [
    {"role": "system", "content": "Be nice"},
    {"role": "user", "content": "Café à 9h"},
    {"role": "Assistant", "content": [{"type": "text", "text": "Oui"}], "more": None},
    {"role": "user", "content": "Café à 9h"},
    {"content": "whose?"},
]
EVENTS = [("prompt", "Café à 9h"), ("reply", "Oui"), ("prompt", "Café à 9h"), ("notice", "whose?")]
PLAIN = PlainReader("aider", "s1", SHOP)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n\r\n"])
def test_however_it_was_saved_and_as_it_grows(store, logs, encoding, newline):
    path = logs / "chat.log"
    texts = [json.dumps(record, ensure_ascii=False) for record in LINES]
    for count in (2, 5, 5):
        path.write_bytes(newline.join(texts[:count]).encode(encoding))
        assert ingest(store, [path], plain=PLAIN).skipped_lines == 0
    assert events(store) == EVENTS


def test_lines_may_name_their_session_folder_and_time(store, logs):
    (path := logs / "all.jsonl").write_bytes(
        line({"role": "user", "content": "a", "session_id": 1, "timestamp": 1772000000})
        + b'{"broken\n{"no": "content"}\n'
        + line({"content": "b", "session_id": "2", "cwd": "/blog", "timestamp": 1772000009000})
    )
    assert ingest(store, [path], plain=PlainReader(folder=SHOP)).skipped_lines == 2
    found = [(s.native_id, s.project_path, s.started_at) for s in list_sessions(store, EVERYTHING)]
    assert found == [("2", "/blog", 1772000009), ("1", SHOP, 1772000000)]


def test_lines_with_no_role_count_as_a_script_s(store, logs):
    (path := logs / "notes.jsonl").write_bytes(line({"content": "We use Go"}))
    ingest(store, [path], plain=PLAIN)
    assert events(store) == [("prompt", "We use Go")]
    assert list_sessions(store, EVERYTHING)[0].scripted


def test_it_takes_no_agent_s_file_and_none_unasked(store, logs):
    Transcript(logs).prompt("Claude's")
    (logs / "stray.jsonl").write_bytes(line(LINES[1]))
    assert ingest(store, [logs]).unknown_files == 1
    ingest(store, [logs], plain=PLAIN)
    assert {session.host for session in list_sessions(store, EVERYTHING)} == {"claude", "aider"}
    (wrong := logs / "wrong.jsonl").write_bytes(line({"text": "hello"}))
    with pytest.raises(MemtuiError, match="JSON Lines with `content`"):
        ingest(store, [wrong], plain=PLAIN)


def test_the_command(store, logs):
    (path := logs / "reused.jsonl").write_bytes(line(LINES[1]))
    memtui("ingest", path, "--source", "My Tool", "--session-id", "s1", "--project", SHOP)
    memtui("ingest", path, "--source", "you", "--session-id", "s2", env={"CLAUDECODE": "1"})
    found = {s.native_id: (s.host, s.scripted) for s in list_sessions(store, EVERYTHING)}
    assert found == {"s1": ("my-tool", False), "s2": ("you-agent", True)}
    for query, session in (("agent:my-tool", "s1"), ("-agent:my-tool", "s2")):
        assert [hit["session"] for hit in memtui_json("search", "café", query, "--all")] == [
            session
        ]
    assert "Name its file" in memtui("ingest", "--source", "x", code=1).stderr


def test_a_line_with_no_content_still_names_the_folder(store, logs):
    (path := logs / "chat.jsonl").write_bytes(line({"cwd": "/blog"}) + line(LINES[1]))
    ingest(store, [path], plain=PLAIN)
    assert [session.project_path for session in list_sessions(store, EVERYTHING)] == ["/blog"]
