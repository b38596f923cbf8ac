"""Lists the overruled lines that wait to be mended."""

import os
from collections.abc import Collection
from dataclasses import dataclass

from ..loading.files import LARGEST_FILE
from ..loading.folders import small_text
from ..recall.loaded_rules import held_in
from ..recall.notices import loaded_by
from ..recall.overruled import Overruled, overruled_lines
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.file_edits import corrections
from ..store.followed import followed_files
from ..store.view import View


@dataclass(frozen=True)
class Drift:
    """A line of a rules file or of an agent's notes that memory has overruled."""

    file: str
    line: int
    last_line: int
    text: str  # as the file has it
    fact: int
    why: str  # "rejected", "replaced" or "reworded"
    instead: str  # what holds now, if anything
    instead_id: int | None
    kind: str  # "rules" or "notes"
    agent: str  # whose notes, or whose own folder the file lies in


def list_drift(
    store: Store, view: View, facts: Collection[int] = (), files: Collection[str] = ()
) -> list[Drift]:
    """Returns them by file and line. With `facts` or `files`, only theirs; a folder counts too.

    A line is listed once, however many names its file has, and not after its agent was left a note.
    """
    lines = overruled_lines(store.db, view.project_id)
    if not lines:
        return []
    lines = _still_there(store, lines)
    noted = {(folder, fact) for folder, fact, note in corrections(store) if os.path.exists(note)}
    texts = {f.id: f.text for f in facts_by_id(store, {line.instead_id or 0 for line in lines})}
    found: dict[object, Drift] = {}
    for line in sorted(lines, key=lambda line: os.path.islink(line.path)):
        is_wanted = (not facts or line.fact_id in facts) and is_among(line.path, files)
        is_noted = (os.path.dirname(line.path), line.fact_id) in noted
        if is_wanted and not is_noted and (file := identity(line.path)):
            place = (line.path, line.line, line.last_line, line.quote, line.fact_id)
            instead = texts.get(line.instead_id or 0, "")
            drift = Drift(*place, line.why, instead, line.instead_id, line.kind, line.agent)
            found.setdefault((file, line.line, line.quote), drift)
    return sorted(found.values(), key=lambda drift: (drift.file, drift.line))


def for_agent(store: Store, found: list[Drift], agent: str, folder: str) -> list[Drift]:
    """Leaves out the lines that were only listed, unless the agent loads them anyway."""
    shown = {fact.id for fact in facts_by_id(store, {line.fact for line in found})}
    loaded = {(n.path, n.line) for n in loaded_by(overruled_lines(store.db, None), agent, folder)}
    return [line for line in found if line.fact in shown or (line.file, line.line) in loaded]


def identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    """Returns what all the names of one file share, or None if it isn't there."""
    try:
        held = os.stat(path)
    except OSError:
        return None
    return held.st_dev, held.st_ino


def _still_there(store: Store, lines: list[Overruled]) -> list[Overruled]:
    """Looks for itself into a file that couldn't be followed, whose lines may be out of date."""
    for path in {line.path for line in lines} & {
        f.path for f in followed_files(store) if f.problem
    }:
        if os.access(path, os.R_OK):
            there = held_in(small_text(path, LARGEST_FILE), [line.quote for line in lines])
            lines = [line for line in lines if line.path != path or line.quote in there]
    return lines


def is_among(path: str, files: Collection[str]) -> bool:
    """Whether it is one of these files, or lies in one of these folders. No files stand for all."""
    return not files or any(
        identity(file) == identity(path)
        or path.startswith(os.path.join(os.path.realpath(file), ""))
        for file in files
    )
