"""The backup that the worker keeps, so that there is always one to go back to."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from ..clock import DAY
from ..errors import RefusedError, StoreError
from ..paths import Home
from ..store.archive_file import archive_files
from ..store.backups import (
    DAILY,
    automatic_name,
    check_backup,
    copy_home,
    last_backup,
    made_at,
    open_backup,
    prune,
)
from ..store.carry_over import carry_over
from ..store.database import Store, exclusively
from ..store.store_file import existing, lost_at
from .space import store_size

DAILY_KEPT = 2
LARGE_BYTES = 200 << 20  # capture waits for a copy, so a larger store gets one a week
ROOM_FACTOR = 4  # `forget` and `archive` need room as well
RETRY_SECONDS = 3600
PAUSES = "SELECT session, began_at, ended_at FROM pauses"


def back_up_if_due(store: Store) -> Path | None:
    """Makes a backup daily, or once the store has doubled, but never of a lost store's stand-in."""
    home = store.home
    has_memory = store.exists("SELECT 1 FROM sessions UNION ALL SELECT 1 FROM facts LIMIT 1")
    if not has_memory or lost_at(store.db) is not None:
        return None
    with suppress(RefusedError), exclusively(home, wait=0):
        last = last_backup(home)
        lacks_pauses = bool(last and _lacks_pauses(last, store))
        if last and lacks_pauses and last.match(DAILY):
            _add_pauses(last, store)
            lacks_pauses = False
        if (not last or lacks_pauses or _is_outdated(last, store)) and _may_try(store):
            return _back_up(home)
    return None


def _is_outdated(backup: Path, store: Store) -> bool:
    size, age = store_size(store), abs(time.time() - made_at(backup))
    has_doubled = size > 2 * Home.at(backup).store.stat().st_size
    return has_doubled or age > DAY * (7 if size > LARGE_BYTES else 1)


def _lacks_pauses(backup: Path, store: Store) -> bool:
    """After a loss, only a backup can say which turns must stay unread."""
    with existing(Home.at(backup).store) as db:
        return not {*store.tuples(PAUSES)} <= {*db.execute(PAUSES)}


def _add_pauses(backup: Path, store: Store) -> None:
    with open_backup(backup) as copy:
        carry_over(store, copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def _may_try(store: Store) -> bool:
    """Each try changes the folder's time, so one that fails isn't repeated at every turn."""
    home = store.home
    if home.backups.exists() and abs(time.time() - home.backups.stat().st_mtime) < RETRY_SECONDS:
        return False
    size = store_size(store) + sum(path.stat().st_size for path in archive_files(home))
    return shutil.disk_usage(home.data).free > ROOM_FACTOR * size


def _back_up(home: Home) -> Path:
    copy_home(home, target := automatic_name(home, "daily"))
    try:
        check_backup(Home.at(target))
    except StoreError:  # a copy of a damaged store must not push out a good one
        shutil.rmtree(target, ignore_errors=True)
        raise StoreError("The daily backup failed its check. Run `memtui doctor`.") from None
    prune([*home.backups.glob(DAILY)], DAILY_KEPT, target)
    return target
