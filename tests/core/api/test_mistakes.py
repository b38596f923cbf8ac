"""What a program gets wrong at first either works, or raises an error that names the cause."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import memtui
from support import Transcript, repository


@pytest.fixture
def folder(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture
def memory(folder):
    with memtui.open(folder) as opened:
        yield opened


@pytest.mark.parametrize("given", [1, "1", "m1", "[m1]", ["m1", 1], {1}])
def test_a_fact_is_named_in_any_usual_way(memory, given):
    fact = memory.facts.remember("We use Go")
    assert [f.pinned for f in memory.facts.pin(given)] == [True]
    assert [f.id for f in memory.facts.get_many(given)] == [fact.id]
    assert [f.status for f in memory.facts.reject(fact)] == ["rejected"]
    assert memory.facts.explain(fact).fact.status == "rejected"


def test_conflicts_sessions_and_projects_are_named_by_id_too(memory, folder, logs):
    log = Transcript(logs, cwd=folder).prompt("We use Postgres for orders.").reply("Noted.")
    assert memory.capture.ingest(str(log.path)).sessions == 1
    (session,) = memory.sessions.list()
    events = memory.sessions.events(session)
    assert memory.sessions.events(session.id) == memory.sessions.events(session.native_id) == events
    assert memory.maintenance.plan_archive(sessions=session).sessions == [session]
    for project in ("shop", folder, memory.project.id):
        assert memory.maintenance.plan_forget(project=project).sessions == 1
    other = memory.facts.remember("Deploys go out on Tuesdays")
    conflict = memory.conflicts.mark("m1", other)
    memory.conflicts.keep(conflict.id, "m1")
    assert [fact.id for fact in memory.facts.list()] == [1]


def test_an_empty_list_of_transcripts_is_not_all_history(memory, folder, home):
    (history := home / ".claude" / "projects" / "shop").mkdir(parents=True)
    Transcript(history, cwd=folder).prompt("We use Go.")
    assert memory.capture.ingest([]).sessions == 0
    assert memory.capture.ingest().sessions == 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: m.facts.get("twelve"), "no fact twelve"),
        (lambda m: m.facts.get(10**30), "no fact 1000"),
        (lambda m: m.conflicts.keep_neither(7), "no open conflict 7"),
        (lambda m: m.sessions.events("nothing"), "no session"),
        (lambda m: m.review.accept("nothing"), "no suggestion"),
        (lambda m: m.projects.merge("a", "b"), "no project a"),
        (lambda m: m.brief.unpublish("loud"), "'loud' is no mode"),
        (lambda m: m.transfer.import_path("missing.md"), "missing"),
        (lambda _: memtui.open("shpo"), "shpo is neither a folder nor"),
    ],
)
def test_what_is_not_there_is_named(memory, call, cause):
    with pytest.raises(memtui.MemtuiError, match=cause):
        call(memory)


def test_closed_memory_and_another_thread_say_so(memory):
    with ThreadPoolExecutor() as pool, pytest.raises(memtui.MemtuiError, match="reopen"):
        pool.submit(memory.counts).result()
    memory.close()
    for call in (memory.counts, memory.facts.list, lambda: memory.facts.remember("We use Go")):
        with pytest.raises(memtui.MemtuiError, match="closed"):
            call()


def test_a_locked_or_damaged_store_is_named_inside_the_block(memory):
    memory.facts.remember("We use Go")
    memory.wait_for_locks(0)
    with closing(sqlite3.connect(memory.home.store)) as other:
        other.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        page = other.execute("SELECT rootpage FROM sqlite_master WHERE name = 'facts'").fetchone()
        (size,) = other.execute("PRAGMA page_size").fetchone()
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(memtui.MemtuiError, match="locked"):
            memory.facts.reject(1)
    memory.close()
    with memory.home.store.open("r+b") as file:
        file.seek((page[0] - 1) * size)
        file.write(b"\xff" * size)
    with memory.reopen() as damaged, pytest.raises(memtui.MemtuiError, match="damaged"):
        damaged.facts.list()


def test_the_programs_own_errors_pass_unchanged(folder):
    with pytest.raises(FileNotFoundError), memtui.open(folder):
        Path("missing").read_text()


def test_the_project_stays_when_the_program_changes_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)
    with memtui.open() as memory:
        monkeypatch.chdir(repository(folder.parent / "blog"))
        assert Path(memory.facts.remember("We use Go").project_path).name == "shop"


def test_a_project_that_appears_meanwhile_comes_into_view(memory, folder):
    assert memory.facts.list() == []
    with memtui.open(folder) as other:
        fact = other.facts.remember("We use Go")
    assert [found.id for found in memory.facts.list()] == [fact.id]


def test_the_past_stays_the_past_when_it_is_opened_again(memory):
    memory.facts.remember("We use Go")
    with memory.as_of("7d") as past, past.reopen() as again, past.as_of("14d") as earlier:
        assert again.facts.list() == earlier.facts.list() == []
        with pytest.raises(memtui.RefusedError, match="past"):
            again.facts.remember("We use Rust")


def test_a_repository_that_has_moved_is_found_by_a_reader(memory, folder):
    memory.facts.remember("We use Go")
    with memtui.open(folder.rename(folder.with_name("moved"))) as reader:
        reader.forbid_changes()
        assert [fact.text for fact in reader.facts.list()] == ["We use Go"]


def test_only_a_change_to_memory_waits_for_the_vault(memory, tmp_path, caplog):
    memory.facts.remember("We use Go")
    memory.transfer.export_vault(tmp_path / "vault", keep_current=True)
    (tmp_path / "vault").rename(tmp_path / "away")
    memory.capture.pause()
    memory.capture.unpause()
    assert caplog.messages == []
    memory.facts.pin(1)
    assert ["out of date" in message for message in caplog.messages] == [True]


def test_a_decision_given_by_its_kinds_name_is_listed_as_one(memory):
    memory.facts.remember("Totals are computed on the server", kind="decision")
    assert [entry.action for entry in memory.ledger.list(decisions_only=True)] == ["decided"]
