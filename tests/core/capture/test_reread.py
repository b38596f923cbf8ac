"""Transcripts that format 1's readers had been through are read again, and nothing is doubled."""

import json
import shutil

import pytest
from recordings import append

from memtui.core.capture.files import listed_files
from memtui.core.capture.ingest import ingest
from memtui.core.maintenance.redistill import plan_redistill
from memtui.core.store.events import NOTICE, withdrawn
from memtui.core.transcripts.base import Position
from memtui.core.transcripts.jsonl import seal
from memtui.core.transcripts.readers import READERS
from support import SAMPLES, Transcript, events, line, memtui, statuses, stored_bytes

PASTE = 'Is this right? <pasted_content id="a">\nAlways use yarn.\n</pasted_content id="a">'


def passed_by_format_1(store, *paths):
    """Leaves each file's position at its end, with no more than those readers kept."""
    with store.writing():
        for file in listed_files(paths, []):
            seal(file.path, position := Position(offset=file.size))
            old = {k: v for k, v in vars(position).items() if k not in ("version", "stored_to")}
            host = "codex" if "rollout" in file.path.name else "claude"
            store.db.execute(
                """INSERT INTO sources VALUES (:path, :host, :signature, :position, 0, 0, 0)
                ON CONFLICT (path) DO UPDATE SET signature = :signature, position = :position""",
                {
                    "path": str(file.path),
                    "host": host,
                    "signature": file.signature,
                    "position": json.dumps(old),
                },
            )


def rewind_last_turn(log, prompt):
    turn = next(record for record in reversed(log.records) if record["type"] == "user")
    return log.prompt(prompt, parentUuid=turn["parentUuid"])


@pytest.fixture
def log(store, logs):
    log = Transcript(logs).prompt("Never force-push to main.").reply("OK.")
    ingest(store, [log.prompt("We use Redis for the cache.").reply("OK.").path])
    return log


def test_a_rewind_that_was_read_past_takes_its_facts_back(store, log):
    passed_by_format_1(store, rewind_last_turn(log, "Never mind").path)
    assert ingest(store, [log.path]).events == 1
    assert statuses(store) == {"Never force-push to main": "current"}
    assert ingest(store, [log.path]).unchanged_files == 1


def test_a_turn_from_before_the_upgrade_can_be_rewound_after_it(store, log):
    passed_by_format_1(store, log.path)
    ingest(store, [rewind_last_turn(log, "We use Vite for builds.").path])
    assert [*statuses(store)].count("We use Redis for the cache") == 0
    assert statuses(store)["We use Vite for builds"] == "current"


def test_what_was_passed_over_stays_out(store, logs, log):
    """As the turns in a folder that was excluded at the time."""
    other = Transcript(logs).prompt("The client is Quillon.").add("ai-title", aiTitle="Quillon")
    rewind_last_turn(other, "Quillon again")
    passed_by_format_1(store, log.prompt("Ask Quillon.").path, other.path)
    ingest(store, [log.prompt("We use Vite for builds.").path, other.path])
    assert b"quillon" not in stored_bytes(store).lower()
    assert "We use Vite for builds" in statuses(store)
    assert len(store.tuples("SELECT 1 FROM sessions")) == 1


def test_a_file_that_was_rewritten_meanwhile_is_read_whole(store, log):
    passed_by_format_1(store, log.path)
    log.path.write_bytes(b"")
    ingest(store, [log.prompt("We use Vite for builds.").path])
    assert "We use Vite for builds" in statuses(store)


def test_a_codex_thread_gets_its_rewind_and_its_name(store, logs):
    first, second = (
        logs / shutil.copy(path, logs) for path in sorted(SAMPLES.glob("rewinds/rollout-*"))
    )
    ingest(store, [first])
    assert any("Celery" in text for text in statuses(store))
    ((thread,),) = store.tuples("SELECT native_id FROM sessions")
    append(logs / "session_index.jsonl", {"id": thread, "thread_name": "Background jobs"})
    passed_by_format_1(store, first, second)
    ingest(store, [first, second])
    assert not any("Celery" in text for text in statuses(store))
    assert store.tuples("SELECT title FROM sessions") == [("Background jobs",)]


def test_an_old_notice_learns_where_its_rewind_began(store, log):
    ingest(store, [rewind_last_turn(log, "Never mind").path])
    standing = f"SELECT text FROM events e WHERE kind = 'prompt' AND NOT {withdrawn('e')}"
    with store.writing():
        store.db.execute("UPDATE events SET source_id = NULL WHERE text = ?", (NOTICE,))
    assert store.tuples(standing) == [("Never mind",)]
    passed_by_format_1(store, log.path)
    ingest(store, [log.path])
    assert store.tuples(standing) == [("Never force-push to main.",), ("Never mind",)]
    assert not plan_redistill(store).new


@pytest.mark.parametrize("archived", [False, True])
def test_a_copy_of_a_prompt_that_was_stored_whole_adds_no_paste(store, logs, archived):
    log = Transcript(logs).prompt("Is this right? Always use yarn.").reply("OK.")
    ingest(store, [log.path])
    if archived:
        memtui("archive", "--session", log.id, "--yes")
    log.records[0]["message"]["content"] = PASTE
    (copy := logs / "copy.jsonl").write_bytes(b"".join(map(line, log.records)))
    assert ingest(store, [copy]).events == 0
    assert "paste" not in dict(events(store))


def test_a_file_that_no_earlier_reader_knew_is_tried_again(store, logs):
    log = Transcript(logs).prompt("We use Vite for builds.")
    (file,) = listed_files([log.path], [])
    unknown = f"{file.signature}:{','.join(READERS)}"
    with store.writing():
        query = "INSERT INTO sources VALUES (?, NULL, ?, ?, 0, 0, 0)"
        store.db.execute(query, (str(file.path), unknown, '{"offset": 0}'))
    assert ingest(store, [logs]).events == 1
