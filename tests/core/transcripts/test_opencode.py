"""What both versions of OpenCode really wrote, and a database that changes while it is read."""

import json
import os
import re
import sqlite3
import uuid
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import RULE, another_store, contents, damaged, fuzzed
from transcripts import VERSIONS, Database

from memtui.core.capture.ingest import ingest
from memtui.core.store.sessions import find_session
from support import SAMPLES, events, fact_about, facts

both_versions = pytest.mark.parametrize("version", VERSIONS)


@pytest.fixture
def opencode(logs, version):
    database = Database(logs / "opencode.db", version)
    with closing(database.db):
        yield database


@both_versions
def test_the_sample_is_stored_as_expected(store, logs, opencode):
    report = ingest(store, [logs])
    assert (report.files, report.unknown_files) == (1, 0)
    opencode.sample.check_store(store)
    for expected in opencode.sample.sessions:
        opencode.sample.check_parts(expected, opencode.path)
    assert find_session(store, opencode.session).title == "Database choice"
    assert opencode.session in (opencode.sample.folder / "plugin-calls.jsonl").read_text()
    assert ingest(store, [logs]).unchanged_files == 1


@both_versions
def test_the_quoted_prompt_of_a_scripted_run_proposes_its_fact(store, logs, opencode):
    ingest(store, [logs])
    assert find_session(store, opencode.session).scripted
    assert fact_about(store, "PostgreSQL").status == "proposed"


@pytest.mark.parametrize("version", [1])
@pytest.mark.parametrize("order", [1, -1])
def test_an_export_holds_the_same_as_the_database(store, opencode, order):
    export = opencode.sample.folder / "export.json"
    opencode.sample.check_parts(opencode.sample.sessions[0], export)
    for path in (export, opencode.path)[::order]:
        ingest(store, [path])
    opencode.sample.check_store(store)


@pytest.mark.parametrize("version", [1])
def test_a_session_that_version_2_took_over_is_not_doubled(logs, opencode, monkeypatch):
    monkeypatch.setenv("MEMTUI_MODE", "full")
    with another_store(logs) as full:
        ingest(full, [VERSIONS[2].folder / "export-after-upgrade.json"])
        stored = events(full, opencode.session)
        assert opencode.gains(full) == []
    assert {"prompt", "reply", "summary", "finding"} <= {kind for kind, _ in stored}


@both_versions
def test_reading_row_by_row_gives_the_same_store(store, logs, opencode):
    db, table = opencode.db, opencode.messages
    rows = db.execute(f"SELECT * FROM {table}").fetchall()
    db.execute(f"DELETE FROM {table}")
    for row in rows:
        db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        ingest(store, [logs])
    with another_store(logs) as other:
        ingest(other, [logs])
        assert contents(store) == contents(other)


@both_versions
def test_a_reply_is_stored_only_when_it_is_whole(store, opencode):
    opencode.gains(store)
    opencode.put("m1", "user", "why?").put("m2", "assistant", "Bec", done=False)
    assert opencode.gains(store) == [("prompt", "why?")]
    assert opencode.put("m3", "user", "queued").gains(store) == [("prompt", "queued")]
    opencode.put("m2", "assistant", "Because.").gains(store)
    assert events(store, opencode.session)[-2:] == [("reply", "Because."), ("prompt", "queued")]


@both_versions
def test_a_reply_that_a_crash_left_open_holds_nothing_up(store, opencode):
    opencode.put("m1", "assistant", "First I", done=False).gains(store)
    opencode.put("m2", "assistant", "Done.")
    assert opencode.gains(store) == [("reply", "First I"), ("reply", "Done.")]


@both_versions
def test_a_pass_reads_only_new_rows_and_sees_changes_in_the_log(store, logs, opencode):
    ingest(store, [logs])
    os.utime(opencode.path, (0, 0))
    report = ingest(store, [opencode.put("m1", "user", "new").path], since=1)
    assert report.events == 1
    assert report.raw_tokens < 10
    assert opencode.path.stat().st_mtime == 0


@both_versions
def test_rows_that_take_the_place_of_deleted_ones_are_read(store, opencode, version):
    opencode.put("m1", "user", "We use Redis for the cache.").gains(store)
    opencode.db.execute(f"DELETE FROM {opencode.messages} WHERE id = 'm1'")
    assert opencode.put("m2", "user", RULE).gains(store)[-1] == ("prompt", RULE)
    assert not any("Redis" in fact.text for fact in facts(store))


@both_versions
def test_a_closed_database_is_left_as_it_was(store, logs, opencode):
    opencode.db.close()
    before = opencode.path.read_bytes()
    assert ingest(store, [logs]).events
    assert ingest(store, [logs]).unchanged_files == 1
    assert opencode.path.read_bytes() == before


def test_a_damaged_database_is_a_problem_and_a_foreign_one_is_unknown(store, logs):
    (logs / "opencode.db").write_bytes(b"SQLite format 3\0" + b"\xff" * 4096)
    with closing(sqlite3.connect(logs / "other.db")) as other:
        other.execute("CREATE TABLE notes (text)")
    report = ingest(store, [logs, logs / "opencode.db"])
    assert report.unknown_files == 1
    assert ["opencode.db" in problem for problem in report.problems] == [True]


@both_versions
@fuzzed
@given(st.data())
def test_rows_of_any_shape_never_stop_the_rest(logs, version, data):
    opencode = Database(logs / f"{uuid.uuid4()}.db", version)
    with closing(opencode.db) as db, another_store(logs) as store:
        for table in ["message", "part"] if version == 1 else [opencode.messages]:
            for name, text in db.execute(f"SELECT id, data FROM {table} LIMIT 20").fetchall():
                odd = json.dumps(data.draw(damaged(json.loads(text))))
                db.execute(f"UPDATE {table} SET data = ? WHERE id = ?", (odd, name))
        ingest(store, [opencode.put("m1", "assistant", "last").path])
        assert events(store, opencode.session)[-1] == ("reply", "last")


@pytest.mark.parametrize(("code", "failed"), [(1, True), ("1", True), ("0", False), ("", False)])
def test_an_exit_code_may_be_text(store, logs, code, failed):
    export = (SAMPLES / "opencode" / "export.json").read_text(encoding="utf-8")
    changed, count = re.subn(r'"exit": 1\b', f'"exit": {json.dumps(code)}', export)
    (path := logs / "export.json").write_text(changed, encoding="utf-8")
    ingest(store, [path])
    assert count
    assert any(kind == "error" and "cat: " in text for kind, text in events(store)) == failed
