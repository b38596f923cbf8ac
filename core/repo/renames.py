"""Follows a file or folder that moved: in commits, in the index, or unseen by git."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, cached_property

from .git_command import Step
from .tree import LARGEST_READ, Tree

ALIKE = 0.5  # git's own threshold
MOST_MOVED = 3000
MOST_COMPARED = 300


class Renames:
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
        origins: dict[str, str] = {}
        paired = set()
        for _, old, path in sorted(pairs, reverse=True):
            if old not in paired and path not in origins:
                origins[path] = old
                paired.add(old)
        return {old: path for path, old in origins.items()}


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
