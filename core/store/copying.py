"""A copy of the store with its archives and settings. It is itself a folder that memtui opens."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from ..errors import RefusedError
from ..paths import Home

AUTOMATIC_KEPT = 3
UNFINISHED = ".unfinished"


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
            closing(sqlite3.connect(home.store)) as source,
            closing(sqlite3.connect(draft.store)) as copy,
        ):
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, which any disk can hold
        draft.archives.mkdir(mode=0o700)
        for archive in home.archives.glob("*.jsonl.gz"):
            _copy_durably(archive, draft.archives / archive.name)
        if home.config_file.is_file():
            _copy_durably(home.config_file, draft.config_file)
        draft.data.rename(target)
    finally:
        shutil.rmtree(draft.data, ignore_errors=True)


def copy_automatically(home: Home, occasion: str) -> Path:
    """Before a step that rewrites the store. Only the last few such copies are kept."""
    target = unused_name(home.backups, f"automatic-{time.strftime('%Y%m%d-%H%M%S')}-{occasion}")
    copy_home(home, target)
    for leftover in home.backups.glob(f"automatic-*{UNFINISHED}"):
        shutil.rmtree(leftover, ignore_errors=True)
    copies = sorted(home.backups.glob("automatic-*"), key=lambda path: path.stat().st_mtime_ns)
    for old in [copy for copy in copies if copy != target][: 1 - AUTOMATIC_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    return target


def unused_name(folder: Path, name: str) -> Path:
    path, number = folder / name, 1
    while path.exists():
        path = folder / f"{name}-{(number := number + 1)}"
    return path


def _copy_durably(source: Path, target: Path) -> None:
    shutil.copy(source, target)
    with target.open("rb+") as file:
        os.fsync(file.fileno())
