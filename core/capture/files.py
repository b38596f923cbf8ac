"""Finds the files to read, and tells whether each has changed."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import MemtuiError
from ..transcripts.readers import READERS, reader_for
from ..transcripts.sqlite import write_ahead_log


@dataclass(frozen=True, order=True)
class File:
    changed_at: float
    path: Path
    size: int
    signature: str


def transcript_files(folder: Path) -> Iterator[Path]:
    """Every file below a folder that could be a transcript."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(parent, name) for name in names):
            if path.is_file() and not any(r.is_companion(path) for r in READERS.values()):
                yield path


def listed_files(
    paths: Iterable[Path], problems: list[str], is_known: Callable[[Path], bool] = lambda _: False
) -> list[File]:
    """The files to read, oldest first. A bad name fails here, before anything is stored."""
    found: set[Path] = set()
    for path in paths:
        if path.is_dir():
            found.update(transcript_files(path.resolve()))
        elif not path.is_file():
            raise MemtuiError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
        elif not is_known(path.resolve()) and _is_foreign(path):
            agents = ", ".join(reader.label for reader in READERS.values())
            formats = f"{agents}, or JSON Lines with `content`"
            raise MemtuiError(f"{path} is not a transcript that memtui can read ({formats}).")
        else:
            found.add(path.resolve())
    files = []
    for path in found:
        try:
            files.append(_measured(path))
        except OSError as error:
            problems.append(unreadable(path, error))
    return sorted(files)


def unreadable(path: Path, error: OSError) -> str:
    return f"Can't read {path}: {error.strerror}."


def _is_foreign(path: Path) -> bool:
    """A locked or damaged file is no bad name. It is reported when its turn comes."""
    with suppress(OSError):
        return bool(path.stat().st_size) and not reader_for(path)
    return False


def _measured(path: Path) -> File:
    """A database's changes go to its log first. Reading one can leave an empty log behind."""
    stats = [path.stat()]
    with suppress(OSError):
        if (log := write_ahead_log(path).stat()).st_size:
            stats.append(log)
    signature = ":".join(f"{stat.st_size}:{stat.st_mtime_ns}" for stat in stats)
    return File(max(stat.st_mtime for stat in stats), path, stats[0].st_size, signature)
