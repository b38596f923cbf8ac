"""Backups, going back to one, and the automatic ones."""

import shutil
import subprocess

import pytest
from faults.history import archive_all, check_sound, contents, restore_all, write_history
from recordings import another_store

from memtui.core.capture.ingest import ingest
from memtui.core.config.recall import Limits
from memtui.core.curate.remember import remember
from memtui.core.errors import MemtuiError
from memtui.core.exporters.rules_file import publish
from memtui.core.maintenance.backup import back_up, inspect_backup, restore_backup
from memtui.core.maintenance.forget import forget, text_target
from memtui.core.paths import Home
from memtui.core.store.archive_file import archive_files
from memtui.core.store.backups import AUTOMATIC_KEPT, copy_automatically, known_backups, open_backup
from memtui.core.store.open import open_store
from memtui.core.store.pauses import Pause, open_pauses, pause
from memtui.core.store.published import list_published
from support import MEMTUI, SHOP, events, statuses


@pytest.fixture
def history(store, logs):
    written = write_history(logs)
    ingest(store, [logs])
    archive_all(store, only=[1, 3])
    return written


def archives(home):
    return {path.name: path.read_bytes() for path in archive_files(home)}


def test_going_back_gives_the_store_and_archives_as_they_were(store, history, logs, shop):
    before, files, folder = contents(store), archives(store.home), back_up(store)
    remember(store, "We use Rust", shop)
    ingest(store, [history[0].prompt("later").path])
    archive_all(store)
    kept = restore_backup(store.home, inspect_backup(folder))
    assert contents(store) == before and archives(store.home) == files
    with open_store(Home.at(kept)) as previous:
        restore_all(previous)
        assert "We use Rust" in statuses(previous) and ("prompt", "later") in events(previous)
    assert ingest(store, [logs]).events == 1


def test_a_backup_restores_on_another_machine(store, history, tmp_path):
    store.home.config_file.write_text("half_life_days = 9\n")
    folder, elsewhere = back_up(store, tmp_path / "disk"), Home.at(tmp_path / "new" / "memtui")
    assert not any(path.stat().st_mode & 0o077 for path in folder.rglob("memtui.db"))
    assert restore_backup(elsewhere, inspect_backup(tmp_path / "disk")) is None
    with open_store(elsewhere) as restored:
        assert restore_all(restored) == restore_all(store) > 0
        assert contents(restored) == contents(store)
        assert restored.config.general.half_life_days == 9


def test_pauses_rules_files_and_used_ids_outlive_going_back(store, shop):
    folder = back_up(store)
    used = remember(store, "We use Go", shop).id
    published = publish(store, "home", SHOP, Limits(1000, 0, 30))
    pause(store, Pause(shop))
    restore_backup(store.home, inspect_backup(folder))
    assert open_pauses(store) == [Pause(shop)] and [p.path for p in list_published(store)] == [
        str(published)
    ]
    assert remember(store, "We use Rust", shop).id > used


@pytest.mark.parametrize("damaged", [slice(0, 100), slice(4096, None), slice(-40_000, None)])
def test_restoring_over_a_corrupt_store(store, history, damaged):
    before, folder, home = contents(store), back_up(store), store.home
    archive_all(store)
    store.close()
    data = bytearray(home.store.read_bytes())
    data[damaged] = b"\xa5" * len(data[damaged])
    home.store.write_bytes(data)
    files = archives(home)
    aside = Home.at(restore_backup(home, inspect_backup(folder)))
    assert aside.store.read_bytes() == data and archives(aside) == files
    with open_store(home) as restored:
        assert contents(restored) == before and restore_all(restored) > 0
        check_sound(restored)


def test_a_damaged_backup_or_the_store_itself_is_refused(store, history, tmp_path):
    before, backup = contents(store), Home.at(back_up(store))
    backup.store.write_bytes(backup.store.read_bytes()[:20_000])
    for folder, cause in (
        (backup.data, "damaged"),
        (store.home.data, "itself"),
        (tmp_path / "home", "no "),
    ):
        with pytest.raises(MemtuiError, match=cause):
            restore_backup(store.home, inspect_backup(folder))
    assert contents(store) == before


def test_a_lost_archive_stops_no_backup_and_no_restore(store, history):
    archive_files(store.home)[0].unlink()
    before, backup = contents(store), inspect_backup(back_up(store))
    assert len(backup.problems) == 1 and "is missing" in backup.problems[0]
    restore_backup(store.home, backup)
    assert contents(store) == before


def test_the_newest_backup_is_still_the_newest_after_a_forget(store, tmp_path):
    made = [inspect_backup(back_up(store, tmp_path / "disk")) for _ in range(3)]
    (made[0].folder / "note.txt").touch()
    forget(store, text_target("zorblax"))
    assert inspect_backup(tmp_path / "disk") == made[-1]


def test_backups_made_during_capture_are_whole(store, logs, tmp_path):
    write_history(logs, sessions=30)
    made = []
    with subprocess.Popen([*MEMTUI, "ingest", logs], stdout=subprocess.DEVNULL) as capture:
        while capture.poll() is None:
            if events(store):
                made.append(back_up(store, tmp_path / "disk"))
    assert capture.returncode == 0 and made
    for folder in {made[0], made[len(made) // 2]}:
        with another_store(logs) as other:
            restore_backup(other.home, inspect_backup(folder))
            check_sound(other)
            ingest(other, [logs])
            assert contents(other) == contents(store)
    shutil.rmtree(tmp_path / "disk")


def test_a_migration_is_preceded_by_a_backup_and_few_are_kept(store, history, request):
    ours, before = back_up(store), contents(store)
    older = [copy_automatically(store.home, f"version-{9 - n}") for n in range(AUTOMATIC_KEPT)]
    request.getfixturevalue("newer_version")
    for _ in range(2):
        with open_store(store.home) as upgraded:
            assert upgraded.db.execute("SELECT min(marked) FROM events").fetchone()[0] == 1
    (newest,) = set(known_backups(store.home)) - {ours, *older}
    assert set(known_backups(store.home)) == {ours, *older[1:], newest}
    assert b", marked INTEGER" not in Home.at(newest).store.read_bytes()
    with open_backup(newest) as copy:
        assert contents(copy) == before and archives(copy.home) == archives(store.home)


def test_going_back_in_the_middle_of_a_transcript_skips_none_of_it(store, logs):
    backups = [inspect_backup(back_up(store))]
    (log,) = write_history(logs, sessions=1, turns=200)
    ingest(store, [log.path], lambda *_: backups and restore_backup(store.home, backups.pop()))
    ingest(store, [log.path])
    assert len(events(store)) == 602
