"""What the installer remembers of each file that it changed. It keeps none of the file's text."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...core.files import write_atomically
from ...core.paths import Home
from .layout import Layout, digest


@dataclass(frozen=True)
class Record:
    host: str
    project: str | None
    written: str  # the digest of the file as we left it
    folders: list[str]  # those above it that exist only because of memtui
    path: str = ""
    layout: Layout | None = None  # None if there was no file
    # The first release kept the file's text in place of the last two. It is read, never written.
    original: str | None = field(default=None, repr=False)


def load(home: Home, host: str, project: Path | None, path: Path) -> Record | None:
    return _read(file_for(home, host, project, path))


def load_all(home: Home) -> list[Record]:
    return [*by_file(home).values()]


def by_file(home: Home) -> dict[Path, Record]:
    return {file: record for file in sorted(folder(home).glob("*.json")) if (record := _read(file))}


def save(home: Home, file: Path, record: Record) -> None:
    for place in (home.data, folder(home)):
        os.makedirs(place, mode=0o700, exist_ok=True)
    fields = {name: value for name, value in asdict(record).items() if name != "original"}
    write_atomically(file, json.dumps(fields).encode())


def folder(home: Home) -> Path:
    return home.data / "install"


def file_for(home: Home, host: str, project: Path | str | None, path: Path) -> Path:
    place = digest(str(project))[:16] if project else "user"
    return folder(home) / f"{host}-{place}-{digest(str(path))}.json"


def _read(file: Path) -> Record | None:
    # Without a record our entries are still recognised; only exact restoring is lost.
    with suppress(OSError, ValueError, TypeError):
        fields: dict[str, Any] = {**json.loads(file.read_bytes())}
        layout = fields.pop("layout", None)
        return Record(**fields, layout=layout and Layout(**layout))
    return None
