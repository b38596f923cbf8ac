"""What the installer remembers, privately: backups, and how each file was before we came."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...core.files import write_atomically
from ...core.paths import Home

BACKUPS_KEPT = 5  # of each file


@dataclass(frozen=True)
class Record:
    host: str
    project: str | None
    written: str  # the digest of the file as we left it
    original: str | None  # its text without our entries; None if there was no file
    folders: list[str]  # those above it that exist only because of memtui


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def backup_folder(home: Home) -> Path:
    return home.data / "install" / "backups"


def back_up(home: Home, path: Path, text: str) -> None:
    folder = backup_folder(home) / f"{path.name.lstrip('.')}-{digest(str(path))[:8]}"
    numbers = sorted(int(file.stem) for file in folder.glob("*") if file.stem.isdecimal())
    _write(home, folder / f"{max(numbers, default=0) + 1}{path.suffix}", text)
    for number in numbers[1 : 2 - BACKUPS_KEPT]:  # the first is from before memtui
        (folder / f"{number}{path.suffix}").unlink(missing_ok=True)


def load(home: Home, host: str, project: Path | None, path: Path) -> Record | None:
    return _read(_file(home, host, project, path))


def load_all(home: Home) -> list[Record]:
    return [record for file in sorted(_folder(home).glob("*.json")) if (record := _read(file))]


def save(home: Home, host: str, project: Path | None, path: Path, record: Record | None) -> None:
    file = _file(home, host, project, path)
    if record:
        _write(home, file, json.dumps(asdict(record)))
    else:
        file.unlink(missing_ok=True)


def forget(home: Home, host: str, project: Path | None) -> list[Record]:
    """Drops one installation's records, and returns them."""
    files = list(_folder(home).glob(f"{_prefix(host, project)}-*.json"))
    found = [record for file in files if (record := _read(file))]
    for file in files:
        file.unlink()
    return found


def _read(file: Path) -> Record | None:
    # Without a record our entries are still recognised; only exact restoring is lost.
    with suppress(OSError, ValueError, TypeError):
        fields: dict[str, Any] = json.loads(file.read_bytes())
        return Record(**fields)
    return None


def _write(home: Home, file: Path, text: str) -> None:
    for folder in (home.data, _folder(home)):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    write_atomically(file, text.encode())


def _folder(home: Home) -> Path:
    return home.data / "install"


def _file(home: Home, host: str, project: Path | None, path: Path) -> Path:
    return _folder(home) / f"{_prefix(host, project)}-{digest(str(path))}.json"


def _prefix(host: str, project: Path | None) -> str:
    return f"{host}-{digest(str(project))[:16] if project else 'user'}"
