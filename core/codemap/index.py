"""Brings a map up to date. Only files that changed are read, and the store is only read."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..errors import DamagedStoreError
from ..repo.source_files import Sources, find_sources, language_of
from ..store.database import Store
from ..store.tombstones import Tombstones
from ..text.display import printable
from .database import blank_files, map_path, opened, remove, remove_file, writing

if TYPE_CHECKING:
    from .outline import Outline

Progress = Callable[[int, int], None]

LARGEST = 1_000_000
BATCH = 250  # files a transaction: an interrupted index keeps what it has done
SETTLED_NS = 2 * 10**9  # a file can change again within one tick of a coarse clock
MINIFIED_LINE = 500  # bytes, on average
UNREAD = ("", b"")  # a stamp and a digest that no file has


@dataclass(frozen=True)
class Update:
    parsed: int
    removed: int


class _Read(NamedTuple):
    path: str
    stamp: str
    digest: bytes
    flaw: str = ""
    outline: "Outline | None" = None


def update(
    store: Store, project_id: int, root: Path, progress: Progress = lambda *_: None
) -> Update:
    """Updates a project's map from the files below `root`. A damaged map is made again."""
    path = map_path(store, project_id)
    sources = find_sources(root, store.config.excludes_below(root))
    with suppress(DamagedStoreError), opened(path) as db:
        return _update(store, db, root, sources, progress)
    remove(path)
    with opened(path) as db:
        return _update(store, db, root, sources, progress)


def _update(
    store: Store, db: sqlite3.Connection, root: Path, sources: Sources, progress: Progress
) -> Update:
    known = {row[0]: row[1:] for row in db.execute("SELECT path, stamp, digest FROM files")}
    stamps = {path: _stamp(status) for path, status in sources.files.items()}
    due = sorted(path for path, stamp in stamps.items() if stamp != known.get(path, UNREAD)[0])
    blanked = _blanker(store)
    due = [path for path in due if blanked(path) == path]
    parsed = 0
    for start in range(0, len(due), BATCH):
        progress(start, len(due))
        digests = {p: known.get(p, UNREAD)[1] for p in due[start : start + BATCH]}
        batch = [_read(root, path, sources.files[path], digest) for path, digest in digests.items()]
        with writing(db):
            ids = [_replace(db, r) for r in batch if not r.digest or r.digest != digests[r.path]]
            for read in batch:
                db.execute("UPDATE files SET stamp = ? WHERE path = ?", (read.stamp, read.path))
            # Asked under the map's lock, so that a `forget` that ran meanwhile isn't undone.
            if store.exists("SELECT 1 FROM forgotten_text"):
                blank_files(db, ids, _blanker(store))
        parsed += sum(read.outline is not None for read in batch)
    gone = known.keys() - stamps.keys()
    layout: dict[str, list[tuple[str, ...]]] = {
        "packages": [p for p in sources.packages if all(blanked(t) == t for t in p[1:])],
        "aliases": [a for a in sources.aliases if all(blanked(t) == t for t in a)],
        "about": [(printable(str(root)), json.dumps(sources.passed_over, sort_keys=True))],
    }
    if gone or layout != {t: db.execute(f"SELECT * FROM {t}").fetchall() for t in layout}:
        with writing(db):
            for path in gone:
                remove_file(db, path)
            for table, rows in layout.items():
                db.execute(f"DELETE FROM {table}")
                _insert(db, table, rows)
    return Update(parsed, len(gone))


def _blanker(store: Store) -> Callable[[str], str]:
    """Forgotten text stays out however new the file is, or any edit would bring it back."""
    return partial(Tombstones(store).blanked, said_at=0)


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _read(root: Path, path: str, status: os.stat_result, known_digest: bytes) -> _Read:
    stamp = _stamp(status) if abs(time.time_ns() - status.st_mtime_ns) > SETTLED_NS else ""
    if status.st_size > LARGEST:
        return _Read(path, stamp, b"", "huge")
    try:
        with open(root / path, "rb") as file:
            source = file.read(LARGEST)
    except OSError:
        return _Read(path, "", b"", "unreadable")
    digest = hashlib.sha256(source).digest()[:16]
    if digest == known_digest:
        return _Read(path, stamp, digest)
    if b"\0" in source:
        return _Read(path, stamp, digest, "binary")
    has_long_lines = len(source) > MINIFIED_LINE * (source.count(b"\n") + 4)
    if has_long_lines or ".min." in path.rpartition("/")[2]:
        return _Read(path, stamp, digest, "minified")
    from .outline import outline_of  # an unchanged tree never loads tree-sitter

    outline = outline_of(source, language_of(path) or "")
    return _Read(path, stamp, digest, "partial" if outline.is_partial else "", outline)


def _replace(db: sqlite3.Connection, read: _Read) -> int:
    remove_file(db, read.path)
    row = (read.path, language_of(read.path), read.stamp, read.digest, read.flaw)
    file_id = db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
    assert file_id
    if outline := read.outline:
        definitions = enumerate(outline.definitions)
        calls = [(name, len(sites), json.dumps(sites)) for name, sites in outline.calls.items()]
        _insert(db, "definitions", [(file_id, number, *entry) for number, entry in definitions])
        _insert(db, "imports", [(file_id, *row) for row in outline.imports])
        _insert(db, "calls", [(file_id, *row) for row in calls])
    return file_id


def _insert(db: sqlite3.Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    if rows:
        db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
