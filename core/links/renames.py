"""Where a file or a folder went: by commits, by the index, and by a move that git hasn't seen."""

import os
from collections import Counter
from functools import cache, cached_property

from .git import Step
from .tree import LARGEST_READ, Tree

ALIKE = 0.5  # git's own threshold
MOST_COMPARED = 300  # deleted files, and as many new ones


class Renames:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._committed = cache(tree.git.committed_since)

    def follow(self, path: str, since: str) -> str | None:
        """`since` is the commit under which the path was last seen."""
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
        deleted = [path for path in known if not os.path.lexists(f"{root}/{path}")][:MOST_COMPARED]
        if not deleted:
            return []
        names = {os.path.basename(path) for path in deleted}
        new.sort(key=lambda path: os.path.basename(path) not in names)
        after = {path: _lines(tree.read(path)) for path in new[:MOST_COMPARED]}
        before = tree.git.indexed_contents(deleted, LARGEST_READ)
        pairs = [
            (likeness, os.path.basename(old) == os.path.basename(path), old, path)
            for old, was in ((old, _lines(content)) for old, content in before.items())
            for path, now in after.items()
            if was and (likeness := len(was & now) / max(len(was), len(now))) >= ALIKE
        ]
        moved: dict[str, str] = {}
        for _, _, old, path in sorted(pairs, reverse=True):
            if old not in moved and after.pop(path, None):
                moved[old] = path
        # An empty file, such as __init__.py, says nothing of where its folder went.
        return [(old, moved.get(old)) for old in deleted if before.get(old) != b""]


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
