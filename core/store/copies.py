"""A copy of the store with its archives and settings. It is itself a folder that memtui opens."""

import filecmp
import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from ..errors import RefusedError, StoreError
from ..paths import Home
from .store_file import existing

# MEMTUI_HOME may hold other people's files, so only these exact forms are ever taken for ours.
HEX, STAMP = "[0-9a-f]" * 8, "[0-9]" * 8
ARCHIVES = f"*-{HEX}.jsonl.gz"
AUTOMATIC = f"automatic-{STAMP}-*"
DAILY = f"{AUTOMATIC}-daily*"
COPIES = (AUTOMATIC, f"memtui-backup-{STAMP}-*", f"damaged-{STAMP}-*")
AUTOMATIC_KEPT = 3
UNFINISHED = ".unfinished"
MADE_AT = "made-at"  # a file of its own, since copying and forgetting change the others' times


def copy_home(home: Home, target: Path) -> None:
    """The target appears whole or not at all. Capture can go on meanwhile."""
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
    """Before a step that rewrites the store. Only the last few such copies are kept."""
    copy_home(home, target := automatic_name(home, occasion))
    for leftover in home.backups.glob(AUTOMATIC + UNFINISHED):
        shutil.rmtree(leftover, ignore_errors=True)
    copies = [copy for copy in home.backups.glob(AUTOMATIC) if not copy.match(DAILY)]
    prune(copies, AUTOMATIC_KEPT, target)
    return target


def automatic_name(home: Home, occasion: str) -> Path:
    return unused_name(home.backups, f"automatic-{time.strftime('%Y%m%d-%H%M%S')}-{occasion}")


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
