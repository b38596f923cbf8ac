"""The one import. A preview is the same work, in a transaction that is then rolled back."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..curate.facts import require_person
from ..errors import MemtuiError, NotFoundError
from ..model import PERSON
from ..store.database import Store
from ..store.view import EVERYTHING
from ..text import plural, printable
from ..upkeep.archive import archive, plan_archive
from .foreign_facts import Learner
from .foreign_logs import store_log
from .found import Found, UnreadableError
from .import_action import ImportAction
from .outcome import Outcome, measure, open_conflict_ids
from .placing import Destination, Places
from .portable import merging
from .portable.stream import is_export
from .sources.detect import read_source

Progress = Callable[[int, int], None]


class _RollBackError(Exception):
    pass


def import_path(
    store: Store,
    path: Path,
    destination: Destination,
    *,
    preview: bool = False,
    actor: str = PERSON,
    progress: Progress = lambda *_: None,
) -> Outcome:
    """All or nothing, and one step of undo. One that adds nothing leaves no trace."""
    require_person(actor, "import memory")
    sources = _read(path := path.absolute())
    systems = dict.fromkeys(found.system for found in sources)
    outcome = Outcome(", ".join(systems) or merging.SYSTEM)
    to_archive: list[int] = []
    with suppress(_RollBackError), store.writing():
        open_before = open_conflict_ids(store)
        action = ImportAction(store, printable(path.name or str(path)), f"From: {outcome.system}")
        if sources:
            _take_in(action, sources, destination, outcome, progress)
        else:
            to_archive = merging.merge(action, path, destination, outcome, preview, progress)
        action.finish()
        measure(action, outcome, open_before)
        if preview or outcome.is_empty:
            raise _RollBackError
    if to_archive and not preview:
        _archive_again(store, to_archive, outcome)
    return outcome


def _read(path: Path) -> list[Found]:
    """Nothing for an export of ours, which is read as a stream."""
    try:
        if not (path.is_file() or path.is_dir()):
            raise NotFoundError(f"There is no file or folder {path}.")
        return [] if path.is_file() and is_export(path) else read_source(path)
    except OSError as error:
        raise UnreadableError(f"Can't read {error.filename or path}: {error.strerror}.") from error


def _take_in(
    action: ImportAction,
    sources: list[Found],
    destination: Destination,
    outcome: Outcome,
    progress: Progress,
) -> None:
    named = {memory.project for found in sources for memory in found.memories}
    places = Places(action.store, destination, named.union(*(found.projects for found in sources)))
    forgotten = 0
    for done, found in enumerate(sources):
        progress(done, len(sources))
        for log in found.logs:
            store_log(action, log, found.system, places)
        learner = Learner(action, found, places)
        learner.run()
        forgotten += learner.forgotten
        outcome.notes += found.notes
    if forgotten:
        outcome.notes.append(f"Left out {plural(forgotten, 'fact')} that you had forgotten.")
    outcome.notes += [
        f"No one folder is known for the project “{printable(name)}”, so agents won't get its"
        " facts. Instead of this import, run one inside that folder, or name it with --project."
        for name in sorted(places.unplaced)
    ]


def _archive_again(store: Store, session_ids: list[int], outcome: Outcome) -> None:
    """The import stands either way: these logs would only stay in the store."""
    try:
        plan = plan_archive(store, EVERYTHING, only=set(session_ids))
        outcome.notes += archive(store, plan).problems
    except MemtuiError as error:
        outcome.notes.append(f"Archived sessions came in, but were not archived again: {error}")
