"""Finds the files to follow, by listing folders. It opens none of them."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from ..agents import home_rules_paths, rules_names
from ..importers.authority import CHECKOUTS
from ..importers.sources.note_files import NoteFile
from ..repo.folders import is_common_folder
from ..repo.walk import files_below, walk
from ..store.file_lines import GONE
from ..store.followed import NOTES, RULES
from ..text.display import printable

MOST_FOLDERS = 20_000  # of one project, the shallowest first
MOST_IN_A_FOLDER = 500
SUFFIXES = (".md", ".mdc", ".markdown")
NOT_OURS = {"node_modules", "vendor", "vendored", "third_party", "third-party", "site-packages"}
NOT_OURS |= {"bower_components", "Pods", "venv", "__pycache__"}


@dataclass(frozen=True)
class Found:
    name: Path  # as an agent finds it, perhaps a link
    agent: str = ""
    note: NoteFile | None = None
    importer: "Found | None" = None  # the file whose @import leads to it

    @cached_property
    def path(self) -> str:
        return printable(os.path.realpath(self.name))

    @property
    def kind(self) -> str:
        return NOTES if self.note and self.note.path not in _home_files() else RULES


def home_rules() -> Iterator[Found]:
    """Yields the person's files for all projects."""
    for agent, place in home_rules_paths():
        yield from (Found(path, agent) for path in _files_at(place))


def rules_at(folder: Path | str) -> Iterator[Found]:
    for name in rules_names():
        yield from map(Found, _files_at(os.path.join(folder, name)))


def rules_below(root: Path, is_excluded: Callable[[str], bool]) -> Iterator[Found]:
    """Yields those of subfolders, but for hidden, ignored, vendored and excluded ones.

    An ignored file in a folder that isn't ignored counts, since agents load it all the same.
    """
    if is_common_folder(str(root)):
        return
    openings = {name.partition("/")[0] for name in rules_names()}
    for folder in islice(walk(root, gitignore=True), MOST_FOLDERS):
        if folder.path and (folder.names.intersection(CHECKOUTS) or is_excluded(folder.path)):
            folder.folders = []  # it is another project's
            continue
        if folder.path and openings & folder.names:
            yield from rules_at(folder.place)
        folder.folders = [n for n in folder.folders if n[0] != "." and n not in NOT_OURS]


def is_named_as_rules(path: str) -> bool:
    spelled = Path(path).as_posix()
    return any(
        f"/{name}" in spelled if name.endswith("/") else spelled.endswith(f"/{name}")
        for name in rules_names()
    )


def signature_of(path: str) -> str:
    """Changes whenever the file does, even if its size and its time are put back."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return GONE
    except OSError as error:
        return f"error {error.errno}"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def _files_at(place: str) -> Iterator[Path]:
    if not place.endswith("/"):
        if os.path.lexists(place) and not os.path.isdir(place):
            yield Path(place)
    elif os.path.isdir(place):
        names = (name for name in files_below(Path(place)) if name.lower().endswith(SUFFIXES))
        shown = (name for name in names if not os.path.basename(name).startswith("."))
        yield from (Path(place, name) for name in islice(shown, MOST_IN_A_FOLDER))


def _home_files() -> set[Path]:
    return {Path(place) for _, place in home_rules_paths()}
