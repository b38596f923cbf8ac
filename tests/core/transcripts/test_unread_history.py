"""History in an unusual shape or place is read, or else named as unread."""

import json
import os
import re
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest
from recordings import RULE, Recording, another_store, append, contents, read_records
from transcripts import Database, Rollout

from memtui.core.capture.ingest import ingest
from memtui.core.store.sessions import find_session
from memtui.core.transcripts.plain import PlainReader
from support import Transcript, events, fact_about, facts, line, memtui

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CODEX = Recording("codex")
PARENT, TURN, FORK, OWN = (f"01a0c450-000{n}-7000-8000-000000000000" for n in range(4))
PROMPTS = ["first", "second", "third"]


def prompts(store):
    return [text for kind, text in events(store) if kind == "prompt"]


def compress(path, into=None):
    packed = (into or path.parent) / f"{path.name}.zst"
    packed.write_bytes(zstd.compress(path.read_bytes()))
    return packed


def rollout(folder, thread=PARENT, **options):
    day = folder / "sessions" / "2026" / "09" / "21"
    return Rollout(day, thread, name=f"rollout-2026-09-21T10-00-00-{thread}.jsonl", **options)


def test_compressed_rollouts_read_as_the_plain_ones(store, logs):
    for path in CODEX.files:
        compress(path, logs)
    ingest(store, [logs])
    CODEX.check_store(store)
    assert ingest(store, CODEX.files).events == 0


def test_a_rollout_that_is_compressed_and_then_resumed_is_stored_once(store, logs):
    log = rollout(logs).prompt("first")
    ingest(store, [logs])
    plain, packed = log.prompt("second").path.read_bytes(), compress(log.path)
    log.path.unlink()
    ingest(store, [logs])
    packed.unlink()
    log.path.write_bytes(plain)
    ingest(store, [log.prompt("third").path])
    assert prompts(store) == PROMPTS


@pytest.mark.parametrize(("whole_frames", "read"), [(0, []), (1, ["first"])])
def test_a_cut_compressed_rollout_is_read_that_far_and_named(store, logs, whole_frames, read):
    log = Rollout(logs).prompt("first")
    frame = zstd.compress(log.path.read_bytes())
    log.path.unlink()
    (logs / "cut.jsonl.zst").write_bytes(frame * whole_frames + frame[:20])
    (problem,) = ingest(store, [logs]).problems
    assert "cut.jsonl.zst" in problem and "cut off or damaged" in problem
    assert prompts(store) == read


def test_linked_folders_are_read_once_and_loops_end(store, logs, tmp_path):
    (elsewhere := tmp_path / "disk" / "shop").mkdir(parents=True)
    session = Transcript(elsewhere).prompt(RULE)
    Transcript(tmp_path).prompt("outside")
    links = {"shop": elsewhere, "again": elsewhere, "self": logs, "up": tmp_path}
    links |= {"one.jsonl": session.path, "deleted.jsonl": tmp_path / "deleted.jsonl"}
    for name, target in links.items():
        (logs / name).symlink_to(target)
    (elsewhere / "back").symlink_to(logs)
    report = ingest(store, [logs])
    assert (report.files, report.problems, prompts(store)) == (1, [], [RULE])
    assert ingest(store, [session.path]).unchanged_files == 1


@pytest.mark.parametrize("target", ["unplugged/shop", "logs/shop"])
def test_a_link_to_a_missing_folder_is_named(store, logs, tmp_path, target):
    (logs / "shop").symlink_to(tmp_path / target)
    (problem,) = ingest(store, [logs]).problems
    assert str(logs / "shop") in problem


def test_a_folder_that_cannot_be_listed_is_named(store, logs):
    Transcript(logs).prompt(RULE)
    folder = os.open(logs, os.O_RDONLY)
    for _ in range(30):  # too long a path: that stops root as well
        os.mkdir("d" * 200, dir_fd=folder)
        above, folder = folder, os.open("d" * 200, os.O_RDONLY, dir_fd=folder)
        os.close(above)
    os.close(folder)
    (problem,) = ingest(store, [logs]).problems
    assert "too long" in problem and prompts(store) == [RULE]


@pytest.mark.parametrize("live", [True, False])
def test_the_record_after_a_torn_line_is_read_wherever_it_tore(logs, live, long):
    session = Transcript(logs)
    first, torn, last = (line(session.record("user", message={"content": p})) for p in PROMPTS)
    with another_store(logs) as store:
        for cut in range(1, len(torn) - 1, 1 if long else 5):
            path = logs / f"{cut}.jsonl"
            own = (text.replace(b'd": "', b'd": "%03d' % cut) for text in (first, last))
            path.write_bytes(next(own) + torn[:cut])
            gained = ingest(store, [path]).events if live else 0
            path.write_bytes(path.read_bytes() + next(own))
            report = ingest(store, [path])
            assert (gained + report.events, report.skipped_lines) == (2, 1), torn[:cut]


@pytest.mark.parametrize("between", [b"", b"\r", b"\0" * 300, b"\xef\xbb\xbf"])
def test_records_with_no_line_break_between_them_are_all_read(store, logs, between):
    session = Transcript(logs)
    lines = (line(session.record("user", message={"content": text})) for text in PROMPTS)
    session.write(between.join(text.rstrip() for text in lines))
    assert ingest(store, [session.path]).skipped_lines == 0
    assert prompts(store) == PROMPTS


def test_a_message_inside_a_torn_record_is_not_taken_for_a_record(store, logs):
    session = Transcript(logs).prompt("first")
    inner = {"type": "user", "message": {"content": RULE}}
    session.write(line({"parentUuid": None, "type": "progress", "data": inner})[:-2] + b"\n")
    assert ingest(store, [logs]).skipped_lines == 1
    assert prompts(store) == ["first"]


def test_an_export_that_powershell_saved_reads_the_same(store, logs):
    export = Recording("opencode").folder / "export.json"
    (logs / "export.json").write_text(export.read_text(), encoding="utf-16", newline="\r\n")
    ingest(store, [logs])
    with another_store(logs) as other:
        ingest(other, [export])
        assert contents(store) == contents(other) != [[], []]


def old_fork(folder, thread=FORK):
    log = rollout(folder, thread, at=1_790_000_100, forked_from_id=PARENT)
    log.add("session_meta", 0, id=PARENT, cwd="/home/dev/shop")
    log.event("task_started", seconds=0, turn_id=TURN).prompt(RULE, seconds=0)
    return log.event("task_started", turn_id=OWN).prompt("what if?")


def test_a_codex_forks_copy_stands_in_for_its_missing_parent(store, logs):
    old_fork(logs)
    old_fork(logs, FORK.replace("8000", "9000"))
    assert ingest(store, [logs]).problems == []
    assert events(store, PARENT) == [("prompt", RULE)]
    assert events(store, FORK) == [("prompt", "what if?")]
    assert (fact_about(store, "orders").in_force, fact_about(store, "orders").times_said) == (1, 1)


@pytest.mark.parametrize("fate", ["deleted", "compressed", "forgotten", "paused"])
def test_a_codex_forks_copy_brings_nothing_back(store, logs, fate):
    parent = rollout(logs).prompt(RULE)
    if fate == "paused":
        with store.writing():
            store.db.execute(
                "INSERT INTO pauses (session, automatic, began_at, ended_at) VALUES (?, 0, ?, ?)",
                (PARENT, parent.at - 1, parent.at + 1),
            )
    elif fate == "compressed":
        compress(parent.path)
    else:
        ingest(store, [logs])
    if fate == "forgotten":
        memtui("forget", "--session", PARENT, "--yes")
    parent.path.unlink()
    old_fork(logs)
    assert ingest(store, [logs]).problems == []
    assert prompts(store).count(RULE) == len(facts(store)) == (fate in ("deleted", "compressed"))


def test_a_codex_fork_that_holds_no_copy_names_what_is_missing(store, logs):
    base = {"thread_id": PARENT, "end_ordinal_exclusive": 9}
    fork = rollout(logs, FORK, forked_from_id=PARENT, history_base=base).prompt("what if?")
    (problem,) = ingest(store, [logs]).problems
    assert str(fork.path) in problem and "fork" in problem
    assert prompts(store) == ["what if?"]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("parent", ["there", "read, then deleted", "deleted"])
def test_an_opencode_forks_copy_is_read_once(store, logs, version, parent):
    opencode = Database(logs / "opencode.db", version).put("m1", "user", "the original")
    sessions, db = "session" if version == 1 else "session_v2", opencode.db
    with closing(db):
        if parent == "read, then deleted":
            ingest(store, [logs])
        db.execute(f"CREATE TEMP TABLE fork AS SELECT * FROM {sessions} LIMIT 1")
        db.execute("UPDATE fork SET id = 'ses_fork', time_created = ?", (opencode.at + 1,))
        db.execute(f"INSERT INTO {sessions} SELECT * FROM fork")
        original, opencode.session, opencode.at = opencode.session, "ses_fork", opencode.at - 1000
        opencode.put("m2", "user", "the original").put("m3", "user", "what if?")
        if parent != "there":
            db.execute(f"DELETE FROM {opencode.messages} WHERE session_id = ?", (original,))
            db.execute(f"DELETE FROM {sessions} WHERE id = ?", (original,))
        ingest(store, [logs])
    assert [prompts(store).count(text) for text in ("the original", "what if?")] == [1, 1]


@pytest.mark.parametrize("with_parent", [True, False])
def test_an_opencode_forks_export_names_a_missing_parent(store, logs, with_parent):
    export = json.loads((Recording("opencode").folder / "export.json").read_text())
    if with_parent:
        (logs / "parent.json").write_text(json.dumps(export))
    forked_at = export["messages"][-1]["info"]["time"]["created"] + 1
    export["info"] |= {"id": "ses_fork", "time": {"created": forked_at}}
    (logs / "fork.json").write_text(json.dumps(export))
    assert len(ingest(store, [logs]).problems) == (not with_parent)


def name(codex_home, title, at):
    append(
        codex_home / "session_index.jsonl", {"id": PARENT, "thread_name": title, "updated_at": at}
    )


@pytest.mark.parametrize("linked", [False, True])
def test_a_codex_thread_follows_its_name_in_the_index(store, home, logs, linked):
    codex_home = home / ".codex" if linked else logs
    rollout(logs).prompt(RULE)
    name(codex_home, RULE, "0")  # as Codex names a thread by itself
    if linked:
        (codex_home / "sessions").symlink_to(logs / "sessions")
    ingest(store, [codex_home / "sessions"])
    assert store.tuples("SELECT title FROM sessions") == [(None,)]
    for number, title in enumerate(["Orders", "Billing", "Orders"], 1):
        name(codex_home, title, str(number))
        assert ingest(store, [codex_home / "sessions"]).events == 0
        assert find_session(store, PARENT).title == title
    assert ingest(store, [codex_home / "sessions"]).files == 0


def test_a_name_alone_makes_no_session(store, logs):
    rollout(logs)
    name(logs, "Orders", "1")
    assert ingest(store, [logs]).sessions == 0


@pytest.mark.parametrize("indent", [None, 2])
def test_plain_messages_may_come_as_a_list(store, logs, indent):
    roles = ("User:", "ｕｓｅｒ", "user")
    messages = [{"role": role, "content": text} for role, text in zip(roles, PROMPTS, strict=True)]
    (logs / "chat.json").write_text(json.dumps(messages, indent=indent))
    ingest(store, [logs / "chat.json"], plain=PlainReader())
    assert prompts(store) == PROMPTS


def gemini_chat():
    messages = [{"id": text, "type": "user", "content": text} for text in ("a, ]", "second")]
    return json.dumps({"sessionId": "s1", "projectHash": "x", "messages": messages}, indent=2)


def test_a_comma_left_by_an_edit_loses_nothing(store, logs):
    (logs / "chat.json").write_text(gemini_chat().replace("\n}", ",\n}"))
    session = Transcript(logs)
    session.write(line(session.record("user", message={"content": "b, }"}))[:-2] + b",}\n")
    assert ingest(store, [logs]).skipped_lines == 0
    assert sorted(prompts(store)) == ["a, ]", "b, }", "second"]


def test_a_cut_chat_is_named_and_other_broken_json_is_not(store, logs):
    (logs / "chat.json").write_text(gemini_chat()[:-20])
    (logs / "settings.json").write_text('{\n  "theme": ')
    (problem,) = ingest(store, [logs]).problems
    assert "chat.json" in problem and "cut off" in problem


@pytest.mark.parametrize("name", ["codex", "copilot-cli", "gemini-cli"])
def test_an_agents_records_read_the_same_as_a_json_list(store, logs, name):
    copy = Path(shutil.copy(Recording(name).files[0], logs))
    with another_store(logs) as other:
        ingest(other, [copy])
        copy.write_text(json.dumps(read_records(copy), indent=2))
        assert ingest(store, [copy]).skipped_lines == 0
        assert contents(store) == contents(other) != [[], []]


@pytest.mark.parametrize("written", [r'"\1\2"', r"\1.\2", r'"\1.\2"'])
def test_an_exports_times_may_be_text_or_seconds(store, logs, written):
    export = Recording("opencode").folder / "export.json"
    (logs / "export.json").write_text(
        re.sub(r"(?<=: )(17\d{8})(\d{3})\b", written, export.read_text())
    )
    ingest(store, [logs])
    with another_store(logs) as other:
        ingest(other, [export])
        assert contents(store) == contents(other)
