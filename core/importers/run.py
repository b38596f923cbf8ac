"""Imports a file or a folder. A preview is the same work, on a copy of the store."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from itertools import count, islice
from os.path import abspath, lexists
from pathlib import Path
from typing import Any

from sqlite_fts4 import register_functions

from ..capture.clean import safe_text
from ..capture.select import Selector
from ..capture.write import NewEvent, write_events
from ..errors import MemtuiError, NotFoundError, StoreError, UnreadableError
from ..exporters.json_stream import is_export
from ..judging.waiting import Judged
from ..maintenance.archive import archive, plan_archive
from ..store.database import CACHE_KILOBYTES, Store, as_store_errors, exclusively
from ..store.projects import require_included
from ..store.sessions import save_model_summary, update_session
from ..store.tombstones import Tombstones
from ..store.view import EVERYTHING
from ..text.display import one_line, plural
from .action import ImportAction
from .destination import Destination, Places
from .facts import FactImporter
from .files import import_files
from .json_export import merge
from .json_export.merge import check_export
from .matches import Matches
from .outcome import Outcome, measure, open_conflict_ids
from .records import Log, Source
from .sources import rules
from .sources.detect import read_source

EVENTS_AT_ONCE = 100
Progress = Callable[[int, int], None]


class PreviewStore(Store):
    """A throwaway copy of the store, in a file with no name that is gone at any exit."""

    def __init__(self, store: Store) -> None:
        self.home, self.config = store.home, store.config
        self._file = None
        self.db = sqlite3.connect("", isolation_level=None)
        self.db.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
        try:
            store.db.backup(self.db)
        except sqlite3.OperationalError as error:
            self.db.close()
            raise StoreError(
                f"A preview needs a copy of the store in the temporary folder: {error}."
                " Make room there, or import with --yes, which can be undone."
            ) from error
        self.db.row_factory = sqlite3.Row
        register_functions(self.db)
        self.db.execute("PRAGMA foreign_keys = ON")


def import_path(
    store: Store,
    path: Path,
    destination: Destination,
    *,
    preview: bool = False,
    progress: Progress = lambda *_: None,
    judge_in: Callable[[Store], Callable[[], Judged]] = lambda _: Judged,
) -> Outcome:
    """Imports a file or a folder as one step of undo.

    A damaged source changes nothing, and an interrupted import can go on. `judge_in` is given
    the store beforehand, and returns what then has its new facts judged.
    """
    path = Path(abspath(path))
    require_included(store, str(path if path.is_dir() else path.parent))
    if destination.chosen:
        require_included(store, destination.folder)
    sources = _read(path, destination.is_mine)
    if path.is_dir():
        sources += _deleted_rules_files(store, path)
    hides_listed = store.hides_listed
    with ExitStack() as held:
        if preview:
            held.enter_context(as_store_errors(store.home.store))
            store = held.enter_context(closing(PreviewStore(store)))
        judge, open_before = judge_in(store), open_conflict_ids(store)
        # Or what is forgotten meanwhile could come back.
        with nullcontext() if preview else exclusively(store.home):
            action, outcome, to_archive = _import(store, path, sources, destination, progress)
        retired = judge().retired
        store.hides_listed = hides_listed  # a preview met them, but shows an agent none
        measure(action, outcome, open_before, retired)
    if to_archive and not preview:
        _archive_again(store, to_archive, outcome)
    return outcome


def may_be_mine(path: Path) -> bool:
    """Whether to ask whose it is: an export, or another tool's store that is named by itself."""
    path = Path(abspath(path))
    with _reading(path):
        if path.is_file() and is_export(path):
            return True
    sources = _read(path, is_mine=False)
    return any(source.may_be_mine and not source.is_shipped for source in sources)


def _read(path: Path, is_mine: bool) -> list[Source]:
    """Reads the sources. The person's own export is only checked, and later read as a stream."""
    if not (path.is_file() or path.is_dir()):
        raise NotFoundError(f"There is no file or folder {path}.")
    with _reading(path):
        if path.is_file() and is_export(path):
            check_export(path)
            if is_mine:
                return []
        return read_source(path, is_mine)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnreadableError(f"Can't read {error.filename or path}: {error.strerror}.") from error


def _deleted_rules_files(store: Store, folder: Path) -> list[Source]:
    """Those under the folder that were imported once. Each is read as an empty file."""
    query = "SELECT DISTINCT source FROM receipts WHERE line IS NOT NULL AND speaker = ?"
    files = map(Path, store.column(query, (rules.SYSTEM,)))
    gone = (file for file in files if file.is_relative_to(folder) and not lexists(file))
    return [Source(rules.SYSTEM, whole_file=file) for file in gone]


def _import(
    store: Store, path: Path, sources: list[Source], destination: Destination, progress: Progress
) -> tuple[ImportAction, Outcome, list[int]]:
    """Also returns the new sessions that were archived where they came from."""
    systems = dict.fromkeys(source.system for source in sources)
    outcome = Outcome(", ".join(systems) or merge.SYSTEM)
    outcome.may_be_mine = any(source.may_be_mine for source in sources)
    preview = isinstance(store, PreviewStore)
    action = ImportAction(store, path, outcome.system, is_paced=not preview)
    if action.is_resumed:
        outcome.notes.append("This finishes an import that was interrupted, and counts all of it.")
    to_archive: list[int] = []
    with action.writing():
        if sources:
            _take_in(action, sources, destination, outcome, progress)
        else:
            to_archive = merge.merge(action, path, destination, outcome, preview, progress)
    return action, outcome, to_archive


def _take_in(
    action: ImportAction,
    sources: list[Source],
    destination: Destination,
    outcome: Outcome,
    progress: Progress,
) -> None:
    places, matches = Places(action.store, destination, sources), Matches(action)
    importers = [FactImporter(action, one, places, matches) for one in action.in_batches(sources)]
    total, done = sum(len(importer.memories) for importer in importers), count()
    with action.unlocked():
        for importer in importers:
            importer.prepare(lambda: progress(next(done), total))
    for importer in action.in_batches(importers):
        for log in importer.source.logs:
            _store_log(action, log, importer.source.system, places)
        if not importer.source.whole_file:
            importer.run()
        outcome.notes += [note for note in importer.source.notes if note not in outcome.notes]
    import_files(action, [importer for importer in importers if importer.source.whole_file])
    if forgotten := sum(importer.forgotten for importer in importers):
        outcome.notes.append(f"Left out {plural(forgotten, 'fact')} that you had forgotten.")
    if held_back := sum(importer.held_back for importer in importers):
        outcome.notes.append(
            f"Sent {plural(held_back, 'fact')} to the inbox for going against a global fact of"
            " yours."
        )
    outcome.notes += places.notes()


def _store_log(action: ImportAction, log: Log, system: str, places: Places) -> None:
    """Stores one session. It isn't distilled, since the other system's facts come with it."""
    store, host = action.store, one_line(safe_text(log.host), 40)
    held = """SELECT 1 FROM sessions WHERE native_id = ? AND imported_from IS NOT ?
        AND (event_count OR archived)"""
    events, sessions = _events(store, log, system, places), set()
    for batch in action.in_batches(iter(lambda: [*islice(events, EVENTS_AT_ONCE)], [])):
        names = {event.origin.session for event in batch}
        ours = {name for name in names if store.exists(held, (name, system))}
        batch = [event for event in batch if event.origin.session not in ours]
        for session_id in write_events(store, host, batch, imported=True).sessions:
            update_session(store, session_id, imported_from=system)
            sessions.add(session_id)
        action.sessions |= sessions
    for session_id in sessions if log.goal and log.outcome else ():
        blanked = Tombstones(store).blanked
        goal, outcome = (blanked(safe_text(text), 0) for text in (log.goal, log.outcome))
        save_model_summary(store, session_id, one_line(goal, 300), one_line(outcome, 300))


def _events(store: Store, log: Log, system: str, places: Places) -> Iterator[NewEvent]:
    # The other system has chosen what to keep.
    settings = replace(store.config.general, sync=True, mode="full", minimize=False)
    state: dict[str, Any] = {}
    for record in log.records:
        origin = replace(record.origin, folder=places.folder(record.origin.folder))
        if places.excludes(origin.folder):
            continue
        selector = Selector(state, origin, settings)
        kept = [said for part in record.parts for said in selector.events(part)]
        for number, said in enumerate(kept):
            name = f"{system}:{record.key}:{number}".encode(errors="replace")
            uid = hashlib.sha256(name).digest()[:16]
            source_id = record.source_id and safe_text(record.source_id)
            yield NewEvent(uid, uid, origin, source_id, said.kind, said.text, record.at, settings)


def _archive_again(store: Store, session_ids: list[int], outcome: Outcome) -> None:
    """The import stands either way: these logs would only stay in the store."""
    try:
        plan = plan_archive(store, EVERYTHING, only=set(session_ids))
        outcome.notes += archive(store, plan).problems
    except MemtuiError as error:
        outcome.notes.append(f"Archived sessions came in, but were not archived again: {error}")
