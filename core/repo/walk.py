"""Walks a tree of folders, and leaves out what git would ignore if asked to. Git is not run."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .ignore import IgnoreFile, is_ignored, outer_ignore_files, read_ignore_file


@dataclass
class Folder:
    path: str  # from the root, ending in a slash; empty for the root
    place: Path
    ignore_files: list[IgnoreFile]  # the nearest first
    files: dict[str, os.DirEntry[str]] = field(default_factory=dict)  # and links, by name
    folders: list[str] = field(default_factory=list)  # take a name out, and it isn't entered
    error: OSError | None = None  # why it couldn't be listed

    @property
    def names(self) -> set[str]:
        return {*self.files, *self.folders}

    def ignores(self, name: str) -> bool:
        """Whether git would ignore a file here, or a folder, whose name ends in a slash."""
        return is_ignored(self.path + name, self.ignore_files)


def walk(root: Path, gitignore: bool = False, follow_links: bool = False) -> Iterator[Folder]:
    """Yields each folder, the shallowest first, with its entries in order.

    Links are never followed twice to one folder, nor up to one that holds the root.
    """
    outer = outer_ignore_files(root) if gitignore else []
    waiting, seen = deque([Folder("", root, outer)]), {root, *root.parents}
    while waiting:
        folder = waiting.popleft()
        _list(folder, follow_links)
        if gitignore and (own := folder.files.get(".gitignore")) and not own.is_symlink():
            folder.ignore_files = read_ignore_file(Path(own), folder.path) + folder.ignore_files
        yield folder
        for name in folder.folders:
            place = folder.place / name
            if follow_links:
                if (place := Path(os.path.realpath(place))) in seen:
                    continue
                seen.add(place)
            if not folder.ignores(f"{name}/"):
                waiting.append(Folder(f"{folder.path}{name}/", place, folder.ignore_files))


def files_below(root: Path, skips: Callable[[str], bool] = lambda _: False) -> Iterator[str]:
    """Yields the path of each file from the root. `skips` is asked about each folder's name."""
    for folder in walk(root):
        folder.folders = [name for name in folder.folders if not skips(name)]
        for name, entry in folder.files.items():
            if not _links_to_a_folder(entry):
                yield folder.path + name


def _list(folder: Folder, follow_links: bool) -> None:
    try:
        with os.scandir(folder.place) as listing:
            for entry in sorted(listing, key=lambda entry: entry.name):
                is_folder = entry.is_dir(follow_symlinks=False)
                if is_folder or (follow_links and _links_to_a_folder(entry)):
                    folder.folders.append(entry.name)
                else:
                    folder.files[entry.name] = entry
    except OSError as error:
        folder.error = error


def _links_to_a_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() and os.path.isdir(entry)
