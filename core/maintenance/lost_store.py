"""Tells the person that the store was deleted or emptied, and what they can do about it.

Capture goes on in a new store, which says so until they go back to a backup or start afresh.
"""

import shlex
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from .. import clock
from ..errors import RefusedError
from ..paths import Home
from ..store.backups import (
    AUTOMATIC,
    had_a_store,
    last_backup,
    made_at,
    unreachable_backups,
    unused_name,
)
from ..store.database import Store, exclusively
from ..store.store_file import existing, is_missing, lost_at

HEADLINE = "Memory was lost: the store was deleted or emptied."
AFRESH = "`memtui doctor --start-afresh`"


@dataclass(frozen=True)
class Loss:
    backup: Path | None  # the newest from before it
    elsewhere: Path | None  # one that isn't where it was made, perhaps on a detached disk

    @property
    def offer(self) -> str:
        if self.backup:
            return f"There is a backup from {clock.to_the_minute(made_at(self.backup))}."
        if self.elsewhere:
            return f"A backup was made in {self.elsewhere}, but isn't there now."
        return "No backup of it is known."

    @property
    def remedy(self) -> str:
        folder = shlex.quote(str(self.backup)) if self.backup else "FOLDER"
        restore = f"`memtui backup --restore {folder}`"
        if self.backup:
            return f"{self.offer} Go back to it with {restore}, or do without it with {AFRESH}."
        return (
            f"{self.offer} If you have one, run {restore}. If not, run {AFRESH},"
            " then `memtui ingest` to read your agents' history again."
        )

    def __str__(self) -> str:
        return f"{HEADLINE} {self.remedy}"


def find_loss(home: Home) -> Loss | None:
    """Returns the loss, if any. It makes no store, and ignores a damaged or locked one."""
    try:
        if is_missing(home):
            # A first run has an empty file for a moment, but leaves its traces only afterwards.
            is_lost = had_a_store(home) and is_missing(home)
        else:
            with existing(home.store, "rw") as db:
                is_lost = lost_at(db) is not None
        if not is_lost:
            return None
        return Loss(last_backup(home), next(reversed(unreachable_backups(home)), None))
    except (OSError, sqlite3.Error):
        return None


def start_afresh(store: Store) -> Path | None:
    """Ends the notice. Returns the lost store's last backup, which no newer one will push out."""
    home = store.home
    with exclusively(home), store.writing():
        if not store.execute("DELETE FROM lost_store").rowcount:
            raise RefusedError("No store was lost, so nothing was changed.")
        if (backup := last_backup(home)) and backup.match(AUTOMATIC):
            stamp = clock.for_file_name(made_at(backup))
            backup = backup.rename(unused_name(home.backups, f"memtui-backup-{stamp}"))
    return backup
