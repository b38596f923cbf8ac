"""Files as they really are: growing, cut, rewritten, copied and damaged."""

import base64
import json
import os
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.core.capture import ingest as ingesting
from memtui.core.capture.ingest import ingest
from memtui.core.errors import MemtuiError
from memtui.core.store.counts import capture_totals
from memtui.core.store.facts import list_receipts
from memtui.core.store.sessions import list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.core.transcripts import jsonl
from support import Transcript, events, facts, line

RULE = "We use PostgreSQL for orders."


def test_only_what_is_new_is_added(store, logs):
    log = Transcript(logs).prompt("one")
    assert ingest(store, [logs]).events == 1
    assert ingest(store, [logs]).unchanged_files == 1
    log.reply("two")
    report = ingest(store, [logs])
    assert (report.events, report.sessions) == (1, 0)
    assert events(store) == [("prompt", "one"), ("reply", "two")]


def test_a_result_finds_its_call_in_a_later_pass(store, logs):
    log = Transcript(logs).call("Edit", file_path="/home/dev/shop/src/a.py")
    ingest(store, [logs])
    log.result("done")
    ingest(store, [logs])
    assert events(store) == [("edit", "src/a.py")]


def test_a_line_cut_inside_a_character_is_read_whole_later(store, logs):
    log = Transcript(logs).prompt("one")
    data = line(log.record("user", message={"content": "naïve 数据"}))
    cut = data.index("数".encode()) + 1
    log.write(data[:cut])
    assert ingest(store, [logs]).skipped_lines == 0
    log.write(data[cut:])
    ingest(store, [logs])
    assert events(store) == [("prompt", "one"), ("prompt", "naïve 数据")]


def test_a_whole_last_line_needs_no_newline(store, logs):
    log = Transcript(logs)
    log.write(line(log.record("user", message={"content": "one"})).rstrip())
    ingest(store, [logs])
    log.write(b"\n").reply("two")
    assert ingest(store, [logs]).skipped_lines == 0
    assert len(events(store)) == 2


def test_a_rewritten_shrunk_or_deleted_file_loses_and_doubles_nothing(store, logs):
    log = Transcript(logs).prompt(RULE).reply("two").prompt("three")
    ingest(store, [logs])
    log.path.write_bytes(line(log.records[0]))
    log.reply("four")
    ingest(store, [logs])
    log.path.write_bytes(b"".join(line({"padding": "x" * 99, **r}) for r in log.records))
    log.prompt("five")
    ingest(store, [logs])
    log.path.unlink()
    ingest(store, [logs])
    assert [text for _, text in events(store)] == [RULE, "two", "three", "four", "five"]
    assert facts(store)[0].times_said == 1


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("parent_goes_on", [False, True])
def test_a_forks_copies_stay_with_the_parent(store, logs, order, parent_goes_on, monkeypatch):
    monkeypatch.setattr(ingesting, "BATCH_EVENTS", 1)
    parent = Transcript(logs).prompt(RULE).reply("Noted.")
    fork = parent.fork().prompt("what if?")
    if parent_goes_on:
        parent.prompt("on we go")
    for log in (parent, fork)[::order]:
        ingest(store, [log.path])
    assert events(store, fork.id) == [("prompt", "what if?")]
    assert events(store, parent.id)[:2] == [("prompt", RULE), ("reply", "Noted.")]
    assert [r.session for r in list_receipts(store, facts(store)[0].id)] == [parent.id]
    titles = {s.native_id: (s.title, s.event_count) for s in list_sessions(store, EVERYTHING)}
    assert titles == {parent.id: (RULE, 2 + parent_goes_on), fork.id: ("what if?", 1)}


def test_odd_bytes_and_a_corrupt_line_leave_the_rest_readable(store, logs):
    log = Transcript(logs).write(b"\xef\xbb\xbf").prompt("one").write(b"\r\n\n   \n")
    log.write(b'{"type": "user", "mess\n[1, 2]\n' + b"[" * 100_000 + b"\n")
    log.add("something-new", message={"content": "not this"})
    record = log.record("user", message={"content": "a\ud83db\x00c"})
    log.write(json.dumps(record).encode() + b"\r\n")
    log.write(line(log.record("user", message={"content": "caf?"})).replace(b"?", b"\xe9"))
    assert ingest(store, [logs]).skipped_lines == 3
    assert [text for _, text in events(store)] == ["one", "a\ufffdbc", "caf\ufffd"]
    assert capture_totals(store).skipped_lines == 3


def test_a_huge_image_takes_little_memory_and_is_not_stored(store, logs):
    image = {"type": "image", "source": {"data": base64.b64encode(os.urandom(15 << 20)).decode()}}
    Transcript(logs).prompt([image, {"type": "text", "text": "what is this?"}]).reply("A cat.")
    tracemalloc.start()
    ingest(store, [logs])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 << 20
    assert events(store) == [("prompt", "what is this?"), ("reply", "A cat.")]


def test_a_line_past_the_limit_is_counted_and_skipped(store, logs, monkeypatch):
    monkeypatch.setattr(jsonl, "LONGEST_LINE", 1 << 20)
    Transcript(logs).prompt("one").prompt("word " * 600_000).reply("two")
    assert ingest(store, [logs]).skipped_lines == 1
    assert len(events(store)) == 2


@pytest.mark.parametrize("by_name", [False, True])
def test_an_ingest_with_nothing_new_opens_no_file(store, logs, by_name, monkeypatch):
    files = [Transcript(logs).prompt("Hello").path for _ in range(3)]
    ingest(store, [logs])
    opened, real_open = [], Path.open
    monkeypatch.setattr(Path, "open", lambda p, *a, **k: opened.append(p) or real_open(p, *a, **k))
    assert ingest(store, files if by_name else [logs]).unchanged_files == 3
    assert opened == []
    Transcript(logs).prompt("Hello again")
    ingest(store, [logs])
    assert opened  # so the spy does see a reading


def test_unknown_files_in_a_folder_are_counted(store, logs):
    Transcript(logs).prompt("one")
    (logs / "notes.txt").write_text("hello")
    (logs / "other.jsonl").write_text('{"type": "user", "name": "x"}\n')
    for _ in range(2):
        assert ingest(store, [logs]).unknown_files == 2


@pytest.mark.parametrize(
    ("name", "cause"), [("notes.txt", "not a transcript"), ("no", "not exist")]
)
def test_a_bad_name_changes_nothing(store, logs, name, cause):
    good = Transcript(logs).prompt("one")
    (logs / "notes.txt").write_text("hello")
    with pytest.raises(MemtuiError, match=cause):
        ingest(store, [good.path, logs / name])
    assert events(store) == []


def test_an_interrupted_run_is_carried_on(store, logs, monkeypatch):
    monkeypatch.setattr(ingesting, "BATCH_EVENTS", 2)
    log = Transcript(logs)
    for number in range(7):
        log.prompt(f"prompt {number}")

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest(store, [logs], interrupt)
    assert len(events(store)) == 2
    assert ingest(store, [logs]).events == 5


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)
BLOCK = st.fixed_dictionaries(
    {"type": st.sampled_from(["text", "tool_use", "tool_result"]) | ANYTHING},
    optional=dict.fromkeys(["text", "id", "name", "input", "content", "tool_use_id"], ANYTHING),
)
FIELDS = "uuid cwd timestamp sessionId gitBranch agentId isSidechain attachment origin aiTitle"
RECORD = st.fixed_dictionaries(
    {"type": st.sampled_from(["user", "assistant", "attachment", "ai-title"]) | ANYTHING},
    optional={
        "message": st.fixed_dictionaries({"content": st.lists(BLOCK) | ANYTHING}) | ANYTHING,
        **dict.fromkeys(FIELDS.split(), ANYTHING),
    },
)


@given(st.lists(RECORD, max_size=4))
def test_records_of_any_shape_never_stop_the_rest(store, logs, records):
    log = Transcript(logs).prompt("first")
    log.write(b"".join(map(line, records))).reply("last")
    ingest(store, [log.path])
    assert ("reply", "last") in events(store, log.id)
