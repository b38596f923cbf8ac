"""Backup folders: making, listing and opening them.

Each holds a copy of the store with its archives and settings, and is itself a data folder.
"""

import filecmp
import json
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .. import clock
from ..config.load import Config
from ..errors import RefusedError, StoreError
from ..files import write_atomically
from ..paths import Home
from .database import Store, as_store_errors, require_sqlite
from .migrations import MIGRATIONS, checked_version, migrate
from .store_file import MADE, existing, lost_at

# MEMTUI_HOME may hold other people's files, so only these exact forms are ever taken for ours.
HEX, STAMP = "[0-9a-f]" * 8, "[0-9]" * 8
ARCHIVES = f"*-{HEX}.jsonl.gz"
AUTOMATIC = f"automatic-{STAMP}-*"
DAILY = f"{AUTOMATIC}-daily*"
COPIES = (AUTOMATIC, f"memtui-backup-{STAMP}-*", f"damaged-{STAMP}-*")
REPLACED = ("automatic-*-before-restore*", "damaged-*")  # stores that a restore set aside
AUTOMATIC_KEPT = 3
SCRATCH = ".memtui-restore"
UNFINISHED = ".unfinished"
MADE_AT = "made-at"  # a file of its own, since copying and forgetting change the others' times
# Format 1 left no mark of its own, but its worker's stamps tell as much.
TRACES = (MADE, "swept", "last-capture")


def copy_home(home: Home, target: Path) -> None:
    """Makes a backup folder, which appears whole or not at all. Capture can go on meanwhile."""
    if target.exists():
        raise RefusedError(f"{target} exists already.")
    draft = Home.at(target.with_name(target.name + UNFINISHED))
    shutil.rmtree(draft.data, ignore_errors=True)
    try:
        draft.data.mkdir(mode=0o700, parents=True)
        draft.store.touch(mode=0o600)
        with (
            existing(home.store, "rw") as source,
            closing(sqlite3.connect(draft.store)) as copy,
        ):
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, which any disk can hold
        draft.archives.mkdir(mode=0o700)
        for archive in home.archives.glob(ARCHIVES):
            _copy_durably(archive, draft.archives / archive.name)
        if home.config_file.is_file():
            _copy_durably(home.config_file, draft.config_file)
        (draft.data / MADE_AT).write_text(repr(time.time()))
        draft.data.rename(target)
        sync_folder(target.parent)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_FULL:
            raise
        raise StoreError(f"Can't write {target}: the disk is full.") from error
    finally:
        shutil.rmtree(draft.data, ignore_errors=True)


def copy_automatically(home: Home, occasion: str) -> Path:
    """Makes a backup before a step that rewrites the store. Only the last few are kept."""
    copy_home(home, target := automatic_name(home, occasion))
    for leftover in home.backups.glob(AUTOMATIC + UNFINISHED):
        shutil.rmtree(leftover, ignore_errors=True)
    copies = [copy for copy in home.backups.glob(AUTOMATIC) if not copy.match(DAILY)]
    prune(copies, AUTOMATIC_KEPT, target)
    return target


def automatic_name(home: Home, occasion: str) -> Path:
    return unused_name(home.backups, f"automatic-{clock.for_file_name(clock.now())}-{occasion}")


def prune(copies: list[Path], kept: int, newest: Path) -> None:
    """Deletes the oldest. `newest` stays even if the clock was set back."""
    for old in sorted({*copies} - {newest}, key=made_at)[: 1 - kept]:
        with suppress(OSError):  # renamed first, so that half a backup never passes for one
            shutil.rmtree(old.rename(old.with_name(old.name + UNFINISHED)))


def made_at(copy: Path) -> float:
    try:
        return float((copy / MADE_AT).read_text())
    except (OSError, ValueError):
        return copy.stat().st_mtime


def sync_folder(folder: Path) -> None:
    """Makes a rename outlast a power cut, where the system has a way to."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def unused_name(folder: Path, name: str) -> Path:
    path, number = folder / name, 1
    while path.exists():
        path = folder / f"{name}-{(number := number + 1)}"
    return path


def _copy_durably(source: Path, target: Path) -> None:
    shutil.copyfile(source, target)
    target.chmod(0o600)
    with target.open("rb+") as file:
        os.fsync(file.fileno())
    if not filecmp.cmp(source, target, shallow=False):
        raise StoreError(f"{target} doesn't read back as it was written. Check the disk.")


def known_backups(home: Home) -> list[Path]:
    """Returns the backups that we made and that are still where we put them."""
    places = [*registered_backups(home), *_copies(home)]
    found = (path for path in places if not path.name.endswith(UNFINISHED))
    return sorted({path for path in found if Home.at(path).store.is_file()})


def had_a_store(home: Home) -> bool:
    """Whether anything in the data folder shows that it once held a store."""
    has_traces = any((home.data / name).exists() for name in TRACES)
    return has_traces or any(home.archives.glob(ARCHIVES)) or bool(known_backups(home))


def last_backup(home: Home) -> Path | None:
    """Returns the newest backup that is fit to go back to after a loss."""
    return max(filter(_is_fallback, known_backups(home)), key=made_at, default=None)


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
    drafts = (path.with_name(path.name + UNFINISHED) for path in registered_backups(home))
    for draft in (*drafts, *_copies(home, UNFINISHED), *home.data.glob(f"{SCRATCH}*")):
        shutil.rmtree(draft, ignore_errors=True)


def unreachable_backups(home: Home) -> list[Path]:
    """Returns the backups that were moved or deleted, or are on a disk that isn't attached."""
    elsewhere = (path for path in registered_backups(home) if not path.is_relative_to(home.backups))
    return [path for path in elsewhere if not path.exists()]


def backup_in(folder: Path) -> Path | None:
    """Returns the folder itself if it is a backup, or else the newest backup in it."""
    if Home.at(folder).store.is_file():
        return folder
    inside = (path.parent for path in folder.glob(f"*/{Home.at(folder).store.name}"))
    whole = [path for path in inside if not path.name.endswith(UNFINISHED)]
    return max([*filter(_is_fallback, whole)] or whole, key=made_at, default=None)


@contextmanager
def open_backup(folder: Path) -> Iterator[Store]:
    """Yields a backup's own store, upgraded to this version's schema. Changes to it stay."""
    backup = Home.at(folder)
    with closing(Store(backup, Config())) as store, as_store_errors(backup.store):
        if checked_version(store.db, backup.store) < len(MIGRATIONS):
            with store.writing():
                migrate(store.db, backup.store)
        yield store


@contextmanager
def opened_copy(folder: Path) -> Iterator[Store]:
    """Yields a temporary copy of a backup's store, so that the backup stays as it is."""
    backup = Home.at(folder)
    with (
        as_store_errors(backup.store),
        tempfile.TemporaryDirectory() as scratch,
        open_backup(working_copy(backup, Path(scratch)).data) as store,
    ):
        yield store


def working_copy(backup: Home, scratch: Path) -> Home:
    """Checks a backup, and copies its store into the scratch folder."""
    check_backup(backup)
    copy = Home.at(scratch / "store")
    copy.data.mkdir(mode=0o700)
    shutil.copy(backup.store, copy.store)
    copy.store.chmod(0o600)
    if (log := Path(f"{backup.store}-wal")).is_file():
        shutil.copy(log, f"{copy.store}-wal")
    return copy


def check_backup(backup: Home) -> None:
    """Raises StoreError unless its store is sound, and this version can open it."""
    require_sqlite()
    with as_store_errors(backup.store), existing(backup.store) as db:
        if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise StoreError(f"{backup.store} is damaged.")
        if not checked_version(db, backup.store):
            raise StoreError(f"{backup.store} is empty.")


def register_backups(home: Home, backups: list[Path]) -> None:
    folders = [str(path) for path in backups]
    write_atomically(home.data / "backups.json", json.dumps(folders, indent=2).encode())


def registered_backups(home: Home) -> list[Path]:
    """Returns where `memtui backup` has made its folders, which may be on any disk."""
    try:
        return [Path(folder) for folder in json.loads((home.data / "backups.json").read_bytes())]
    except (FileNotFoundError, ValueError, TypeError):
        return []
