"""Decides whether a record may be captured, and under which settings."""

from dataclasses import dataclass, replace
from functools import cache

from ..config.load import Settings
from ..repo.folder_patterns import covers
from ..repo.folders import contains, normalise
from ..repo.git_files import find_repository
from ..store.database import Store
from ..store.pause_marks import SavedMarks, Span, Verdicts
from ..store.pauses import all_pauses
from ..store.projects import find_project, get_project, project_root
from ..transcripts.base import Origin, Record
from ..transcripts.fields import digest
from .moves import Moves

NEVER = 1e18
FROM_THE_START = 1.0  # `forget` leaves such pauses, as does a session that was never captured


@dataclass(frozen=True)
class Reach:
    """Limits one reading to some folders. What lies beyond is left for a later, wider one."""

    within: tuple[str, ...] = ()  # none: everywhere
    outside: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """Sets this reading's positions in files apart from those of others."""
        return f"#{digest(repr(self))}" if self.within or self.outside else ""

    def includes(self, folder: str) -> bool:
        if self.outside and covers(self.outside, folder, normalise(folder), project_root(folder)):
            return False
        return not self.within or any(
            contains(outer, normalise(folder)) or outer == project_root(folder)
            for outer in self.within
        )


EVERYWHERE = Reach()


class Pauses:
    """The recorded pauses, as of now."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_session: dict[str | None, list[tuple[int | None, float, float]]] = {}
        self.spans: list[Span] = []  # of those that a record's place in its file can speak to
        for session, project_id, began_at, ended_at, automatic in all_pauses(store, NEVER):
            self._by_session.setdefault(session, []).append((project_id, began_at, ended_at))
            if began_at > FROM_THE_START and (not automatic or ended_at == NEVER):
                self.spans.append(Span(began_at, ended_at, bool(automatic)))
        self._applies = cache(self._is_in_project)

    def cover(
        self, origin: Origin, at: float, since: float | None = None, known: Verdicts | None = None
    ) -> bool:
        """Whether a moment was paused or, with `since`, any moment between the two.

        What is `known` from a record's place in its file counts for more than its time.
        """
        return bool(self._by_session) and any(
            (known or {}).get(
                began_at, began_at <= at and (at if since is None else since) < ended_at
            )
            and (not project_id or self._applies(origin.folder, project_id, bool(began_at)))
            for session in (None, origin.session)
            for project_id, began_at, ended_at in self._by_session.get(session, ())
        )

    def name_session(self, origin: Origin) -> bool:
        """Whether any pause was for this very session."""
        return origin.session in self._by_session

    def _is_in_project(self, folder: str, project_id: int, with_subfolders: bool) -> bool:
        """Whether a project's pause reaches a folder: its own, or a plain folder below it."""
        if (project := find_project(self._store, folder)) and project.id == project_id:
            return True
        paused, folder = get_project(self._store, project_id).path, normalise(folder)
        return with_subfolders and contains(paused, folder) and find_repository(folder) is None


class Gate:
    """The settings and pauses that one ingest goes by."""

    def __init__(self, store: Store, reach: Reach) -> None:
        self._store = store
        self.pauses = Pauses(store)
        self.reaches = cache(reach.includes)
        self.moves, self.marks = Moves(store), SavedMarks(store.home)
        config = store.config
        self._settings = cache(lambda folder: config.for_folder(folder, project_root(folder)))

    def reload_pauses(self) -> None:
        """Call it before each file, since a pause may begin while others are being read."""
        self.pauses = Pauses(self._store)

    def is_off(self, folder: str) -> bool:
        """Whether a setting, rather than a pause, keeps the folder out."""
        return not self._settings(folder).sync

    def admit(
        self, record: Record, workplace: str = "", known: Verdicts | None = None
    ) -> Settings | None:
        """Returns the settings to capture a record under, or None if it must stay out.

        The folder that a session is visiting must allow it, and so must the one it works in.
        """
        origin, workplace = record.origin, workplace or record.origin.folder
        for place in {origin.folder, workplace}:
            there = origin if place == origin.folder else replace(origin, folder=place)
            if self.is_off(place) or self.pauses.cover(there, record.at, known=known):
                return None
        return self._settings(workplace)
