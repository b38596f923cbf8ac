"""Finds the files to read, and tells whether each has changed."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..agents import agent_label
from ..errors import MemtuiError
from ..repo.walk import walk
from ..transcripts.readers import READERS, reader_for
from ..transcripts.sqlite import write_ahead_log


@dataclass(frozen=True, order=True)
class File:
    changed_at: float
    path: Path
    size: int
    signature: str


def transcript_files(folder: Path, problems: list[str] | None = None) -> Iterator[Path]:
    """Yields every file below a folder that could be a transcript, by its real path."""
    problems = [] if problems is None else problems
    for found in walk(folder.resolve(), follow_links=True):
        # Its agent may have just deleted it.
        if found.error and not isinstance(found.error, FileNotFoundError):
            problems.append(unreadable(found.place, found.error))
        found.folders = [name for name in found.folders if name != ".git"]
        for entry in found.files.values():
            path = Path(os.path.realpath(entry) if entry.is_symlink() else entry)
            is_a_note = found.place.name == "memory" and path.suffix == ".md"  # those are followed
            if is_a_note or any(reader.is_companion(Path(entry)) for reader in READERS.values()):
                continue
            if entry.is_file(follow_symlinks=False) or os.path.isfile(path):
                yield path
            elif entry.is_symlink() and not path.suffix and not os.path.exists(path):
                # A folder's drive may be unplugged. A link to one deleted file is no fault.
                problems.append(f"Can't read {entry.path}: it links to {path}, which is missing.")


def listed_files(
    paths: Iterable[Path], problems: list[str], is_known: Callable[[Path], bool] = lambda _: False
) -> list[File]:
    """Returns the files to read, oldest first. A bad name fails here, before anything is stored."""
    found: set[Path] = set()
    for path in paths:
        if path.is_dir():
            found.update(transcript_files(path, problems))
        elif not path.is_file():
            raise MemtuiError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
        elif not is_known(path.resolve()) and _is_foreign(path):
            agents = ", ".join(map(agent_label, READERS))
            formats = f"{agents}, or JSON Lines with `content`"
            raise MemtuiError(f"{path} is not a transcript that memtui can read ({formats}).")
        else:
            found.add(path.resolve())
            # One that was read first has been waiting for this one, to place its rewind.
            for reader in READERS.values():
                found.update(filter(is_known, reader.later_files(path.resolve())))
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
    """Whether no reader knows a file. A locked or damaged one is reported when its turn comes."""
    with suppress(OSError):
        return bool(path.stat().st_size) and not reader_for(path)
    return False


def _measured(path: Path) -> File:
    """Measures a file, with a database's log, where its changes go first."""
    stats = [path.stat()]
    with suppress(OSError):
        if (log := write_ahead_log(path).stat()).st_size:  # reading can leave an empty one behind
            stats.append(log)
    signature = ":".join(f"{stat.st_size}:{stat.st_mtime_ns}" for stat in stats)
    signature += "".join(reader.surroundings(path) for reader in READERS.values())
    return File(max(stat.st_mtime for stat in stats), path, stats[0].st_size, signature)
