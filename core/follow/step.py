"""Reads the files of one place that have changed, and brings memory in step with them."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from .. import clock
from ..capture.report import Followed
from ..errors import UnreadableError
from ..importers.entries import Entries
from ..importers.lines.mirror import Reading, adopt_file, item_of, withdraw
from ..importers.lines.pairing import Item
from ..importers.records import ImportedMemory
from ..model import Scope
from ..resolve.listed import relist_stranded
from ..store import file_lines
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.file_lines import GONE, KnownFile, is_the_files_own
from ..store.followed import LEADS_OUT, NOTES
from ..store.journal import MEMTUI, Action
from ..store.tombstones import bury_line, is_buried_line
from .find import Found
from .follower import Follower
from .place import Place
from .projects import Projects
from .read import Contents, UnsettledError, imports_in, read, require_whole

PAUSED = "paused"  # why a line is left out


class Step:
    """Run it while no import, erasure or other step does."""

    def __init__(self, place: Place, projects: Projects) -> None:
        self._place, self._projects, self._store = place, projects, place.store
        self._readings: list[Reading] = []
        self._makers: dict[int, tuple[Entries, float]] = {}
        self._signatures: dict[int, str] = {}
        self._began_at = clock.now()

    def run(self, done: Followed) -> list[KnownFile]:
        """Returns the files that gained or changed a line, as they were known before."""
        place = self._place
        known, tried = place.known(), set[str]()
        # A file that is read may import others, or cease to. Those are then due in their turn.
        while True:
            found = place.found(known)
            if not (due := [path for path in place.due(known, found) if path not in tried]):
                break
            for path in [path for path in due if path in found] or due:
                tried.add(path)
                if path in found:
                    known[path] = self._read(found[path], path)
                else:
                    self._note_gone(known[path])
        follower = Follower(self._store, self._readings, self._makers)
        follower.plan()
        self._hand_on_heed(follower)
        follower.apply()
        with self._store.writing():
            for reading in self._readings:
                self._finish(reading.file)
        done.read += len(self._makers)
        for name, count in vars(follower.tally).items():
            setattr(done, name, getattr(done, name) + count)
        written = {item.file_id for item in (*follower.new, *follower.edited)}
        return [reading.file for reading in self._readings if reading.file.id in written]

    def _read(self, found: Found, path: str) -> KnownFile:
        place, store = self._place, self._store
        with store.writing():
            file = adopt_file(store, path, place.project_id, found.kind, found.agent)
        signature = place.signature(path, {path: found})
        if signature == GONE:
            self._note_gone(file)
            return file
        try:
            if place.leads_out(found):
                raise UnreadableError(LEADS_OUT)
            contents = read(found, place.root, signature)
            maker = Entries(store, contents.source)
            items = self._items(file, contents, maker)
            checkout = place.checkout if place.is_inside(file) else None
            if file.read_at:
                require_whole(
                    contents, path, checkout, file_lines.lines_at_stake(store, file), items
                )
        except UnreadableError as problem:
            signature = "" if isinstance(problem, UnsettledError) else signature
            with store.writing():
                file_lines.update_file(store, file.id, signature=signature, problem=str(problem))
            return file
        file = replace(file, kind=found.kind, agent=found.agent or file.agent)
        file.imports = imports_in(found, contents.text, place.root)
        self._makers[file.id] = (maker, contents.written_at)
        self._signatures[file.id] = signature
        self._readings.append(Reading(file, items, checkout, self._covers(file)))
        return file

    def _note_gone(self, file: KnownFile) -> None:
        checkout = self._place.checkout if self._place.is_inside(file) else None
        self._signatures[file.id] = GONE
        self._readings.append(Reading(replace(file, imports=[]), [], checkout, self._covers(file)))

    def _covers(self, file: KnownFile) -> Callable[[int | None], bool]:
        if self._place.project:
            return lambda _: True
        return lambda home: home is None or self._projects.is_followed(home)

    def _items(self, file: KnownFile, contents: Contents, maker: Entries) -> list[Item]:
        entries = (
            maker.make(memory, home)
            for memory in contents.source.memories
            for home in self._homes(memory, file)
        )
        wanted = (entry for entry in entries if entry.claim.text and not maker.was_forgotten(entry))
        items = [item_of(file, entry, maker) for entry in wanted]
        return self._without_paused(file, items, contents.written_at)

    def _homes(self, memory: ImportedMemory, file: KnownFile) -> list[int | None]:
        """Returns its project, or None if it is global. Nothing, if it must be left out."""
        place = self._place
        if not memory.agent:
            return [place.project_id]
        if not (place.project or all(map(self._projects.may_be_read, memory.noted_in))):
            return []
        if memory.scope is Scope.GLOBAL:
            return [None]
        project = place.project or (memory.project and self._projects.at(memory.project))
        return [project.id] if project else []

    def _without_paused(self, file: KnownFile, items: list[Item], written_at: float) -> list[Item]:
        """A note retells its session, so one that was written during a pause is never stored."""
        store = self._store
        if not (notes := [item for item in items if item.entry.memory.agent]):
            return items
        known = {line.quote for line in file_lines.known_lines(store, file)}
        new = [item for item in notes if item.quote not in known]
        since = min(file.read_at or written_at, written_at)
        with store.writing():
            for item in new:
                project_id = self._place.project_id or item.home
                is_private = file.signature == file_lines.PRIVATE
                if is_private or self._projects.was_paused(project_id, since, written_at):
                    bury_line(store, item.home, item.quote, PAUSED)
        paused = {item for item in new if is_buried_line(store, item.home, item.quote, PAUSED)}
        return [item for item in items if item not in paused]

    def _hand_on_heed(self, follower: Follower) -> None:
        """A heeded file that was renamed is heeded under its new name."""
        pairs = (*follower.unchanged.items(), *follower.edited.items())
        moves = Counter((line.file_id, item.file_id) for item, line in pairs)
        for (old_id, new_id), count in moves.items():
            old, new = follower.readings[old_id], follower.readings[new_id]
            is_renamed = self._signatures[old_id] == GONE and 2 * count > len(new.items)
            if is_renamed and old.file.heeded and not (new.file.heeded or new.file.kind == NOTES):
                new.file.heeded = old.file.heeded
                with self._store.writing():
                    file_lines.update_file(self._store, new_id, heeded=old.file.heeded)

    def _finish(self, file: KnownFile) -> None:
        """Comes last, so that a step that was interrupted is done again."""
        place, store = self._place, self._store
        may_depend = file.kind == NOTES or file_lines.depends_on_branches(store, file.id)
        file_lines.update_file(
            store,
            file.id,
            project_id=place.project_id,
            kind=file.kind,
            agent=file.agent,
            signature=self._signatures[file.id],
            depends_on=place.depends_on(file, place.checkout) if may_depend else "",
            imports=json.dumps(file.imports),
            problem="",
            read_at=self._began_at,
        )


def tidy(store: Store) -> None:
    """Lists again the lines that have lost their fact, and retires facts that lost their lines."""
    with store.writing():
        action = Action(store, MEMTUI)
        relist_stranded(action)
        for fact in facts_by_id(store, file_lines.facts_left_behind(store)):
            if not file_lines.holders(store, fact.id) and is_the_files_own(store, fact.id):
                withdraw(action, fact)
        file_lines.note_line_action(action, 0)
