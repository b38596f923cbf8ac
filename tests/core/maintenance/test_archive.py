"""Moving raw logs out of the store, and back."""

import gzip
import json
import shutil

import pytest
from faults.history import archive_all, check_sound, contents, restore_all, write_history
from recordings import another_store

from memtui.core import clock
from memtui.core.capture.ingest import ingest
from memtui.core.errors import RefusedError, StoreError
from memtui.core.maintenance.archive import archive, plan_archive, restore
from memtui.core.maintenance.checks import check_store
from memtui.core.maintenance.forget import forget, session_target
from memtui.core.maintenance.space import is_rebuild_pending, space_by_month
from memtui.core.paths import Home
from memtui.core.search.find import search
from memtui.core.store import archive_file
from memtui.core.store.archive_file import archive_files
from memtui.core.store.facts import facts_by_event
from memtui.core.store.open import open_store
from memtui.core.store.sessions import find_session, list_events, list_sessions, list_subagents
from memtui.core.store.view import EVERYTHING, View
from support import SAMPLES, Transcript, events, statuses, stored_bytes


@pytest.fixture
def history(store, logs):
    written = write_history(logs)
    ingest(store, [logs])
    return written


def found(store, query, **options):
    return [hit.event.text for hit in search(store, EVERYTHING, query, **options).hits]


def test_gzip_and_json_alone_read_an_archive(store, history):
    session = find_session(store, "session-0")
    (scout,) = list_subagents(store, session.id)
    said = [(e.kind, e.text) for s in (session, scout) for e in list_events(store, s.id)]
    assert archive_all(store, only=[session.id]).events == len(said)
    (path,) = archive_files(store.home)
    header, *lines = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    assert (header["format"], header["session"]) == ("memtui-archive", "session-0")
    assert [(line["kind"], line["text"]) for line in lines] == said
    assert lines[-1]["subagent"] == "scout" and not path.stat().st_mode & 0o077


def test_memory_stays_and_the_session_is_listed_and_marked(store, history):
    before, listed = contents(store), list_sessions(store, EVERYTHING)
    archive_all(store)
    assert events(store) == [] and not is_rebuild_pending(store.home)
    assert all(contents(store)[name] == before[name] for name in ("facts", "receipts", "ledger"))
    assert [(s.title, s.started_at, s.archived) for s in list_sessions(store, EVERYTHING)] == [
        (s.title, s.started_at, True) for s in listed
    ]
    check_sound(store)


def test_choosing_by_age_project_or_mark(store, said, shop):
    old, _, other = said("a", days_ago=200), said("b"), said("c", days_ago=200, cwd="/dev/blog")

    def chosen(view, **choice):
        return {session.native_id for session in plan_archive(store, view, **choice).sessions}

    cutoff = clock.now() - 90 * clock.DAY
    assert chosen(EVERYTHING, before=cutoff) == {old.id, other.id}
    assert chosen(View(shop), before=cutoff) == {old.id}
    assert chosen(EVERYTHING, only=[find_session(store, other.id).id]) == {other.id}
    assert len(space_by_month(store)) == 3
    archive_all(store, before=cutoff)
    assert chosen(EVERYTHING, before=cutoff) == set() and len(space_by_month(store)) == 1


def test_nothing_leaves_if_the_file_does_not_read_back(store, history, monkeypatch):
    archive_all(store)
    ingest(store, [history[3].prompt("one more").path])
    before, files = contents(store), [path.read_bytes() for path in archive_files(store.home)]
    compress = gzip.compress
    monkeypatch.setattr(gzip, "compress", lambda data, **options: compress(data, **options)[:-9])
    with pytest.raises(StoreError):
        archive_all(store)
    assert contents(store) == before
    assert [path.read_bytes() for path in sorted(store.home.archives.iterdir())] == files


def test_search_finds_the_title_counts_the_rest_and_looks_inside_on_request(store, said, logs):
    said("Tune the wombat cache", "And the numbat queue")
    named = Transcript(logs).prompt("hello").add("ai-title", aiTitle="Quokka migration")
    ingest(store, [named.path])
    archive_all(store)
    assert found(store, "wombat") == ["Tune the wombat cache"]
    assert found(store, "quokka") == ["Quokka migration"]
    assert found(store, "numbat") == []
    assert search(store, EVERYTHING, "numbat").archived_left_out == 2
    assert found(store, "numbat", archived=True) == ["And the numbat queue"]
    assert search(store, EVERYTHING, "numbat", archived=True).archived_left_out == 0


def test_archiving_nine_tenths_shrinks_the_file(store, logs):
    empty = store.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    write_history(logs, sessions=20, turns=100)
    ingest(store, [logs])
    store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    before = store.home.store.stat().st_size
    plan = plan_archive(
        store, EVERYTHING, only=[s.id for s in list_sessions(store, EVERYTHING)[2:]]
    )
    done = archive(store, plan)
    after = sum(path.stat().st_size for path in store.home.data.glob("memtui.db*"))
    assert after - empty < (before - empty) / 4
    assert done.size_after == store.home.store.stat().st_size
    assert 0.5 < plan.bytes / (before - after) < 1.5


def test_no_ingest_brings_logs_back_but_new_turns_come(store, history, logs):
    archive_all(store)

    def held():  # a fork with no turn of its own has a row, but isn't listed
        return contents(store) | {"sessions": list_sessions(store, EVERYTHING)}

    before = held()
    shutil.copy(history[0].path, logs / "copy.jsonl")
    fork = history[1].fork()
    history[2].path.write_bytes(b"\n" + history[2].path.read_bytes())
    assert ingest(store, [logs]).events == 0 and held() == before
    fork.prompt("in the fork")
    history[3].prompt("resumed")
    ingest(store, [logs])
    assert sorted(text for _, text in events(store)) == ["in the fork", "resumed"]
    assert find_session(store, "session-3").title.startswith("Look at part 3")


def test_archiving_twice_then_restoring_gives_the_original(store, history, logs):
    archive_all(store)
    history[3].prompt("We use Rust.").reply("More.", isSidechain=True, agentId="second")
    ingest(store, [logs])
    assert archive_all(store).events == 2
    restore_all(store)
    with another_store(logs) as untouched:
        ingest(untouched, [logs])
        assert contents(store) == contents(untouched)
    session = find_session(store, "session-3")
    assert facts_by_event(store, session.id).keys() < {e.id for e in list_events(store, session.id)}
    assert not archive_files(store.home)
    check_sound(store)
    with pytest.raises(RefusedError, match="not archived"):
        restore(store, session)


def test_every_agents_real_sessions_come_back_exactly(store):
    ingest(store, [SAMPLES])
    before = contents(store)
    moved = archive_all(store).events
    assert restore_all(store) == moved > 100 and contents(store) == before


def test_a_fork_that_was_read_and_archived_before_its_parent_doubles_nothing(store, logs):
    parent = Transcript(logs).prompt("We use Go.")
    ingest(store, [parent.fork().prompt("in the fork").path])
    archive_all(store)
    ingest(store, [parent.prompt("in the parent").path])
    restore_all(store)
    assert sorted(text for _, text in events(store)) == [
        "We use Go.",
        "in the fork",
        "in the parent",
    ]


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_bytes(path.read_bytes()[:-20]), "is damaged"),
        (lambda path: path.write_bytes(b""), "is damaged"),
        (lambda path: path.write_bytes(gzip.compress(b"[]\n")), "is damaged"),
    ],
)
def test_a_missing_or_damaged_archive_is_named_and_never_written_over(store, history, harm, cause):
    archive_all(store)
    path = archive_files(store.home)[0]
    sound = path.read_bytes()
    harm(path)
    with pytest.raises(StoreError, match=cause):
        restore(store, find_session(store, "session-0"))
    for log in history[:2]:
        ingest(store, [log.prompt("resumed").path])
    done = archive_all(store)
    assert done.sessions == 1 and cause in done.problems[0]
    assert events(store) == [("prompt", "resumed")]
    path.write_bytes(sound)
    assert restore(store, find_session(store, "session-0")) > 20


@pytest.mark.parametrize("way", ["doctor", "archive again"])
def test_an_archive_outlives_the_loss_of_its_store(store, logs, tmp_path, way):
    log = Transcript(logs).prompt("We use Go.")
    ingest(store, [logs])
    archive_all(store)
    log.path.write_bytes(b"")
    log.prompt("later")
    home = Home.at(tmp_path / "afresh")
    shutil.copytree(store.home.archives, home.archives)
    with open_store(home) as fresh:
        ingest(fresh, [logs])
        if way == "doctor":
            (finding,) = [found for found in check_store(home) if found.check == "stray archives"]
            finding.fix(home)
        else:
            archive_all(fresh)
            restore_all(fresh)
        assert [text for _, text in events(fresh)] == ["We use Go.", "later"]
        assert statuses(fresh) == {"We use Go": "current"}


@pytest.mark.parametrize("then", ["restore", "forget"])
def test_a_parent_read_after_its_fork_was_archived_gets_its_turns(store, logs, then):
    parent = Transcript(logs).prompt("We use Zorblax for billing.")
    fork = parent.fork().prompt("what if?")
    ingest(store, [fork.path])
    archive_all(store)
    ingest(store, [parent.prompt("on we go").path])
    if then == "forget":
        forget(store, session_target(find_session(store, parent.id)))
        assert b"zorblax" not in stored_bytes(store).lower()
    restore_all(store)
    assert events(store, fork.id) == [("prompt", "what if?")]
    assert len(events(store, parent.id)) == (2 if then == "restore" else 0)


def test_one_damaged_archive_does_not_stop_a_search_of_the_others(store, said):
    first, _ = said("hello", "a numbat"), said("hello", "another numbat")
    archive_all(store)
    archive_file.archive_path(store.home, "claude", first.id).write_text("junk")
    results = search(store, EVERYTHING, "numbat", archived=True)
    assert len(results.hits) == len(results.problems) == 1
