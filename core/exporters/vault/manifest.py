"""The record of what we wrote, in the vault's hidden `.memtui` folder, so that it moves with it."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

from ...errors import RefusedError
from ...locking import Lock
from .folder import read
from .merge import Outline
from .names import digest

FOLDER = ".memtui"
VERSION = 1
WAIT_SECONDS = 30.0
SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS pages (
        key TEXT PRIMARY KEY, path TEXT, wanted TEXT, naming INTEGER, digest TEXT, outline TEXT);
    CREATE TABLE IF NOT EXISTS pending (
        key TEXT PRIMARY KEY, path TEXT, wanted TEXT, naming INTEGER, digest TEXT, outline TEXT,
        written TEXT);
    PRAGMA user_version = {VERSION};"""


class Naming(IntEnum):
    OURS = 0
    LINKED = 1  # an earlier name of ours, to which the person's notes link
    THEIRS = 2  # they renamed or moved the file
    NOTES = 3  # no page any more: what they had written on one


@dataclass(frozen=True)
class Entry:
    key: str
    path: str
    wanted: str  # a hash of the path that the page asked for
    naming: Naming = Naming.OURS
    digest: str = ""  # of our side of the page


class Manifest:
    """Each page's file, what our side of it was, and some notes. `open_manifest` gives one."""

    def __init__(self, root: Path) -> None:
        self._path = manifest_path(root)
        with self._explained():
            self._db = sqlite3.connect(self._path, isolation_level=None)
        self.entries: dict[str, Entry] = {}

    def load(self, root: Path) -> None:
        self._run("PRAGMA synchronous = OFF")
        self._run("PRAGMA secure_delete = ON")
        if (version := self._run("PRAGMA user_version")[0][0]) > VERSION:
            raise RefusedError(f"{self._path} was written by a newer memtui. Upgrade memtui.")
        if not version:
            with self._explained():
                self._db.executescript(SCHEMA)
        # A run that was cut short may or may not have written the page that it had announced.
        for *row, written in self._run("SELECT * FROM pending"):
            path = root / row[1]
            if _is_inside(row[1]) and path.is_file() and digest(read(path).text) == written:
                self._run("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", row)
            self._run("DELETE FROM pending WHERE key = ?", row[:1])
        rows = self._run("SELECT key, path, wanted, naming, digest FROM pages")
        self.entries = {
            key: Entry(key, path, wanted, Naming(naming), hashed)
            for key, path, wanted, naming, hashed in rows
            if _is_inside(path)
        }

    def outline(self, key: str) -> Outline | None:
        rows = self._run("SELECT outline FROM pages WHERE key = ?", (key,))
        return Outline(*json.loads(rows[0][0])) if rows else None

    @contextmanager
    def writing(self, entry: Entry, outline: Outline, text: str) -> Iterator[None]:
        """Records a page that the block writes.

        It is announced first, or after a crash our own new lines would pass for the person's.
        """
        row = (*astuple(entry), json.dumps([outline.properties, outline.lines]))
        self._run("REPLACE INTO pending VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, digest(text)))
        yield
        self._run("BEGIN")
        self._run("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", row)
        self._run("DELETE FROM pending WHERE key = ?", (entry.key,))
        self._run("COMMIT")
        self.entries[entry.key] = entry

    def move(self, entry: Entry) -> None:
        query = "UPDATE pages SET path = ?, wanted = ?, naming = ? WHERE key = ?"
        self._run(query, (entry.path, entry.wanted, entry.naming, entry.key))
        self.entries[entry.key] = entry

    def drop(self, key: str) -> None:
        self._run("DELETE FROM pages WHERE key = ?", (key,))
        del self.entries[key]

    def note(self, name: str) -> Any:
        rows = self._run("SELECT value FROM notes WHERE name = ?", (name,))
        return json.loads(rows[0][0]) if rows else None

    def set_note(self, name: str, value: object) -> None:
        if json.loads(text := json.dumps(value)) != self.note(name):
            self._run("REPLACE INTO notes VALUES (?, ?)", (name, text))

    def compact(self) -> None:
        """Drops free pages, which would keep old file names, and so a fact's words."""
        self._run("VACUUM")

    def close(self) -> None:
        self._db.close()

    def _run(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Its failures must not pass for the store's."""
        try:
            yield
        except sqlite3.Error as error:
            if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise RefusedError(
                    f"{self._path} is damaged. Delete it, and the pages that you haven't edited."
                ) from error
            raise RefusedError(f"Can't use {self._path}: {error}.") from error


def _is_inside(path: str) -> bool:
    """A vault can come from anyone, so its record is not trusted to name other places."""
    return not Path(path).anchor and ".." not in Path(path).parts


def manifest_path(root: Path) -> Path:
    return root / FOLDER / "pages.db"


@contextmanager
def open_manifest(root: Path) -> Iterator[Manifest]:
    """Opens a vault's manifest, and keeps other writers out while it is open."""
    path = manifest_path(root)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (ignore := path.with_name(".gitignore")).exists():
        ignore.write_text("*\n")
    busy = RefusedError(f"Another memtui is writing the vault {root}. Try later.")
    with Lock(path.with_name("lock"), WAIT_SECONDS, busy), closing(Manifest(root)) as manifest:
        manifest.load(root)
        yield manifest
