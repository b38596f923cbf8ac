"""Finds where the files that memory knows of lie now: after a move, a merge or on a new machine."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..repo.folders import contains, normalise, parts
from ..store.file_lines import KnownFile
from ..store.followed import NOTES
from ..store.projects import known_folders
from ..text.display import printable
from .place import Place


def moved_files(place: Place, known: dict[str, KnownFile]) -> list[tuple[KnownFile, str]]:
    """Returns the project's files that its checkout has left behind, each with its new path."""
    outside = (file for file in known.values() if file.kind != NOTES and not file.agent)
    moved = ((file, _in_checkout(place, file.path)) for file in outside)
    return [(file, path) for file, path in moved if path and path != file.path]


def adopted_sources(place: Place, sources: list[tuple[str, int | None]]) -> dict[str, str]:
    """Returns the path here of each file that only its receipts tell of, if it is the place's."""
    loaded, adopted = {found.path for found in place.loaded}, {}
    by_ending = {tuple(found.name.parts[-2:]): found.path for found in place.loaded}
    old_roots = _old_roots(place, [source for source, home in sources if home == place.project_id])
    for source, home in sources:
        real = printable(normalise(source))
        if real in loaded or real in (place.named or ()):
            adopted[source] = real
        elif home == place.project_id and (path := _in_checkout(place, real, old_roots)):
            adopted[source] = path
        elif home is None and not place.project and not os.path.lexists(source):
            adopted[source] = by_ending.get(tuple(parts(source)[-2:]), "")
    return {source: path for source, path in adopted.items() if path}


def _old_roots(place: Place, sources: list[str]) -> list[str]:
    """Tells where another machine had the checkout, by the files that it has here too."""
    roots = [
        source[: -len(inside)]
        for found in (place.loaded if place.root and sources else ())
        if not found.note
        for inside in [f"/{found.name.relative_to(place.root or '').as_posix()}"]
        for source in sources
        if source.replace("\\", "/").endswith(inside) and not os.path.lexists(source)
    ]
    return sorted({*roots}, key=len)


def _in_checkout(place: Place, path: str, old_roots: Sequence[str] = ()) -> str:
    if not (place.project and place.root):
        return ""
    if contains(str(place.root), path):
        return path
    if not os.path.lexists(path):
        for folder in (*known_folders(place.store, place.project.id), *old_roots):
            if contains(folder, path):
                return printable(str(Path(place.root, *parts(path)[len(parts(folder)) :])))
    return ""
