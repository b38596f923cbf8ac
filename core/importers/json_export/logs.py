"""Reads back an export's projects, sessions and events."""

from itertools import islice

from ...capture.imported import drop_imported_log
from ...capture.session_details import describe_session
from ...errors import RefusedError
from ...exporters.json_format import Item
from ...model import EventKind
from ...store.exclusion import is_excluded
from ...store.indexes import writing_events
from ...store.project_identity import ensure_project
from ..destination import Destination
from .ids import Arrival

EVENTS_AT_ONCE = 100
COPIED = ("host", "native_id", "subagent", "folder", "scripted", "imported_from", "compacted_at")
TIMES = ("opened_at", "started_at", "ended_at")
BLANKED = ("branch", "title", "opening")
REPLACES = (
    "The agents' own logs replace the copies that came from {0}."
    " After an undo, import from {0} again to have those back."
)


def merge_projects(arrival: Arrival, destination: Destination) -> None:
    projects = [*arrival.export.items("projects")]
    last_old = arrival.first("SELECT coalesce(max(id), 0) FROM projects")
    for project in projects:
        if destination.chosen and len(projects) == 1:
            project_id = ensure_project(arrival.store, destination.folder).id
        elif _is_excluded(arrival, project, project_id := _recognised(arrival, project, last_old)):
            arrival.projects[project["uid"]] = None
            continue
        elif not project_id:
            row = {name: project[name] for name in ("uid", "path", "is_repository")}
            project_id = arrival.insert("projects", row)
            for mark in project["marks"]:
                row = {"mark": mark, "project_id": project_id}
                arrival.insert("project_marks", row, "INSERT OR IGNORE")
        if not destination.chosen:
            _refuse_if_still_apart(arrival, project, project_id)
        arrival.projects[project["uid"]] = project_id


def _is_excluded(arrival: Arrival, project: Item, project_id: int) -> bool:
    """By its folder there, or by the one that it has here."""
    folders = {project["path"], arrival.first("SELECT path FROM projects WHERE id = ?", project_id)}
    excluded = {folder for folder in folders if folder and is_excluded(arrival.store, folder)}
    arrival.excluded |= excluded
    return bool(excluded)


def _refuse_if_still_apart(arrival: Arrival, project: Item, project_id: int) -> None:
    """The repeats that its merge joined would be taken from one of the two projects here."""
    query = "SELECT path FROM projects WHERE 'was:' || uid = ? AND id != ?"
    for mark in project["marks"]:
        for (apart,) in arrival.store.tuples(query, (mark, project_id)):
            raise RefusedError(
                f"In this export, {apart} is merged into {project['path']}."
                " Merge them here too, with `memtui projects --merge`, and import again."
            )


def _recognised(arrival: Arrival, project: Item, last_old: int) -> int:
    """By its uid, its git remote, or its folder unless another repository stands there."""
    found = arrival.first("SELECT id FROM projects WHERE uid = ?", project["uid"])
    remotes = [mark for mark in project["marks"] if mark.startswith("remote:")]
    marked = """SELECT max(project_id) FROM project_marks m WHERE mark = ? AND project_id <= ?
        AND NOT (? AND EXISTS (SELECT 1 FROM project_marks
            WHERE project_id = m.project_id AND mark GLOB 'remote:*'))"""
    for mark in (*remotes, *project["marks"]):
        found = found or arrival.first(
            marked, mark, last_old, bool(remotes) and mark not in remotes
        )
    return int(found or 0)


class LogMerger:
    def __init__(self, arrival: Arrival, preview: bool) -> None:
        self.arrival, self.preview = arrival, preview
        self.to_archive: list[int] = []
        self._forgotten_until: dict[int, float] = {}
        self._read_by_model: list[int] = []

    def run(self) -> None:
        arrival, action = self.arrival, self.arrival.action
        for session in arrival.items("sessions"):
            arrival.sessions[session["uid"]] = self._session(session)
        events = arrival.export.items("events")
        for batch in action.in_turns(iter(lambda: [*islice(events, EVENTS_AT_ONCE)], [])):
            self._events(batch)
        for session_id in action.in_turns(sorted(action.sessions)):
            if not action.is_new(session_id, "sessions"):
                describe_session(arrival.store, session_id)
        arrival.store.db.executemany(
            """INSERT OR REPLACE INTO model_progress (session_id, event_id)
            SELECT ?, coalesce(max(id), 0) FROM events WHERE session_id = ?""",
            [(session_id, session_id) for session_id in self._read_by_model],
        )

    def _session(self, session: Item) -> int | None:
        arrival = self.arrival
        if session["folder"] and is_excluded(arrival.store, session["folder"]):
            arrival.excluded.add(session["folder"])
        if arrival.is_excluded(session) or session["folder"] in arrival.excluded:
            return None
        project_id, parent_id = (
            arrival.project(session["project"]),
            arrival.session(session["parent"]),
        )
        until = arrival.forgotten_until(project_id, session["native_id"])
        known = arrival.store.db.execute(
            "SELECT id, imported_from FROM sessions WHERE (host, native_id, subagent) = (?, ?, ?)",
            (session["host"], session["native_id"], session["subagent"]),
        ).fetchone()
        if known:
            session_id = int(known["id"])
            if session["imported_from"] not in (None, known["imported_from"]):
                until = float("inf")  # another system's copy of turns that are here already
            elif known["imported_from"] and not session["imported_from"]:
                with writing_events(arrival.store) as writer:
                    drop_imported_log(writer, session_id)
                arrival.action.begin()
                note = REPLACES.format(known["imported_from"])
                arrival.outcome.notes += [note] * (note not in arrival.outcome.notes)
        elif session["ended_at"] < until or (session["parent"] and not parent_id):
            return None
        else:
            session_id = self._new_session(session, project_id, parent_id)
        if arrival.action.is_new(session_id, "sessions"):
            self.to_archive += [session_id] if session["archived"] else []
            self._read_by_model += [session_id] if session["read_by_model"] else []
        self._forgotten_until[session_id] = until
        return session_id

    def _new_session(self, session: Item, project_id: int | None, parent_id: int | None) -> int:
        def blanked(text: str | None) -> str | None:
            return text and self.arrival.tombstones.blanked(text, session["started_at"])

        row = {name: session[name] for name in (*COPIED, *TIMES)}
        row |= {name: blanked(session[name]) for name in BLANKED}
        row |= {"project_id": project_id, "parent_id": parent_id}
        session_id = self.arrival.insert("sessions", row)
        if summary := session["summary"]:
            summary |= {name: blanked(summary[name]) for name in ("goal", "files", "outcome")}
            self.arrival.insert("summaries", {"session_id": session_id, **summary})
        return session_id

    def _events(self, batch: list[Item]) -> None:
        arrival = self.arrival
        known = (
            "SELECT 1 FROM events WHERE uid = ? UNION SELECT 1 FROM removed_events WHERE uid = ?"
        )
        with writing_events(arrival.store) as writer:
            for event in batch:
                uid, at, session_id = event["uid"], event["at"], arrival.session(event["session"])
                if not session_id or at < self._forgotten_until[session_id]:
                    continue
                if arrival.first(known, uid, uid):
                    continue
                if self.preview:  # indexing is most of the cost, and shows nothing
                    arrival.outcome.events += event["kind"] != EventKind.TITLE
                    continue
                text = arrival.tombstones.blanked(event["text"], at)
                writer.add(uid, session_id, event["source_id"], event["kind"], at, text, later=True)
                arrival.action.sessions.add(session_id)
