"""Decides whether a record may be captured, and under which settings."""

from ..config import Settings
from ..store.database import Store
from ..transcripts.base import Record
from .identity import find_project, project_root


class Gate:
    def __init__(self, store: Store) -> None:
        self._store = store
        query = "SELECT project_id, session, began_at, coalesce(ended_at, 1e18) FROM pauses"
        self._pauses = store.db.execute(query).fetchall()
        self._folders: dict[str, tuple[Settings, int | None]] = {}

    def admit(self, record: Record) -> Settings | None:
        folder = record.origin.folder
        if folder not in self._folders:
            project = find_project(self._store, folder) if self._pauses else None
            settings = self._store.config.for_folder(folder, project_root(folder))
            self._folders[folder] = settings, project.id if project else None
        settings, project_id = self._folders[folder]
        paused = any(
            began_at <= record.at < ended_at
            and project in (None, project_id)
            and session in (None, record.origin.session)
            for project, session, began_at, ended_at in self._pauses
        )
        return settings if settings.sync and not paused else None
