"""Finds the files that a rules file brings in with `@path`."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from ...errors import UnreadableError
from ...loading.files import RULES, AgentFile, imports_in
from ...text.encoding import read_text
from ..authority import agents_home, is_persons_own
from .markup import visible_part
from .rules import NAMES, SUFFIXES

DEEPEST = 5  # as in Gemini CLI. Claude Code stops one file earlier
MOST_FILES = 200
LARGEST_FILE = 2 << 20
MARKS = "*_().,;:!?"  # that may stand around an import


def imports_of(
    path: Path, text: str, project: Path | None, imported_by: Path | None = None
) -> list[Path]:
    """Returns the documents that a file imports itself, and that lie within its reach.

    `imported_by` is the first file of the chain that led to this one. The reach is the project,
    or the agent's folder for the person's own file, or else that first file's folder.
    """
    first = imported_by or path
    home = agents_home(first) if not project and is_persons_own(first) else None
    root = (project or home or first.parent).resolve()
    file = AgentFile(str(path), RULES, text=visible_part(text))
    if home:  # people link what is in it to their dotfiles, so the spelling counts
        file.real = str(path)
    found = map(Path, imports_in(file, MARKS))
    return [
        target if home else target.resolve()
        for target in found
        if _is_a_document(target) and _is_a_document(real := target.resolve())
        if (real.is_relative_to(root) and ".git" not in real.relative_to(root).parts)
        or (home and target.is_relative_to(home))
    ]


def imported_files(path: Path, project: Path | None) -> Iterator[Path]:
    """Yields, once each, all that a file imports, and what those import in turn."""
    waiting, seen = deque([(path, 0)]), {os.path.realpath(path)}
    while waiting:
        file, depth = waiting.popleft()
        try:
            is_read = depth < DEEPEST and file.stat().st_size <= LARGEST_FILE
            text = read_text(file) if is_read else ""
        except (OSError, UnreadableError):
            continue  # whoever reads its rules reports that
        for target in imports_of(file, text, project, path):
            if (real := os.path.realpath(target)) not in seen and len(seen) <= MOST_FILES:
                seen.add(real)
                waiting.append((target, depth + 1))
                yield target


def _is_a_document(path: Path) -> bool:
    """An agent is also given `@package.json` or `@.env`, but they hold no rules."""
    return path.suffix.lower() in (*SUFFIXES, ".txt") or path.name.lower() in (*NAMES, "readme")
