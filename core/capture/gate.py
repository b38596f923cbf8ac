"""Decides whether a record may be captured, and under which settings."""

from ..config import Settings
from ..store.database import Store
from ..transcripts.base import Origin, Record
from .identity import find_project, project_root


class Pauses:
    """The recorded pauses, as of now."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_session: dict[str | None, list[tuple[int | None, float, float]]] = {}
        query = "SELECT session, project_id, began_at, coalesce(ended_at, 1e18) FROM pauses"
        for session, project_id, began_at, ended_at in store.db.execute(query):
            self._by_session.setdefault(session, []).append((project_id, began_at, ended_at))
        self._projects: dict[str, int | None] = {}

    def cover(self, origin: Origin, at: float) -> bool:
        return any(
            began_at <= at < ended_at and (not project_id or project_id == self._project(origin))
            for session in (None, origin.session)
            for project_id, began_at, ended_at in self._by_session.get(session, ())
        )

    def _project(self, origin: Origin) -> int | None:
        if origin.folder not in self._projects:
            project = find_project(self._store, origin.folder)
            self._projects[origin.folder] = project.id if project else None
        return self._projects[origin.folder]


class Gate:
    def __init__(self, store: Store) -> None:
        self._config, self._pauses = store.config, Pauses(store)
        self._settings: dict[str, Settings] = {}

    def admit(self, record: Record) -> Settings | None:
        if (folder := record.origin.folder) not in self._settings:
            self._settings[folder] = self._config.for_folder(folder, project_root(folder))
        settings = self._settings[folder]
        return (
            settings if settings.sync and not self._pauses.cover(record.origin, record.at) else None
        )
