"""The one import. A preview is the same work, on a copy of the store."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from os.path import abspath, lexists
from pathlib import Path

from ..errors import MemtuiError, NotFoundError, UnreadableError
from ..exporters.json_stream import is_export
from ..maintenance.archive import archive, plan_archive
from ..store.database import Store, explained
from ..store.exclusion import require_included
from ..store.exclusive import exclusively
from ..store.view import EVERYTHING
from ..text.display import plural
from .action import ImportAction
from .destination import Destination, Places
from .facts import Learner
from .json_export import merge
from .json_export.checks import check_export
from .logs import store_log
from .matches import Matches
from .outcome import Outcome, measure, open_conflict_ids
from .preview import Rehearsal
from .records import Found
from .sources import rules
from .sources.detect import read_source

Progress = Callable[[int, int], None]


def import_path(
    store: Store,
    path: Path,
    destination: Destination,
    *,
    preview: bool = False,
    progress: Progress = lambda *_: None,
) -> Outcome:
    """One step of undo. A damaged source changes nothing, and an interrupted import can go on."""
    path = Path(abspath(path))
    require_included(store, str(path if path.is_dir() else path.parent))
    if destination.chosen:
        require_included(store, destination.folder)
    sources = _read(path, destination.is_mine)
    if path.is_dir():
        sources += _deleted_rules_files(store, path)
    if preview:
        with explained(store.home.store), closing(Rehearsal(store)) as copy:
            return _import(copy, path, sources, destination, progress)[0]
    with exclusively(store.home):  # or what is forgotten meanwhile could come back
        outcome, to_archive = _import(store, path, sources, destination, progress)
    if to_archive:
        _archive_again(store, to_archive, outcome)
    return outcome


def may_be_mine(path: Path) -> bool:
    """Whether to ask whose it is: an export, or another tool's store that is named by itself."""
    path = Path(abspath(path))
    with _reading(path):
        if path.is_file() and is_export(path):
            return True
    return any(found.may_be_mine and not found.is_shipped for found in _read(path, is_mine=False))


def _read(path: Path, is_mine: bool) -> list[Found]:
    """Nothing for the person's own export, which is only checked, and later read as a stream."""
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


def _deleted_rules_files(store: Store, folder: Path) -> list[Found]:
    """Those under the folder that were imported once. Each is read as an empty file."""
    query = "SELECT DISTINCT source FROM receipts WHERE line IS NOT NULL AND speaker = ?"
    files = (Path(source) for (source,) in store.tuples(query, (rules.SYSTEM,)))
    gone = (file for file in files if file.is_relative_to(folder) and not lexists(file))
    return [Found(rules.SYSTEM, whole_file=file) for file in gone]


def _import(
    store: Store, path: Path, sources: list[Found], destination: Destination, progress: Progress
) -> tuple[Outcome, list[int]]:
    """Also returns the new sessions that were archived where they came from."""
    systems = dict.fromkeys(found.system for found in sources)
    outcome = Outcome(", ".join(systems) or merge.SYSTEM)
    outcome.may_be_mine = any(found.may_be_mine for found in sources)
    preview, open_before = isinstance(store, Rehearsal), open_conflict_ids(store)
    action = ImportAction(store, path, outcome.system, is_paced=not preview)
    if action.is_resumed:
        outcome.notes.append("This finishes an import that was interrupted, and counts all of it.")
    to_archive: list[int] = []
    with action.writing():
        if sources:
            _take_in(action, sources, destination, outcome, progress)
        else:
            to_archive = merge.merge(action, path, destination, outcome, preview, progress)
    measure(action, outcome, open_before)
    return outcome, to_archive


def _take_in(
    action: ImportAction,
    sources: list[Found],
    destination: Destination,
    outcome: Outcome,
    progress: Progress,
) -> None:
    places, matches = Places(action.store, destination, sources), Matches(action)
    learners = [Learner(action, found, places, matches) for found in action.in_turns(sources)]
    total, done = sum(len(learner.memories) for learner in learners), count()
    with action.unlocked():
        for learner in learners:
            learner.prepare(lambda: progress(next(done), total))
    for learner in action.in_turns(learners):
        for log in learner.found.logs:
            store_log(action, log, learner.found.system, places)
        learner.run()
        outcome.notes += [note for note in learner.found.notes if note not in outcome.notes]
    if forgotten := sum(learner.forgotten for learner in learners):
        outcome.notes.append(f"Left out {plural(forgotten, 'fact')} that you had forgotten.")
    if held_back := sum(learner.held_back for learner in learners):
        outcome.notes.append(
            f"Sent {plural(held_back, 'fact')} to the inbox for going against a global fact of"
            " yours."
        )
    outcome.notes += places.notes()


def _archive_again(store: Store, session_ids: list[int], outcome: Outcome) -> None:
    """The import stands either way: these logs would only stay in the store."""
    try:
        plan = plan_archive(store, EVERYTHING, only=set(session_ids))
        outcome.notes += archive(store, plan).problems
    except MemtuiError as error:
        outcome.notes.append(f"Archived sessions came in, but were not archived again: {error}")
