"""Others can write while a long job runs, and the job heeds what they wrote."""

import sqlite3
import threading
from contextlib import closing

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.curate.projects import merge_projects, plan_merge
from memtui.core.curate.remember import remember
from memtui.core.maintenance import archive as archiving
from memtui.core.maintenance import erase_rows
from memtui.core.maintenance.checks import check_store
from memtui.core.maintenance.forget import forget, project_target, text_target
from memtui.core.store import database, indexes, pace
from memtui.core.store.database import Store
from memtui.core.store.open import open_store
from memtui.core.store.projects import find_project
from memtui.core.store.view import EVERYTHING
from support import SHOP, Transcript, stored_bytes

BLOG = "/home/dev/blog"
JOBS = {
    "forget text": lambda store: forget(store, text_target("zorblax")),
    "forget project": lambda store: forget(store, project_target(store, find_project(store, BLOG))),
    "archive": lambda store: archiving.archive(store, archiving.plan_archive(store, EVERYTHING)),
    "merge": lambda store: merge_projects(store, *(find_project(store, f) for f in (BLOG, SHOP))),
}


@pytest.fixture
def history(store, said):
    said("We use pnpm.")
    for day in range(3):
        said(*(f"look at zorblax{n} again" for n in range(6)), cwd=BLOG, days_ago=2 + day)


@pytest.mark.parametrize("job", JOBS)
def test_writes_between_its_steps_are_stored_and_found(store, logs, history, job, monkeypatch):
    """Each gap lets in a writer that would fail at once if the lock were held."""
    for module in (indexes, erase_rows):
        monkeypatch.setattr(module, "EVENTS_AT_ONCE", 5)
    monkeypatch.setattr(pace, "WORK_SECONDS", 0)
    written = []

    def gap(self):
        if not store.db.in_transaction and len(written) < 12:
            written.append(log := Transcript(logs).prompt(f"see quux{len(written)} today"))
            with closing(Store(store.home, store.config, lock_wait=0)) as other:
                ingest(other, [log.path])

    monkeypatch.setattr(pace.Pace, "rest", gap)
    JOBS[job](store)
    assert len(written) >= 3
    query = "SELECT count(*) FROM event_index WHERE event_index MATCH 'quux*'"
    assert store.tuples(query) == [(len(written),)]
    assert all(finding.ok for finding in check_store(store.home))
    assert not job.startswith("forget") or b"zorblax" not in stored_bytes(store)


def test_the_new_index_follows_changes_to_what_it_already_holds(store, history, monkeypatch):
    monkeypatch.setattr(indexes, "EVENTS_AT_ONCE", 5)

    def gap(self):
        with indexes.writing_events(store) as writer:
            writer.reword(1, "reworded meanwhile")
            writer.remove(2)

    monkeypatch.setattr(pace.Pace, "rest", gap)
    indexes.index_afresh(store)
    assert store.tuples("SELECT rowid FROM event_index WHERE event_index MATCH 'meanwhile'") == [
        (1,)
    ]
    assert all(finding.ok for finding in check_store(store.home))


def test_planning_a_merge_needs_no_write_lock(store, history):
    with closing(sqlite3.connect(store.home.store)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert plan_merge(store, find_project(store, SHOP), find_project(store, BLOG)).facts == 1


def test_a_writer_waits_out_a_step_that_cannot_be_split(store, shop, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.01)
    asked, locked = threading.Semaphore(0), threading.Event()

    def ask(home):
        answer = pace.in_a_long_write(home)
        asked.release()
        return answer

    def hold():
        with open_store(store.home) as job, pace.long_write(job.home), job.writing():
            locked.set()
            for _ in range(3):
                asked.acquire(timeout=60)

    monkeypatch.setattr(database, "in_a_long_write", ask)
    (thread := threading.Thread(target=hold)).start()
    locked.wait()
    store.wait_for_locks(0.2)
    assert remember(store, "We use pnpm", shop).in_force
    thread.join()
