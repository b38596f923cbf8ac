"""Follows rules files and agents' notes. A file that hasn't changed is never opened."""

import os
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from .. import clock
from ..capture.report import Followed
from ..errors import RefusedError
from ..importers.sources.note_files import note_files
from ..model import Project
from ..repo.git_files import find_repository
from ..store import file_lines
from ..store.conflicts import comes_first
from ..store.database import UPKEEP_WAIT_SECONDS, Store, exclusively
from ..store.file_lines import KnownFile
from ..store.followed import RULES, file_problems
from ..store.line_authors import edits_since, last_event_id, mentions, note_credited
from ..store.pace import Progress
from ..store.projects import (
    ensure_project,
    find_project,
    get_project,
    is_excluded,
    list_projects,
    project_root,
)
from ..store.view import EVERYTHING
from ..text.display import printable
from .find import Found, is_named_as_rules, rules_at, rules_below, signature_of
from .moves import adopted_sources, moved_files
from .place import Place
from .projects import Projects

LOOKS_BACK = 30 * clock.DAY  # for the edit behind a line, which may reach this branch much later
BUSY = "Some files weren't followed, since an import, archive, backup or erasure was running."


def follow(
    store: Store,
    projects: Iterable[Project] | None = None,
    *,
    thorough: bool = True,
    avoided: Collection[int] = (),
    wait: float = UPKEEP_WAIT_SECONDS,
    progress: Progress = lambda *_: None,
) -> Followed:
    """Follows the global files and those of some projects, by default of all that are known.

    Unless `thorough`, subfolders aren't searched for new files.
    """
    allowed = Projects(store, frozenset(avoided))
    places = _places(
        store, allowed, list_projects(store) if projects is None else projects, thorough
    )
    return _Run(store, allowed, wait).over(places, progress)


def follow_paths(store: Store, paths: Iterable[str | os.PathLike[str]]) -> Followed:
    """Brings in step these files, which are followed or were imported, and no others."""
    named = frozenset(printable(os.path.realpath(path)) for path in paths)
    homes = {file.project_id for file in file_lines.known_files(store) if file.path in named}
    sources = file_lines.unknown_sources(store)
    homes |= {home for source, home in sources if os.path.realpath(source) in named}
    allowed = Projects(store)
    places = [Place(store, named=named, of_all=allowed.stamp)] if None in homes else []
    for project in (get_project(store, home) for home in homes if home):
        if not store.config.excludes(project.path, project.path):
            root = allowed.root_of(project)
            places.append(Place(store, project, root, is_thorough=False, named=named))
    _add_notes(places)
    return _Run(store, allowed, UPKEEP_WAIT_SECONDS).over(places, lambda *_: None)


def follow_after_undo(store: Store) -> None:
    """Reads again the files whose lines an undo has taken back, and ends those that it revived."""
    homes = {
        file.project_id for file in file_lines.known_files(store, "signature = '' AND read_at")
    }
    if homes:
        projects = [get_project(store, home) for home in homes if home]
        follow(store, projects, thorough=False, wait=0)
    if file_lines.facts_left_behind(store):
        from .step import tidy  # slow to import, and seldom needed

        tidy(store)


def follow_all(store: Store, folder: str, progress: Progress) -> Followed:
    """Follows every known project, and the repository at a folder, if one is given."""
    here = [project] if folder and (project := project_to_follow(store, folder)) else []
    return follow(store, [*here, *list_projects(store)], progress=progress)


def is_due(store: Store, folder: str) -> bool:
    """Whether `follow_all` would read a file, but for new ones in subfolders. It writes nothing."""
    here = find_project(store, folder) if folder else None
    if folder and not here and _has_rules(store, folder):
        return True
    allowed = Projects(store)
    places = _places(store, allowed, [*filter(None, [here]), *list_projects(store)], False)
    return any(place.due(known := place.known(), place.found(known)) for place in places)


def may_have_new_files(store: Store, project: Project, since: float) -> bool:
    """Whether an agent has lately edited a rules file that isn't followed yet."""
    known = [file.path for file in file_lines.files_of(store, project.id, [])]
    edited = (os.path.join(*named) for named in edits_since(store, project.id, since))
    return any(is_named_as_rules(path) and os.path.realpath(path) not in known for path in edited)


def project_to_follow(store: Store, folder: str) -> Project | None:
    """Returns a folder's project. A repository becomes one by having a rules file."""
    if project := find_project(store, folder):
        return project
    return ensure_project(store, folder) if _has_rules(store, folder, thorough=True) else None


def keep_notes_private(store: Store, folder: str, since: float) -> None:
    """Marks the notes that a session which isn't captured has just written. None is opened."""
    root, project = project_root(folder), find_project(store, folder)
    known = {file.path: file.signature for file in file_lines.known_files(store)}
    for note in note_files([] if is_excluded(store, folder) else [root]):
        found = Found(note.path, note.agent, note)
        is_changed = signature_of(found.path) not in (file_lines.GONE, known.get(found.path))
        if is_changed and os.path.getmtime(found.path) >= since:
            project_id = project.id if project and note.project else None
            file_lines.mark_private(store, found.path, project_id, found.kind, found.agent)


def _has_rules(store: Store, folder: str, thorough: bool = False) -> bool:
    """Whether it is in a repository that may be followed, and that has a rules file."""
    if not ((repository := find_repository(folder)) and Projects(store).may_be_read(folder)):
        return False
    root = Path(repository.root)
    below = rules_below(root, lambda path: is_excluded(store, str(root / path)))
    return any(rules_at(root)) or any(rules_at(folder)) or (thorough and any(below))


def _places(
    store: Store, allowed: Projects, projects: Iterable[Project], thorough: bool
) -> list[Place]:
    """The global files come first, since one of them may lie in a project of dotfiles."""
    places = [Place(store, of_all=allowed.stamp)] if allowed.follows_globals else []
    for project in {project.id: project for project in projects}.values():
        if allowed.is_followed(project.id):
            places.append(Place(store, project, allowed.root_of(project), is_thorough=thorough))
    _add_notes(places)
    return places


def _add_notes(places: list[Place]) -> None:
    by_folder = {place.project.path if place.project else "": place for place in places}
    for note in note_files([folder for folder in by_folder if folder]) if places else ():
        project = note.project
        if project and project not in by_folder:
            found = find_project(places[0].store, project)
            project = found.path if found else project
        if project in by_folder:
            by_folder[project].notes.append(note)


class _Run:
    def __init__(self, store: Store, projects: Projects, wait: float) -> None:
        self._store, self._projects, self._wait = store, projects, wait
        self._done = Followed()

    def over(self, places: list[Place], progress: Progress) -> Followed:
        store, done = self._store, self._done
        last_conflict = store.value("SELECT coalesce(max(id), 0) FROM conflicts")
        followed: set[str] = set()
        for number, place in enumerate(places):
            progress(number, len(places))
            try:
                followed |= self._look(place)
            except RefusedError:
                done.problems.append(BUSY)
                break
        done.files = len(followed)
        if done.read:
            query = (
                f"SELECT count(*) FROM unsettled_conflicts c WHERE id > ? AND {comes_first(store)}"
            )
            done.conflicts = store.value(query, (last_conflict,))
        problems = file_problems(store, EVERYTHING).items()
        done.problems += [f"{path}: {problem}" for path, problem in problems if path in followed]
        return done

    @cached_property
    def _sources(self) -> list[tuple[str, int | None]]:
        return file_lines.unknown_sources(self._store)

    def _look(self, place: Place) -> set[str]:
        """Returns the paths that are followed there."""
        known = place.known()
        found = place.found(known)
        is_due = bool(place.due(known, found))
        moved = moved_files(place, known)
        adopts = is_due or place.is_thorough or place.named
        adopted = adopted_sources(place, self._sources) if adopts else {}
        if not (is_due or moved or adopted) or (place.checkout and place.checkout.is_busy):
            self._credit(place, [], [*known.values()])
            return {*found}
        from ..importers.lines.mirror import adopt_file  # slow to import, and seldom needed
        from .step import Step, tidy

        store = self._store
        with exclusively(store.home, self._wait):
            with store.writing():
                for file, path in moved:
                    file_lines.move_file(store, file, path)
                for source, path in adopted.items():
                    file_lines.rename_source(store, source, path)
                    one = found.get(path)
                    kind, agent = (one.kind, one.agent) if one else (RULES, "")
                    file = adopt_file(store, path, place.project_id, kind, agent)
                    if file.signature != file_lines.PRIVATE:
                        file_lines.update_file(store, file.id, signature="")
            written = Step(place, self._projects).run(self._done)
            tidy(store)
        self._credit(place, written, [*(known := place.known()).values()])
        return {*place.found(known)}

    def _credit(self, place: Place, written: list[KnownFile], files: list[KnownFile]) -> None:
        """Sets new lines against past edits, and new edits against all lines."""
        store, last = self._store, last_event_id(self._store)
        behind = [file for file in files if file.read_at and file.credited_to < last]
        searches = []
        if written:
            since = min(file.read_at or clock.now() for file in written) - LOOKS_BACK
            searches.append((written, mentions(store, place.project_id, 0, since)))
        if searched := [file.credited_to for file in behind if file.credited_to]:
            searches.append((behind, mentions(store, place.project_id, min(searched))))
        elif behind and not written:  # there was no event at all when they were read
            searches.append((behind, mentions(store, place.project_id, 0)))
        if any(events for _, events in searches):
            from .authors import Authors  # slow to import, and seldom needed

            authors = Authors(store, place.root)
            for some, events in searches:
                for file in some:
                    authors.credit_lines(file, events)
        if behind:
            note_credited(store, [file.id for file in behind], last)
