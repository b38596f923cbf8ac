"""The steps that a fault may cut short, and how to tell that it did no harm."""

import shutil

from faults.history import (
    SECRET,
    archive_all,
    check_sound,
    contents,
    holds,
    record_ids,
    restore_all,
)
from memtui.core.capture.ingest import ingest
from memtui.core.maintenance.backup import back_up, inspect_backup, restore_backup
from memtui.core.maintenance.erasure import Target, What
from memtui.core.maintenance.forget import plan_forget
from memtui.core.store.backups import known_backups
from memtui.core.store.open import open_store
from support import memory_on

# Each with a word that must go.
FORGOTTEN = {
    "forget text": (Target(What.TEXT, SECRET), "zorblax"),
    "forget session": (Target(What.SESSION, "session-1"), "w1x0y0"),
}


def prepare(step, home, logs, start):
    """Leaves the state before the step in `home` and in `start`. Returns its events' ids."""
    with open_store(home) as store:
        if step == "restore backup":
            ingest(store, sorted(logs.iterdir())[:2])
            archive_all(store)
            back_up(store)
            restore_all(store)
        if step != "ingest":
            ingest(store, [logs])
        if step != "archive":
            archive_all(store, only=None if step == "restore" else [3, 5])
        if step in FORGOTTEN:
            back_up(store)
        held = record_ids(store)
    shutil.copytree(home.data, start.data)
    return held


def run(step, home, logs):
    if step == "restore backup":
        restore_backup(home, inspect_backup(next(home.backups.glob("memtui-backup-*"))))
        return
    with open_store(home) as store:  # which is all that a migration takes
        if step == "ingest":
            ingest(store, [logs])
        elif step == "archive":
            archive_all(store)
        elif step == "restore":
            restore_all(store)
        elif step == "backup":
            back_up(store)
        elif step in FORGOTTEN:
            memory_on(store).maintenance.forget(plan_forget(store, FORGOTTEN[step][0]))


def outcome(step, home, logs):
    """What the store holds: now, with its logs back, and with every transcript read again."""
    with open_store(home) as store:
        if step in FORGOTTEN:
            assert not holds(store, FORGOTTEN[step][1])
        if step == "migration":
            assert {row[0] for row in store.db.execute("SELECT marked FROM events")} == {1}
        if step in ("migration", "backup"):
            backups = map(inspect_backup, known_backups(home))
            assert {(b.counts.sessions, b.archives, *b.problems) for b in backups} == {(4, 2)}
        stages = [contents(store)]
        restore_all(store)
        stages.append(contents(store))
        store.db.execute("DELETE FROM sources")
        ingest(store, [logs])
        check_sound(store)
        return [*stages, contents(store)]


def check_unharmed(step, home, logs, held, expected):
    """After a fault nothing is missing, and the same step, run again, ends as it should."""
    if step not in (*FORGOTTEN, "migration", "restore backup"):
        with open_store(home) as store:
            assert held <= record_ids(store)
    run(step, home, logs)
    assert outcome(step, home, logs) == expected
