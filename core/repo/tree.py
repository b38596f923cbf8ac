"""The files of a checkout, as git lists them or, without git, as a walk finds them."""

import os
from collections import defaultdict
from functools import cached_property
from itertools import islice
from pathlib import Path

from .git_command import Git
from .walk import files_below

MOST_WALKED = 100_000
LARGEST_READ = 512 * 1024
# They come and go, so their absence says nothing. With git, .gitignore decides.
GENERATED = {"node_modules", "venv", "__pycache__", "target", "dist", "build", "coverage", "out"}
GENERATED |= {".git", ".hg", ".svn", ".venv", ".tox", ".next", ".cache", "site-packages"}


class Tree:
    """A checkout's files, by paths from the root with forward slashes. A folder's ends in one."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.git = Git(root)

    @cached_property
    def tags(self) -> dict[str, str]:
        """Each path with git's tag for it. Without git, every file is new."""
        listed = self.git.listing()
        if listed is None:
            return dict.fromkeys(islice(files_below(self.root, _is_generated), MOST_WALKED), "?")
        return listed

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        folders: set[str] = set()
        for path in self.tags:
            while (path := path.rpartition("/")[0]) and f"{path}/" not in folders:
                folders.add(f"{path}/")
        index = defaultdict(list)
        for path in folders.union(self.tags):
            index[_last_part(path)].append(path)
        return index

    def listed_as(self, name: str) -> list[str]:
        """The paths that end in a name, the shallowest first. Some may be deleted by now."""
        paths = (p for p in self._by_last_part.get(_last_part(name), ()) if leads_to(name, p))
        return sorted(paths, key=lambda path: (path.count("/"), path))

    def has(self, path: str) -> bool:
        """Whether a path is still there. So is one that can't be seen, as in a sparse checkout."""
        try:
            os.lstat(self.root / path)
        except (FileNotFoundError, NotADirectoryError):
            return any(leads_into(path, p) for p in self._sparse)
        except (OSError, ValueError):
            return True
        return not path.endswith("/") or self._holds_a_file(path)

    def _holds_a_file(self, folder: str) -> bool:
        """A moved folder often leaves its shell behind, with a cache in it."""
        if not self.listed_as(folder):
            return next(files_below(self.root / folder, _is_generated), None) is not None
        inside = (path for path in self.tags if path.startswith(folder))
        return any(self.tags[p] == "S" or os.path.lexists(self.root / p) for p in inside)

    @cached_property
    def _sparse(self) -> list[str]:
        return [path for path, tag in self.tags.items() if tag == "S"]

    def read(self, path: str) -> bytes:
        """A file's content. Empty for what is huge, unreadable, or no plain file."""
        file = self.root / path
        try:
            if file.is_symlink() or not file.is_file() or file.stat().st_size > LARGEST_READ:
                return b""
            return file.read_bytes()
        except (OSError, ValueError):
            return b""


def leads_to(name: str, path: str) -> bool:
    """Whether a path ends in a name: src/app/db.py in `app/db.py`, and src/app/ in `app`."""
    if name.endswith("/") and not path.endswith("/"):
        return False
    return f"/{path.rstrip('/')}".endswith(f"/{name.rstrip('/')}")


def leads_into(outer: str, path: str) -> bool:
    return path == outer or (outer.endswith("/") and path.startswith(outer))


def _last_part(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _is_generated(name: str) -> bool:
    return name in GENERATED or name.endswith("_cache")
