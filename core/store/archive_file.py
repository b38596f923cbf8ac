"""One session's raw log as gzipped JSON Lines: a header, then an event to a line."""

import gzip
import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import StoreError
from ..files import replacing
from ..model import EventKind
from ..paths import Home
from .backups import ARCHIVES, sync_folder
from .database import Store

FORMAT, VERSION = "memtui-archive", 1
DAMAGE = (gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError)  # what reading it raises


@dataclass(frozen=True)
class ArchivedEvent:
    uid: str
    subagent: str
    kind: EventKind
    at: float
    source_id: str | None
    text: str


@dataclass(frozen=True)
class Archive:
    header: dict[str, Any]  # host, session, project, branch, scripted
    events: list[ArchivedEvent]

    def with_events(self, events: Iterable[ArchivedEvent]) -> "Archive":
        """Returns the archive with these events, which replace any that have the same uid."""
        merged = {event.uid: event for event in (*self.events, *events)}
        return Archive(self.header, sorted(merged.values(), key=lambda event: event.at))


def archive_path(home: Home, host: str, session: str) -> Path:
    digest = hashlib.sha256(f"{host}:{session}".encode()).hexdigest()[:8]
    return home.archives / f"{host}-{re.sub('[^A-Za-z0-9_-]', '', session)[:40]}-{digest}.jsonl.gz"


def needed_archives(store: Store) -> set[Path]:
    """Returns the path of each archived session's file."""
    rows = store.tuples("SELECT host, native_id FROM sessions WHERE archived")
    return {archive_path(store.home, *row) for row in rows}


def archive_files(home: Home) -> list[Path]:
    return sorted(home.archives.glob(ARCHIVES))


def write_archive(path: Path, archive: Archive) -> None:
    """Writes an archive, and checks that it reads back whole before it replaces the old one."""
    lines = [{"format": FORMAT, "version": VERSION, **archive.header}]
    for event in archive.events:
        readable = datetime.fromtimestamp(event.at, UTC).isoformat(timespec="seconds")
        lines.append({"time": readable, **vars(event)})
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with replacing(path) as draft:  # the old file may hold the only copy of some
        draft.write_bytes(gzip.compress(text.encode(), compresslevel=6, mtime=0))
        if read_archive(draft) != archive:
            raise StoreError(f"{path} doesn't read back as it was written. Check the disk.")
    sync_folder(path.parent)


def remove_drafts(home: Home) -> None:
    """Deletes what an interrupted write has left."""
    for draft in home.archives.glob(f".{ARCHIVES}.*"):
        draft.unlink()


def read_archive(path: Path) -> Archive:
    try:
        with gzip.open(path) as file:
            header = json.loads(file.readline())
            if header.pop("format") != FORMAT:
                raise ValueError
            if header.pop("version") > VERSION:
                raise StoreError(f"{path} was written by a newer memtui. Upgrade to read it.")
            return Archive(header, [_event(json.loads(line)) for line in file])
    except FileNotFoundError:
        raise StoreError(f"The archive {path} is missing. Put it back from a backup.") from None
    except (*DAMAGE, TypeError, AttributeError):
        raise StoreError(f"The archive {path} is damaged. Put it back from a backup.") from None


def read_archives(paths: Iterable[Path], problems: list[str]) -> Iterator[tuple[Path, Archive]]:
    """Yields each archive that can be read, and adds to `problems` why any other can't."""
    for path in paths:
        try:
            yield path, read_archive(path)
        except StoreError as error:
            problems.append(str(error))


def edited_files(path: Path) -> frozenset[str]:
    """Returns the files that its session edited, or none if it is missing or damaged."""
    try:
        return _edited_files(path, path.stat().st_mtime_ns)
    except (OSError, *DAMAGE):
        return frozenset()


@lru_cache(maxsize=4096)
def _edited_files(path: Path, _written_at: int) -> frozenset[str]:
    lines = gzip.decompress(path.read_bytes()).splitlines()
    return frozenset(json.loads(line)["text"] for line in lines if b'"kind": "edit"' in line)


def _event(line: dict[str, Any]) -> ArchivedEvent:
    kind = EventKind(line["kind"])
    return ArchivedEvent(
        line["uid"], line["subagent"], kind, line["at"], line["source_id"], line["text"]
    )
