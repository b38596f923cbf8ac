"""Imports rules files and agents' notes: follows them once, and heeds them from then on."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from ..model import Fact, Receipt, Status
from ..resolve.listed import relist_stranded
from ..resolve.neighbours import neighbours
from ..store import file_lines
from ..store.file_lines import KnownFile, Line, line_receipts
from ..store.followed import NOTES, RULES
from ..store.journal import Action
from ..store.projects import find_project
from ..store.view import GLOBAL_ONLY
from ..text.display import printable
from .action import ImportAction
from .entries import overrides_the_person
from .facts import FactImporter
from .lines.branches import Checkout
from .lines.mirror import Mirror, Reading, adopt_file, item_of
from .lines.pairing import Item

T = TypeVar("T")


def import_files(action: ImportAction, importers: list[FactImporter]) -> None:
    """Takes prepared sources, each of which is a whole file."""
    by_path = {_real_path(importer): importer for importer in reversed(importers)}
    if not by_path:
        return
    store = action.store
    for source, _ in file_lines.unknown_sources(store):  # it may have been named through a link
        if (real := printable(os.path.realpath(source))) != source and real in by_path:
            file_lines.rename_source(store, source, real)
    files = {_file_of(by_path[path], path).id: by_path[path] for path in reversed(by_path)}
    with action.unlocked():
        importer = FileImporter(action, files)
        importer.plan()
    importer.apply()
    action.at = action.began_at
    relist_stranded(action)
    for reading in importer.readings.values():
        heeded = reading.file.heeded or (action.begin() if reading.items else 0)
        file_lines.update_file(store, reading.file.id, heeded=heeded, signature="", problem="")


class FileImporter(Mirror):
    """The person has seen the files, so every line of them that plainly states something holds."""

    heeds_branches = False

    def __init__(self, action: ImportAction, importers: dict[int, FactImporter]) -> None:
        self._action, self._importers = action, importers
        known = {file.id: file for file in file_lines.known_files(action.store)}
        super().__init__(action.store, [_reading(known[id_], importers[id_]) for id_ in importers])

    def each(self, things: Iterable[T], step: Callable[[T], object]) -> None:
        for thing in self._action.in_batches(things):
            step(thing)

    @contextmanager
    def acting(self, file_id: int) -> Iterator[Action]:
        self._action.at = self._action.began_at
        yield self._action

    def add(self, action: Action, item: Item) -> int:
        if self.holds_an_overruled_line(item):
            item.entry.memory.status = Status.PROPOSED
        return self._importers[item.file_id].take(item.entry)

    def receipt(self, item: Item) -> Receipt:
        return self._importers[item.file_id].receipt(item.entry.memory, item.entry.quote, True)

    def may_hold(self, item: Item, old: Line | None = None) -> bool:
        memory, claim = item.entry.memory, item.entry.claim
        if memory.status is Status.PROPOSED or self.holds_an_overruled_line(item):
            return False
        rivals = neighbours(self.store, claim, GLOBAL_ONLY)
        return not overrides_the_person(claim, memory.authority, rivals)

    def still_covers(self, fact: Fact, item: Item) -> bool:
        """A line that only repeated a fact is taken anew, and so becomes a receipt of it."""
        is_said = fact.overruled or fact.is_listed or bool(line_receipts(self.store, fact.id))
        return is_said and super().still_covers(fact, item)


def _real_path(importer: FactImporter) -> str:
    return printable(os.path.realpath(importer.source.whole_file or ""))


def _file_of(importer: FactImporter, path: str) -> KnownFile:
    source = importer.source
    for memory in source.memories:
        memory.file = Path(path)
    agents = [memory.agent for memory in source.memories if memory.agent]
    kind = NOTES if agents and len(agents) == len(source.memories) else RULES
    homes = {project_id for _, project_id in importer.memories}
    project = find_project(importer.store, source.within) if source.within else None
    project_id = project.id if project else homes.pop() if len(homes) == 1 else None
    return adopt_file(importer.store, path, project_id, kind, next(iter(agents), ""))


def _reading(file: KnownFile, importer: FactImporter) -> Reading:
    """It leaves alone the facts that an import into another project, or into none, has made."""
    items = [item_of(file, entry, importer.maker) for entry in importer.entries]
    homes = {project_id for _, project_id in importer.memories}
    is_whole = len(importer.memories) == len(importer.source.memories)  # nothing is excluded

    def covers(home: int | None) -> bool:
        return home in homes or (is_whole and (home is None or not homes))

    return Reading(file, items, Checkout.around(Path(file.path).parent), covers)
