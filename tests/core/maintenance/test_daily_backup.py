"""The backup that the worker keeps."""

import os
import shutil
import time

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.clock import DAY
from memtui.core.curate.remember import remember
from memtui.core.errors import StoreError
from memtui.core.maintenance.backup import back_up, inspect_backup, restore_backup
from memtui.core.maintenance.daily_backup import DAILY_KEPT, back_up_if_due
from memtui.core.maintenance.forget import forget, text_target
from memtui.core.maintenance.lost_store import find_loss, start_afresh
from memtui.core.store.backups import MADE_AT, copy_automatically, known_backups, made_at
from memtui.core.store.open import open_store
from memtui.core.store.pauses import Pause, open_pauses, pause
from support import Transcript, statuses, stored_bytes


def let_pass(home, days):
    for copy in known_backups(home):
        (copy / MADE_AT).write_text(repr(made_at(copy) - days * DAY))
    os.utime(home.backups, (time.time() - days * DAY,) * 2)


def after_a_day(store):
    let_pass(store.home, 1.1)
    return back_up_if_due(store)


@pytest.fixture
def first(store):
    assert back_up_if_due(store) is None  # there is nothing to lose yet
    remember(store, "We use Zorblax", None)
    return back_up_if_due(store)


def test_someone_who_never_backed_up_can_go_back(hooks, logs):
    hooks.fire("stop", Transcript(logs).prompt("We use Redis").reply("OK."))
    hooks.wait_for_worker()
    hooks.home.store.unlink()
    restore_backup(hooks.home, inspect_backup(find_loss(hooks.home).backup))
    with open_store(hooks.home) as store:
        assert statuses(store) == {"We use Redis": "current"}


def test_one_is_made_a_day_and_they_push_out_only_each_other(store, first):
    others = {back_up(store), copy_automatically(store.home, "version-1")}
    let_pass(store.home, 0.5)
    assert back_up_if_due(store) is None
    for _ in range(4):
        newest = after_a_day(store)
    daily = {*known_backups(store.home)} - others
    assert newest in daily and len(daily) == DAILY_KEPT
    assert all(path.exists() for path in others)


def test_a_store_that_has_doubled_does_not_wait_a_day(store, first, logs):
    log = Transcript(logs)
    for turn in range(300):
        log.reply(" ".join(f"w{turn}x{n}" for n in range(100)))
    ingest(store, [log.path])
    let_pass(store.home, 0.1)
    assert inspect_backup(back_up_if_due(store)).counts.sessions == 1


def test_forget_reaches_it(store, first):
    forget(store, text_target("zorblax"))
    assert first.exists() and b"zorblax" not in stored_bytes(store).lower()


def test_a_later_pause_outlives_a_loss(store, first, shop):
    pause(store, Pause(shop))
    assert back_up_if_due(store) is None
    store.close()
    store.home.store.unlink()
    with open_store(store.home) as new:
        assert len(open_pauses(new)) == 1


def test_the_lost_stores_backup_is_never_pushed_out(store, first):
    store.close()
    store.home.store.unlink()
    with open_store(store.home) as new:
        remember(new, "We use Go", None)
        assert [after_a_day(new) for _ in range(3)] == [None] * 3
        kept = start_afresh(new)
        assert all(after_a_day(new) for _ in range(3))
        restore_backup(new.home, inspect_backup(kept))
        assert [*statuses(new)] == ["We use Zorblax"]


def test_a_copy_of_a_damaged_store_is_not_kept_nor_tried_at_every_turn(store, first):
    (page,) = store.tuples("SELECT rootpage FROM sqlite_master WHERE name = 'ledger'")[0]
    store.close()
    with store.home.store.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xa5" * 4096)
    with open_store(store.home) as damaged:
        with pytest.raises(StoreError, match="failed its check"):
            after_a_day(damaged)
        assert back_up_if_due(damaged) is None
    assert known_backups(store.home) == [first]


def test_it_does_not_fill_the_disk(store, first, monkeypatch):
    nearly_full = shutil.disk_usage(first)._replace(free=1 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    assert after_a_day(store) is None
