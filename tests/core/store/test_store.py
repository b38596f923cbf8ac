import os
import sqlite3
import subprocess

import pytest

from memtui.core.config.load import Config
from memtui.core.curate.remember import remember
from memtui.core.errors import StoreError
from memtui.core.paths import Home
from memtui.core.store import migrations
from memtui.core.store.database import Store
from memtui.core.store.open import open_store
from support import MEMTUI, facts


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_only_the_owner_can_read_it(store):
    remember(store, "We use Go", None)
    files = list(store.home.data.iterdir())
    assert {path.name for path in files} >= {"memtui.db", "memtui.db-wal"}
    assert all(path.stat().st_mode & 0o077 == 0 for path in (store.home.data, *files))


def test_without_memtui_home_it_lives_in_the_platforms_folder(monkeypatch):
    import platformdirs

    monkeypatch.delenv("MEMTUI_HOME")
    assert Home.default().store.parent == platformdirs.user_data_path("memtui", appauthor=False)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("PRAGMA user_version = 99", "written by a newer memtui"),
        ("PRAGMA application_id = 7", "not a memtui store"),
        (None, "not a SQLite file"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_left_alone(sql, cause):
    home = Home.default()
    with open_store(home) as store:
        store.db.execute(sql or "SELECT 1")
    if sql is None:
        home.store.write_text("hello, " * 100)
    before = home.store.read_bytes()
    with pytest.raises(StoreError, match=cause), open_store(home):
        pass
    assert home.store.read_bytes() == before


def test_a_migration_commits_with_its_version_or_not_at_all(store):
    def failing(db):
        db.execute("CREATE TABLE extra (x)")
        raise RuntimeError

    version = len(migrations.MIGRATIONS)
    migrations.MIGRATIONS.append(failing)
    try:
        with pytest.raises(RuntimeError), open_store(store.home):
            pass
        migrations.MIGRATIONS[-1] = lambda db: db.execute("CREATE TABLE extra (x)")
        with open_store(store.home) as newer:
            assert newer.db.execute("PRAGMA user_version").fetchone()[0] == version + 1
    finally:
        migrations.MIGRATIONS.pop()


def test_first_runs_can_race():
    runs = [subprocess.Popen([*MEMTUI, "remember", "We use Go", "--json"]) for _ in range(6)]
    assert [run.wait() for run in runs] == [0] * 6
    with open_store(Home.default()) as store:
        assert [fact.times_said for fact in facts(store)] == [6]


def test_a_held_lock_is_explained(store):
    impatient = Store(store.home, Config(), lock_wait=0.05)
    with store.writing(), pytest.raises(StoreError, match="locked by another process"):
        remember(impatient, "We use Go", None)
    impatient.close()


def test_the_ledger_cannot_be_shortened(store):
    remember(store, "We use Go", None)
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        store.db.execute("DELETE FROM ledger")
