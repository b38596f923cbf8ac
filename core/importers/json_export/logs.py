"""Imports an export's projects, sessions and events."""

from itertools import islice

from ...capture.sessions import describe_session
from ...errors import RefusedError
from ...exporters.json_format import Item
from ...model import EventKind
from ...store.events import drop_imported_events, is_known
from ...store.indexes import writing_events
from ...store.projects import ensure_project, is_excluded
from ...store.sessions import find_session_row
from ..destination import Destination
from .state import ImportState

EVENTS_AT_ONCE = 100
REPLACES = (
    "The agents' own logs replace the copies that came from {0}."
    " After an undo, import from {0} again to have those back."
)


def merge_projects(state: ImportState, destination: Destination) -> None:
    projects = [*state.export.items("projects")]
    last_old = state.store.value("SELECT coalesce(max(id), 0) FROM projects")
    for project in projects:
        if destination.chosen and len(projects) == 1:
            project_id = ensure_project(state.store, destination.folder).id
        elif _is_excluded(state, project, project_id := _recognised(state, project, last_old)):
            state.projects[project["uid"]] = None
            continue
        elif not project_id:
            row = state.row("projects", project, 0)
            project_id = state.store.insert("projects", row)
            for mark in project["marks"]:
                row = {"mark": mark, "project_id": project_id}
                state.store.insert("project_marks", row, "INSERT OR IGNORE")
        if not destination.chosen:
            _refuse_if_still_apart(state, project, project_id)
        state.projects[project["uid"]] = project_id


def _is_excluded(state: ImportState, project: Item, project_id: int) -> bool:
    """Whether it is excluded, by its folder there or by the one that it has here."""
    here = state.store.column("SELECT path FROM projects WHERE id = ?", (project_id,))
    excluded = {folder for folder in (project["path"], *here) if is_excluded(state.store, folder)}
    state.excluded |= excluded
    return bool(excluded)


def _refuse_if_still_apart(state: ImportState, project: Item, project_id: int) -> None:
    """The repeats that its merge joined would be taken from one of the two projects here."""
    query = "SELECT path FROM projects WHERE 'was:' || uid = ? AND id != ?"
    for mark in project["marks"]:
        for (apart,) in state.store.tuples(query, (mark, project_id)):
            raise RefusedError(
                f"In this export, {apart} is merged into {project['path']}."
                " Merge them here too, with `memtui projects --merge`, and import again."
            )


def _recognised(state: ImportState, project: Item, last_old: int) -> int:
    """Returns its id here, or 0: by uid, git remote, or a folder with no other repository."""
    found = state.store.value("SELECT id FROM projects WHERE uid = ?", (project["uid"],))
    remotes = [mark for mark in project["marks"] if mark.startswith("remote:")]
    marked = """SELECT max(project_id) FROM project_marks m WHERE mark = ? AND project_id <= ?
        AND NOT (? AND EXISTS (SELECT 1 FROM project_marks
            WHERE project_id = m.project_id AND mark GLOB 'remote:*'))"""
    for mark in (*remotes, *project["marks"]):
        must_lack_a_remote = bool(remotes) and mark not in remotes
        found = found or state.store.value(marked, (mark, last_old, must_lack_a_remote))
    return int(found or 0)


class LogMerger:
    def __init__(self, state: ImportState, preview: bool) -> None:
        self.state, self.preview = state, preview
        self.to_archive: list[int] = []
        self._forgotten_until: dict[int, float] = {}
        self._read_by_model: list[int] = []

    def merge_sessions(self) -> None:
        for session in self.state.items("sessions"):
            self.state.sessions[session["uid"]] = self._session(session)

    def merge_events(self) -> None:
        state, action = self.state, self.state.action
        events = state.export.items("events")
        for batch in action.in_batches(iter(lambda: [*islice(events, EVENTS_AT_ONCE)], [])):
            self._events(batch)
        for session_id in action.in_batches(sorted(action.sessions)):
            if not action.is_new(session_id, "sessions"):
                describe_session(state.store, session_id)
        state.store.db.executemany(
            """INSERT OR REPLACE INTO model_progress (session_id, event_id)
            SELECT ?, coalesce(max(id), 0) FROM events WHERE session_id = ?""",
            [(session_id, session_id) for session_id in self._read_by_model],
        )

    def _session(self, session: Item) -> int | None:
        state = self.state
        if session["folder"] and is_excluded(state.store, session["folder"]):
            state.excluded.add(session["folder"])
        if state.is_excluded(session) or session["folder"] in state.excluded:
            return None
        until = state.forgotten_until(state.project(session["project"]), session["native_id"])
        name = (session["host"], session["native_id"], session["subagent"])
        is_orphan = session["parent"] and not state.session(session["parent"])
        if known := find_session_row(state.store, *name):
            session_id = int(known["id"])
            if session["imported_from"] not in (None, known["imported_from"]):
                until = float("inf")  # another system's copy of turns that are here already
            elif known["imported_from"] and not session["imported_from"]:
                with writing_events(state.store) as writer:
                    drop_imported_events(state.store, writer, session_id)
                state.action.begin()
                state.note_once(REPLACES.format(known["imported_from"]))
        elif session["ended_at"] < until or is_orphan:
            return None
        else:
            session_id = self._new_session(session)
        if state.action.is_new(session_id, "sessions"):
            self.to_archive += [session_id] if session["archived"] else []
            self._read_by_model += [session_id] if session["read_by_model"] else []
        self._forgotten_until[session_id] = until
        return session_id

    def _new_session(self, session: Item) -> int:
        state, at = self.state, session["started_at"]
        row = state.row("sessions", session, at)
        session_id = state.store.insert("sessions", {**row, "archived": 0})
        if session["summary"]:
            row = state.row("summaries", session["summary"], at)
            state.store.insert("summaries", {**row, "session_id": session_id})
        return session_id

    def _events(self, batch: list[Item]) -> None:
        state = self.state
        with writing_events(state.store) as writer:
            for event in batch:
                uid, at, session_id = event["uid"], event["at"], state.session(event["session"])
                if not session_id or at < self._forgotten_until[session_id]:
                    continue
                if is_known(state.store, uid):
                    continue
                if self.preview:  # indexing is most of the cost, and shows nothing
                    state.outcome.events += event["kind"] != EventKind.TITLE
                    continue
                text = state.tombstones.blanked(event["text"], at)
                writer.add(uid, session_id, event["source_id"], event["kind"], at, text, later=True)
                state.action.sessions.add(session_id)
