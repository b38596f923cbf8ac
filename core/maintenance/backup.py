"""Backing up the store with its archives, and going back to a backup."""

import json
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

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
from ..store.copies import COPIES, UNFINISHED, copy_automatically, copy_home, made_at, unused_name
from ..store.counts import Counts, count_memory
from ..store.database import LOCK_WAIT_SECONDS, Store, Upgrade, explained, open_store
from ..store.exclusive import exclusively
from ..store.journal import Job, note_job
from ..store.migrations import checked_version
from ..store.pace import long_write
from ..store.sessions import archived_sessions
from ..store.sqlite_version import require_sqlite
from ..store.store_file import existing, file_for_store, lost_at, note_made
from ..store.view import EVERYTHING
from .carry_over import hand_on

SCRATCH = ".memtui-restore"
REPLACED = ("automatic-*-before-restore*", "damaged-*")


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
        name = f"memtui-backup-{time.strftime('%Y%m%d-%H%M%S')}"
        target = unused_name((into or home.backups).absolute(), name)
        if into and into.exists() and not into.is_dir():
            raise RefusedError(f"{into} is not a folder.")
        earlier = _registered(home)
        _register(home, [*earlier, target])  # first, so that `forget` finds one that was cut short
        try:
            copy_home(home, target)
        except Exception:
            with suppress(OSError):
                _register(home, earlier)
            raise
        check_backup(Home.at(target))
    return target


def known_backups(home: Home) -> list[Path]:
    """Those that we made and that are still where we put them."""
    places = [*_registered(home), *_copies(home)]
    found = (path for path in places if not path.name.endswith(UNFINISHED))
    return sorted({path for path in found if Home.at(path).store.is_file()})


def last_backup(home: Home) -> Path | None:
    """The newest of those to go back to after a loss."""
    return _newest([path for path in known_backups(home) if _is_fallback(path)])


def _newest(backups: list[Path]) -> Path | None:
    return max(backups, key=made_at, default=None)


def _is_fallback(backup: Path) -> bool:
    """Not a store that a restore replaced, nor a copy of the stand-in for a lost one."""
    if any(map(backup.match, REPLACED)):
        return False
    try:
        with existing(Home.at(backup).store) as db:
            return bool(checked_version(db, backup)) and lost_at(db) is None
    except (sqlite3.Error, StoreError):
        return False


def _copies(home: Home, ending: str = "") -> list[Path]:
    return [path for pattern in COPIES for path in home.backups.glob(pattern + ending)]


def remove_unfinished_backups(home: Home) -> None:
    drafts = (path.with_name(path.name + UNFINISHED) for path in _registered(home))
    for draft in (*drafts, *_copies(home, UNFINISHED), *home.data.glob(f"{SCRATCH}*")):
        shutil.rmtree(draft, ignore_errors=True)


def unreachable_backups(home: Home) -> list[Path]:
    """Moved, deleted, or on a disk that isn't attached."""
    return [p for p in _registered(home) if not p.exists() and not p.is_relative_to(home.backups)]


def backup_in(folder: Path) -> Path | None:
    """The folder itself if it is a backup, or else the newest that it holds."""
    if Home.at(folder).store.is_file():
        return folder
    inside = (path.parent for path in folder.glob(f"*/{Home.at(folder).store.name}"))
    whole = [path for path in inside if not path.name.endswith(UNFINISHED)]
    return _newest([*filter(_is_fallback, whole)] or whole)


def archive_problems(store: Store, home: Home) -> list[str]:
    """Which of the store's archives are missing or damaged in `home`. They stop no backup."""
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


@contextmanager
def opened_copy(folder: Path) -> Iterator[Store]:
    """A backup's store in this version's format. Changes to it are thrown away."""
    backup = Home.at(folder)
    with (
        explained(backup.store),
        tempfile.TemporaryDirectory() as scratch,
        open_store(_working_copy(backup, Path(scratch)), Config(), Upgrade.PLAIN) as store,
    ):
        yield store


def restore_backup(home: Home, backup: Backup) -> Path | None:
    """Returns where the store that it replaced was put, if there was one."""
    source = Home.at(backup.folder)
    if source.data.resolve() == home.data.resolve():
        raise RefusedError(f"{backup.folder} is the store itself, not a backup.")
    with explained(home.store):
        home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        exclusively(home),
        tempfile.TemporaryDirectory(dir=home.data, prefix=SCRATCH) as scratch,
    ):
        # Everything is read first: keeping the present state may prune this very backup.
        incoming = _working_copy(source, Path(scratch))
        if source.archives.is_dir():
            shutil.copytree(source.archives, incoming.archives)
        if source.config_file.is_file() and not home.config_file.exists():
            write_atomically(home.config_file, source.config_file.read_bytes())
        with open_store(incoming, Config(), Upgrade.PLAIN) as restored:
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


def _working_copy(backup: Home, scratch: Path) -> Home:
    check_backup(backup)
    copy = Home.at(scratch / "store")
    copy.data.mkdir(mode=0o700)
    shutil.copy(backup.store, copy.store)
    copy.store.chmod(0o600)
    if (log := Path(f"{backup.store}-wal")).is_file():
        shutil.copy(log, f"{copy.store}-wal")
    return copy


def check_backup(backup: Home) -> None:
    require_sqlite()
    with explained(backup.store), existing(backup.store) as db:
        if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise StoreError(f"{backup.store} is damaged.")
        if not checked_version(db, backup.store):
            raise StoreError(f"{backup.store} is empty.")


def _keep_present_state(home: Home, restored: Store) -> Path | None:
    if not home.store.exists():
        return None
    try:
        with open_store(home, Config()) as present:
            hand_on(present, restored)
            if present.db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise DamagedStoreError
        return copy_automatically(home, "before-restore")
    except DamagedStoreError:
        aside = unused_name(home.backups, f"damaged-{time.strftime('%Y%m%d-%H%M%S')}")
        aside.mkdir(mode=0o700, parents=True)
        if home.archives.is_dir():
            shutil.copytree(home.archives, Home.at(aside).archives)
        for path in home.data.glob(f"{home.store.name}*"):
            path.rename(aside / path.name)
        return aside


def _merge_archive(incoming: Path, target: Path) -> bool:
    """The present store must stay whole until it is replaced, so its archives only grow."""
    try:
        archive = read_archive(incoming)
    except StoreError:
        return False  # the plan has said so, and the present one may do instead
    with suppress(StoreError):
        archive = archive.with_events(read_archive(target).events)
    write_archive(target, archive)
    return True


def _register(home: Home, backups: list[Path]) -> None:
    folders = [str(path) for path in backups]
    write_atomically(home.data / "backups.json", json.dumps(folders, indent=2).encode())


def _registered(home: Home) -> list[Path]:
    try:
        return [Path(folder) for folder in json.loads((home.data / "backups.json").read_bytes())]
    except (FileNotFoundError, ValueError, TypeError):
        return []
