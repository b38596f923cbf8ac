"""The files of a checkout, as git lists them or a walk finds them, and where renamed ones went."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from .git_command import Git, Step
from .walk import files_below

MOST_WALKED = 100_000
LARGEST_READ = 512 * 1024
# They come and go, so their absence says nothing. With git, .gitignore decides.
GENERATED = {"node_modules", "venv", "__pycache__", "target", "dist", "build", "coverage", "out"}
GENERATED |= {".git", ".hg", ".svn", ".venv", ".tox", ".next", ".cache", "site-packages"}
ALIKE = 0.5  # git's own threshold
MOST_MOVED = 3000
MOST_COMPARED = 300


class Tree:
    """A checkout's files, by paths from the root with forward slashes. A folder's ends in one."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.git = Git(root)

    @cached_property
    def tags(self) -> dict[str, str]:
        """Each path with git's tag for it. Without git, every file is new."""
        if (listed := self.git.listing()) is None:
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


class Renames:
    """Follows files and folders through commits, the index and the working tree."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._committed = cache(tree.git.committed_since)

    def follow(self, path: str, since: str) -> str | None:
        """The path's new name, if it moved after the commit under which it was last seen."""
        steps = self._committed(since) + self._uncommitted
        found = _follow_folder(path, steps) if path.endswith("/") else _follow(path, steps)
        return found if found and self.tree.has(found) else None

    @cached_property
    def _uncommitted(self) -> list[Step]:
        return self.tree.git.staged() + self._unstaged()

    def _unstaged(self) -> list[Step]:
        """Git would need to read the new files through their filters, so we compare them here."""
        tree, root = self.tree, str(self.tree.root)
        new = [path for path, tag in tree.tags.items() if tag == "?"]
        known = (path for path, tag in tree.tags.items() if tag == "H") if new else ()
        deleted = [path for path in known if not os.path.lexists(f"{root}/{path}")][:MOST_MOVED]
        if not deleted:
            return []
        before = tree.git.indexed_contents(deleted, LARGEST_READ)
        namesakes = defaultdict(list)
        for path in new:
            namesakes[os.path.basename(path)].append(path)
        # A whole folder moves with its names kept. Only what is left is compared with everything.
        moved = self._pair(before, lambda old: namesakes[os.path.basename(old)][:MOST_COMPARED])
        left = [old for old in before if old not in moved][:MOST_COMPARED]
        unclaimed = sorted({*new} - {*moved.values()})[:MOST_COMPARED]
        moved |= self._pair({old: before[old] for old in left}, lambda _: unclaimed)
        # An empty file, such as __init__.py, says nothing of where its folder went.
        return [(old, moved.get(old)) for old in deleted if before.get(old) != b""]

    def _pair(self, before: dict[str, bytes], rivals: Callable[[str], list[str]]) -> dict[str, str]:
        """The likest pairs first, and each file once."""
        lines_of = cache(lambda path: _lines(self.tree.read(path)))
        pairs = [
            (likeness, old, path)
            for old, was in ((old, _lines(content)) for old, content in before.items())
            for path in (rivals(old) if was else ())
            if (likeness := len(was & lines_of(path)) / max(len(was), len(lines_of(path)))) >= ALIKE
        ]
        moved: dict[str, str] = {}
        taken = set()
        for _, old, path in sorted(pairs, reverse=True):
            if old not in moved and path not in taken:
                moved[old] = path
                taken.add(path)
        return moved


def _last_part(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _is_generated(name: str) -> bool:
    return name in GENERATED or name.endswith("_cache")


def _lines(content: bytes) -> frozenset[bytes]:
    return frozenset(filter(None, map(bytes.strip, content.splitlines())))


def _follow(path: str, steps: list[Step]) -> str | None:
    now = path
    for old, new in steps:
        if old == now and new:
            now = new
    return now if now != path else None


def _follow_folder(folder: str, steps: list[Step]) -> str | None:
    """Where most of its files went, if they kept their places in it."""
    files = [*dict.fromkeys(old for old, _ in steps if old.startswith(folder))][:MOST_COMPARED]
    homes: Counter[str] = Counter()
    for file in files:
        inside = file.removeprefix(folder)
        if (new := _follow(file, steps)) and new.endswith(f"/{inside}"):
            homes[new.removesuffix(inside)] += 1
    return next((home for home, n in homes.most_common(1) if n > len(files) / 2), None)
