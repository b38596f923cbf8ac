"""Follows rules files and agents' notes. A file that hasn't changed is never opened."""

import os
from collections.abc import Collection, Iterable
from functools import cached_property

from ..capture.report import Followed
from ..errors import RefusedError
from ..importers.sources.notes import note_files
from ..model import Project
from ..repo.git_files import find_repository
from ..store import file_lines
from ..store.database import UPKEEP_WAIT_SECONDS, Store, exclusively
from ..store.followed import RULES, file_problems
from ..store.pace import Progress
from ..store.projects import ensure_project, find_project, get_project
from ..store.view import EVERYTHING
from ..text.display import printable
from .find import Found, rules_at, signature_of
from .moves import adopted_sources, moved_files
from .place import Place
from .projects import Projects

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
    chosen = allowed.all() if projects is None else dict.fromkeys(projects)
    places = [
        Place(store, project, allowed.root_of(project), is_thorough=thorough)
        for project in chosen
        if allowed.is_followed(project.id)
    ]
    if allowed.follows_globals:
        places.insert(0, Place(store, of_all=allowed.stamp))
    _add_notes(places)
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
    homes = {file.project_id for file in file_lines.known_files(store, "signature = ''")}
    if homes:
        known = Projects(store).all()
        follow(store, [project for project in known if project.id in homes], thorough=False, wait=0)
    if file_lines.facts_left_behind(store):
        from .step import tidy  # slow to import, and seldom needed

        tidy(store)


def project_to_follow(store: Store, folder: str) -> Project | None:
    """Returns a folder's project. A repository becomes one by having a rules file."""
    if project := find_project(store, folder):
        return project
    if not (repository := find_repository(folder)) or not Projects(store).may_be_read(folder):
        return None
    has_rules = any(rules_at(repository.root)) or any(rules_at(folder))
    return ensure_project(store, folder) if has_rules else None


def keep_notes_private(store: Store, project: Project, since: float) -> None:
    """Marks the notes that a session which isn't captured has just written. None is opened."""
    places = [Place(store), Place(store, project)]
    _add_notes(places)
    known = {file.path: file.signature for file in file_lines.known_files(store)}
    for place in places:
        for found in (Found(note.path, note.agent, note) for note in place.notes):
            is_changed = signature_of(found.path) not in (file_lines.GONE, known.get(found.path))
            if is_changed and os.path.getmtime(found.path) >= since:
                row = (found.path, place.project_id, found.kind, found.agent)
                file_lines.mark_private(store, *row)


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
            query = "SELECT count(*) FROM unsettled_conflicts WHERE id > ?"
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
            Step(place, self._projects).run(self._done)
            tidy(store)
        return {*place.found(place.known())}
