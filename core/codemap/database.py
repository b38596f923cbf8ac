"""A map's own SQLite file. It is only a cache, so a damaged or outdated one is made afresh."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..errors import DamagedStoreError
from ..paths import Home
from ..store.database import LOCK_WAIT_SECONDS, Store, as_store_errors

VERSION = 3  # of the tables and of what the readers put in them
FOLDER = "code"
ENDINGS = ("", "-journal")
OWN_FILES = tuple(f"{FOLDER}/map-*.db{ending}" for ending in ENDINGS)

TABLES = (
    "CREATE TABLE about (root TEXT NOT NULL, passed_over TEXT NOT NULL)",
    "CREATE TABLE packages (family TEXT, name TEXT, folder TEXT)",
    "CREATE TABLE aliases (name TEXT, folder TEXT, target TEXT)",
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, language TEXT NOT NULL,
        stamp TEXT NOT NULL, digest BLOB NOT NULL, flaw TEXT NOT NULL)""",
    # `number` counts within a file, and a call's `caller` is such a number, or -1 at the top level.
    """CREATE TABLE definitions (
        file_id INTEGER, number INTEGER, name TEXT, kind TEXT, owner TEXT, inside INTEGER,
        line INTEGER, end_line INTEGER, signature TEXT, doc TEXT, bases TEXT, returns TEXT,
        PRIMARY KEY (file_id, number)) WITHOUT ROWID""",
    "CREATE INDEX definitions_by_name ON definitions (name)",
    """CREATE TABLE imports (
        file_id INTEGER, alias TEXT, module TEXT, name TEXT,
        PRIMARY KEY (file_id, alias, module, name)) WITHOUT ROWID""",
    # One row for all the calls of a name in a file: `sites` is JSON, [[receiver, caller, line]].
    """CREATE TABLE calls (
        file_id INTEGER, name TEXT, count INTEGER, sites TEXT,
        PRIMARY KEY (file_id, name)) WITHOUT ROWID""",
    "CREATE INDEX calls_by_name ON calls (name)",
)
Blanker = Callable[[str], str]
TEXTS = {
    "definitions": ("name", "owner", "signature", "doc", "bases", "returns"),
    "imports": ("alias", "module", "name"),
    "calls": ("name",),
}
NAMINGS = {"packages": ("name", "folder"), "aliases": ("name", "folder", "target")}


def map_path(store: Store, project_id: int) -> Path:
    """The file of a project's map. It goes by the uid, since an id may be given again."""
    uid = store.value("SELECT hex(uid) FROM projects WHERE id = ?", (project_id,)) or ""
    return store.home.data / FOLDER / f"map-{uid[:64]}.db"


def all_maps(home: Home) -> list[Path]:
    return sorted(home.data.glob(OWN_FILES[0]))


def remove(path: Path) -> None:
    with as_store_errors(path):
        for ending in ENDINGS:
            Path(f"{path}{ending}").unlink(missing_ok=True)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection | None]:
    """Yields one steady view of a map, or None if there is none that can be used."""
    if not path.exists():
        yield None
        return
    with as_store_errors(path), closing(_connect(path)) as db:
        db.execute("BEGIN")
        yield db if _version(db, path) == VERSION else None


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens a map for writing, and makes it if need be."""
    with as_store_errors(path):
        if path.exists():
            with closing(_connect(path)) as db:
                usable = _version(db, path) in (0, VERSION)
            if not usable:
                remove(path)
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        with closing(_connect(path)) as db:
            db.execute("PRAGMA secure_delete = ON")  # what a file no longer says is not kept
            db.execute("PRAGMA synchronous = NORMAL")
            if not _version(db, path):
                with writing(db):
                    for table in () if _version(db, path) else TABLES:
                        db.execute(table)
                    db.execute(f"PRAGMA user_version = {VERSION}")
            yield db


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def remove_file(db: sqlite3.Connection, path: str) -> None:
    for (file_id,) in db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchall():
        db.execute("DELETE FROM files WHERE id = ?", (file_id,))
        for table in TEXTS:
            db.execute(f"DELETE FROM {table} WHERE file_id = ?", (file_id,))


def drop_map(store: Store, project_id: int) -> bool:
    """Deletes a project's map, and returns whether it had one.

    Maps that a restored backup left without a project go too, as they may be the same one's.
    """
    existed = map_path(store, project_id).exists()
    others = store.column("SELECT id FROM projects WHERE id != ?", (project_id,))
    for path in {*all_maps(store.home)} - {map_path(store, other) for other in others}:
        remove(path)
    return existed


def forget_text(store: Store, blanked: Blanker) -> None:
    """Blanks a text in every map. A file whose path holds it leaves the map."""
    for path in all_maps(store.home):
        with suppress(DamagedStoreError), opened(path) as db:
            before = db.total_changes
            with writing(db):
                files = db.execute("SELECT id, path FROM files").fetchall()
                blank_files(db, (file_id for file_id, _ in files), blanked)
                for _, name in files:
                    if blanked(name) != name:
                        remove_file(db, name)
                for table, columns in NAMINGS.items():
                    holds = " OR ".join(f"blanked({column}) != {column}" for column in columns)
                    db.execute(f"DELETE FROM {table} WHERE {holds}")
            if db.total_changes != before:
                db.execute("VACUUM")  # an index's inner pages can still hold a key that is gone
            continue
        remove(path)


def blank_files(db: sqlite3.Connection, file_ids: Iterable[int], blanked: Blanker) -> None:
    def in_sites(sites: str) -> str:
        return json.dumps([[blanked(receiver), *rest] for receiver, *rest in json.loads(sites)])

    db.create_function("blanked", 1, blanked)
    db.create_function("blanked_sites", 1, in_sites)
    ids = [(file_id,) for file_id in file_ids]
    changes = [(table, column, "blanked") for table, columns in TEXTS.items() for column in columns]
    for table, column, function in (*changes, ("calls", "sites", "blanked_sites")):
        db.executemany(
            f"""UPDATE OR REPLACE {table} SET {column} = {function}({column})
            WHERE file_id = ? AND {column} != '' AND {function}({column}) != {column}""",
            ids,
        )


def _connect(path: Path) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode=rw"  # never one that was dropped meanwhile
    return sqlite3.connect(address, timeout=LOCK_WAIT_SECONDS, isolation_level=None, uri=True)


def _version(db: sqlite3.Connection, path: Path) -> int:
    """-1 for a damaged file."""
    with suppress(DamagedStoreError), as_store_errors(path):
        return int(db.execute("PRAGMA user_version").fetchone()[0])
    return -1
