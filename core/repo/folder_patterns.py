"""Folders as the settings name them: a path, or a pattern with `*`, `**`, `?`, `[]` or `{a,b}`.

A pattern covers each folder that it matches, with all below it. Case never matters, so that
one config means the same on every disk.
"""

import glob
import os
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase

from .folders import contains, is_foreign, normalise

WILDCARD = re.compile(r"[*?\[]")
CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
# C:\, as Windows' long paths and WSL write it, and on Windows also Git Bash.
DRIVE = re.compile(
    rf"^(?:(?://\?/)?([a-z]):|(?:/mnt){'?' if os.name == 'nt' else ''}/([a-z]))(?=/|$)"
)


def covers(patterns: Iterable[str], *folders: str) -> bool:
    """Whether any pattern matches at or above one of the folders."""
    return any(depth(pattern, *folders) is not None for pattern in patterns)


def depth(pattern: str, *folders: str) -> int | None:
    """How far down the pattern matches above or at one of the folders. None if it covers none."""
    found = (matched_depth(name, folder) for name in spellings(pattern) for folder in folders)
    return max((steps for steps in found if steps is not None), default=None)


def spellings(pattern: str) -> list[str]:
    """The pattern, each of its choices, and where its links lead: agents report real paths."""
    names = list(dict.fromkeys((pattern, *map(normalise, _choices(pattern)))))
    return [*names, *(target for name in names for target in _link_targets(name))]


def matched_depth(spelling: str, folder: str) -> int | None:
    """Like `depth`, from the two names alone."""
    steps, reached = _steps(folder), {0}
    for part in _steps(spelling):
        if part == "**":
            reached = set(range(min(reached), len(steps) + 1))
        else:  # a folder may really be called `[id]`
            fits = (n for n, step in enumerate(steps) if step == part or fnmatchcase(step, part))
            reached = {n + 1 for n in fits if n in reached}
        if not reached:
            return None
    return min(reached)


def _steps(name: str) -> list[str]:
    name = unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
    return [step for step in DRIVE.sub(r"\1\2:", name).split("/") if step]


def _choices(pattern: str) -> list[str]:
    if not (choice := CHOICE.search(pattern)):
        return [pattern]
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    return [name for one in choice[1].split(",") for name in _choices(before + one.strip() + after)]


def _link_targets(name: str) -> list[str]:
    head, any_depth, tail = name.partition("**")
    if is_foreign(name) or os.path.exists(os.path.join(head, ".git")):
        return []  # a repository's links lead to what it uses, which is no part of it
    if not WILDCARD.search(head):
        if tail.strip("/\\"):
            return []
        head, any_depth = os.path.join(head, "*"), ""
    folders = glob.glob(os.path.join(head, ""), include_hidden=True)  # the last slash skips files
    targets = (real for path in folders if not contains(real := os.path.realpath(path), path))
    return [os.path.join(real, any_depth + tail) for real in targets]
