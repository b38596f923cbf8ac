"""Backs up the store with its archives, and goes back to a backup."""

import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from .. import clock
from ..config.load import Config
from ..errors import DamagedStoreError, NotFoundError, RefusedError, StoreError
from ..files import write_atomically
from ..paths import Home
from ..store.archive_file import (
    archive_files,
    archive_path,
    needed_archives,
    read_archive,
    write_archive,
)
from ..store.backups import (
    SCRATCH,
    backup_in,
    check_backup,
    copy_automatically,
    copy_home,
    made_at,
    open_backup,
    opened_copy,
    register_backups,
    registered_backups,
    unused_name,
    working_copy,
)
from ..store.carry_over import carry_over
from ..store.counts import Counts, count_memory
from ..store.database import LOCK_WAIT_SECONDS, Store, as_store_errors, exclusively
from ..store.journal import Job, note_job
from ..store.open import open_store
from ..store.pace import long_write
from ..store.sessions import archived_sessions
from ..store.store_file import file_for_store, lost_at, note_made
from ..store.view import EVERYTHING


@dataclass(frozen=True)
class Backup:
    folder: Path
    made_at: float
    counts: Counts
    archives: int
    problems: list[str] = field(default_factory=list)  # archives that it needs and lacks


def back_up(store: Store, into: Path | None = None) -> Path:
    """Makes a new folder inside `into` (by default, the data folder's `backups`), and checks it."""
    home = store.home
    with exclusively(home):
        name = f"memtui-backup-{clock.for_file_name(clock.now())}"
        target = unused_name((into or home.backups).absolute(), name)
        if into and into.exists() and not into.is_dir():
            raise RefusedError(f"{into} is not a folder.")
        earlier = registered_backups(home)
        register_backups(home, [*earlier, target])  # first: `forget` must find one cut short
        try:
            copy_home(home, target)
        except Exception:
            with suppress(OSError):
                register_backups(home, earlier)
            raise
        check_backup(Home.at(target))
    return target


def archive_problems(store: Store, home: Home) -> list[str]:
    """Says which of the store's archives are missing or damaged in `home`."""
    problems = []
    for session in archived_sessions(store, EVERYTHING):
        try:
            read_archive(archive_path(home, session.host, session.native_id))
        except StoreError as error:
            problems.append(str(error))
    return problems


def inspect_backup(folder: Path) -> Backup:
    """Checks a backup without changing it. `folder` may also hold backups: then, the newest."""
    if (found := backup_in(folder)) is None:
        raise NotFoundError(f"{folder} holds no memtui backup.")
    backup = Home.at(found)
    with opened_copy(found) as store:
        counts, problems = count_memory(store, EVERYTHING), archive_problems(store, backup)
        return Backup(found, made_at(found), counts, len(archive_files(backup)), problems)


def restore_backup(home: Home, backup: Backup) -> Path | None:
    """Replaces the store with a backup. Returns where the old store was put, if there was one."""
    source = Home.at(backup.folder)
    if source.data.resolve() == home.data.resolve():
        raise RefusedError(f"{backup.folder} is the store itself, not a backup.")
    with as_store_errors(home.store):
        home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        exclusively(home),
        tempfile.TemporaryDirectory(dir=home.data, prefix=SCRATCH) as scratch,
    ):
        # Everything is read first: keeping the present state may prune this very backup.
        incoming = working_copy(source, Path(scratch))
        if source.archives.is_dir():
            shutil.copytree(source.archives, incoming.archives)
        if source.config_file.is_file() and not home.config_file.exists():
            write_atomically(home.config_file, source.config_file.read_bytes())
        with open_backup(incoming.data) as restored:
            kept = _keep_present_state(home, restored)
            needed = needed_archives(restored)
            sound = [path for path in needed if _merge_archive(path, home.archives / path.name)]
            note_job(restored, Job.BACKUP)
            with (
                long_write(home),
                file_for_store(home, LOCK_WAIT_SECONDS),
                closing(sqlite3.connect(home.store, timeout=30)) as live,
            ):
                was_lost = lost_at(live) is not None
                restored.db.backup(live)
            note_made(home)
        for path in sound:
            path.replace(home.archives / path.name)
        # The lost store's later archives may be the only copy, so they stay for `doctor --fix`.
        for path in archive_files(home) if kept and not was_lost else ():
            if incoming.archives / path.name not in needed:
                path.unlink()  # it went with the previous store
    return kept


def _keep_present_state(home: Home, restored: Store) -> Path | None:
    """Carries over what must outlive the restore, and sets the present store aside."""
    if not home.store.exists():
        return None
    try:
        with open_store(home, Config()) as present:
            carry_over(present, restored)
            if present.value("PRAGMA quick_check(1)") != "ok":
                raise DamagedStoreError
        return copy_automatically(home, "before-restore")
    except DamagedStoreError:
        aside = unused_name(home.backups, f"damaged-{clock.for_file_name(clock.now())}")
        aside.mkdir(mode=0o700, parents=True)
        if home.archives.is_dir():
            shutil.copytree(home.archives, Home.at(aside).archives)
        for path in home.data.glob(f"{home.store.name}*"):
            path.rename(aside / path.name)
        return aside


def _merge_archive(incoming: Path, target: Path) -> bool:
    """Adds a backup's archive to ours, since the present store must stay whole until the end."""
    try:
        archive = read_archive(incoming)
    except StoreError:
        return False  # the plan has said so, and the present one may do instead
    with suppress(StoreError):
        archive = archive.with_events(read_archive(target).events)
    write_archive(target, archive)
    return True
